"""Finds the processes that this test's seats started."""

import os
from contextlib import suppress

import psutil

from council.seats.provider import INSIDE_A_SEAT


def seat_processes():
    """Each test has a home of its own, which tells its processes from those of any other."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.create_time() >= psutil.Process().create_time():
                variables = process.environ()
                if INSIDE_A_SEAT in variables and variables.get("HOME") == os.environ["HOME"]:
                    found.append(process)
    return found
