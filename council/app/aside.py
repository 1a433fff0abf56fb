"""Runs a job on another core."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


def cores() -> int:
    """Only a fork starts quickly enough, and forking is safe only on Linux, with one thread."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return len(os.sched_getaffinity(0))


@contextmanager
def aside(job: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Starts `job`, and gives a function that waits for its result.

    With no other core, or if the job fails there, that function runs it here, so its error is
    raised as usual. The job must therefore be safe to repeat, and to stop: leaving ends it.
    """
    if cores() < 2:
        yield job
        return
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(reading)
            with os.fdopen(writing, "wb") as pipe:
                pipe.write(pickle.dumps(job()))
        finally:
            os._exit(0)
    os.close(writing)

    def result() -> T:
        try:
            value: T = pickle.load(answer)
        except (EOFError, pickle.UnpicklingError):
            return job()
        return value

    try:
        with os.fdopen(reading, "rb") as answer:
            yield result
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
