"""The child process that serves one GGUF file with llama.cpp, on a loopback port."""

import os
import threading

import psutil

from council.seats.local.child import Report

_MOST_THREADS = 8  # beyond this, memory sets the pace


def _threads() -> int:
    """Choose the number of threads. One more than can run at once makes llama.cpp very slow."""
    if (named := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(named):
        return int(named)
    affinity = getattr(os, "sched_getaffinity", None)
    usable = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(usable, max(2, psutil.cpu_count(logical=False) or usable), _MOST_THREADS)


def main(report: Report, path: str, window: int, key: str) -> None:
    # By default a thread spins for milliseconds while it waits, which starves a busy machine.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    import xllamacpp

    settings = xllamacpp.CommonParams()
    settings.model.path = path
    settings.n_ctx = window
    settings.n_parallel = 1  # more slots would divide the window and each read the evidence
    settings.cache_ram_mib = 0
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = _threads()
    settings.hostnames = ["127.0.0.1"]
    settings.api_keys = [key]
    settings.ui, settings.offline, settings.warmup = False, True, False
    settings.verbosity = 1
    server = xllamacpp.Server(settings)
    report({"address": server.listening_address})
    threading.Event().wait()
