"""Runs council in a process of its own, forked from one that has already imported it.

The suite runs thousands of commands, and each would otherwise spend most of its time on imports.
"""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

AVAILABLE = "forkserver" in multiprocessing.get_all_start_methods()


def run(arguments, cwd, stdin, timeout):
    """The exit code, the output and the errors."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.support.preloaded_imports"])
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        for file, text in zip(streams, (stdin, "", ""), strict=True):
            file.write_text(text, encoding="utf-8")
        process = context.Process(target=_main, args=(arguments, cwd, dict(os.environ), streams))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            raise TimeoutError(f"council {arguments} ran for over {timeout} s")
        return process.exitcode, *(file.read_text(encoding="utf-8") for file in streams[1:])


def _main(arguments, cwd, environ, streams):
    from council.cli.main import main
    from council.repo.repository import remove_temporary_objects

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environ)
    tempfile.tempdir = None
    for descriptor, file in enumerate(streams):
        os.dup2(os.open(file, os.O_WRONLY if descriptor else os.O_RDONLY), descriptor)
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.argv = ["council", *map(os.fspath, arguments)]
    try:
        main()
    finally:  # a forked process ends without running finalizers
        remove_temporary_objects()
