"""Ends a seat's processes and removes its folder, even if council is killed.

Run as a script, it waits for its standard input to close, which the system does when council dies
in any way. It imports nothing of council's, so that it starts quickly.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress

import psutil

_TIME_TO_LEAVE = 0.5  # seconds between the request to end and the kill


def end_processes(variable: str, mark: str, leader: int | None = None) -> None:
    """End every process whose `variable` starts with `mark`, and all that they started.

    The mark finds a child that left its process group and lost its parent. The groups, `leader`'s
    among them, find one that cleared its environment.
    """
    groups = {leader} if leader else set()
    running: set[psutil.Process] = set()
    for force in (False, True):  # an agent asked politely can finish saving a refreshed login
        running |= _marked(variable, mark)
        for process in running:
            with suppress(psutil.Error, OSError):
                if sys.platform != "win32":
                    groups.add(os.getpgid(process.pid))
                process.kill() if force else process.terminate()
        if not _signal_groups(groups, force) and not running:
            return
        deadline = time.monotonic() + _TIME_TO_LEAVE
        while (running := set(filter(_is_alive, running))) and time.monotonic() < deadline:
            time.sleep(0.01)


def _marked(variable: str, mark: str) -> set[psutil.Process]:
    found: set[psutil.Process] = set()
    born = psutil.Process().create_time()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            # An older process cannot be ours, so its environment is left unread.
            unseen = process.create_time() >= born and process not in found
            if unseen and process.environ().get(variable, "").startswith(mark):
                found.update([process, *process.children(recursive=True)])
    return found


def _signal_groups(groups: set[int], force: bool) -> bool:
    """Signal these process groups, and return whether any still had a member."""
    reached = False
    if sys.platform != "win32":
        for group in groups - {os.getpgrp()}:
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL if force else signal.SIGTERM)
                reached = True
    return reached


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _watch(folder: str, variable: str, mark: str) -> None:
    sys.stdin.buffer.read()
    end_processes(variable, mark)
    for pause in (0, 1, 3):  # Windows keeps a folder for as long as a process is in it
        time.sleep(pause)
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):  # noqa: PTH110
            return


if __name__ == "__main__":
    _watch(*sys.argv[1:])
