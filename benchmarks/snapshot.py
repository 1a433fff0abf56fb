"""What CLI seats cost before any model is asked: `python -m benchmarks.snapshot`.

The repositories are made of pieces of Python's standard library, so redaction meets real code.
"""

import asyncio
import os
import subprocess
import sysconfig
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from benchmarks.harness import report, scratch_home
from council.app.panel.snapshot import Snapshot
from council.evidence.request import EvidenceRequest
from council.model.seat import Request
from council.model.settings import SeatConfig
from council.privacy.ignore import Visibility
from council.privacy.redaction import Redactor
from council.repo.repository import Repository
from council.repo.subject import commit_subject
from council.seats.provider import SeatContext, provider

TARGETS = {3_000: 1.5, 30_000: 15}  # files, and seconds
FILE_BYTES = 8_000
CALLS = 10


def main() -> None:
    with scratch_home() as home:
        for files, target in TARGETS.items():
            repo = _repository(home / str(files), files)
            evidence_request = EvidenceRequest(
                commit_subject(repo, None, "main"), Visibility(Redactor({}), ".council")
            )
            snapshot = Snapshot(repo, evidence_request)
            case = f"{files:,} files, {files * FILE_BYTES // 10**6} MB"
            _measure(f"Write the snapshot: {case}", snapshot.folder, target)
            assert sum(1 for _ in snapshot.folder().rglob("*.py")) == files
            folder = snapshot.folder()
            _measure(f"Wait for its removal: {case}", snapshot.close, 1.1)
            while folder.exists():  # it goes on in the background
                time.sleep(0.1)
        _measure(f"{CALLS} calls to a command that answers at once", _calls, CALLS * 0.1)


def _repository(root: Path, files: int) -> Repository:
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    text = b"".join(path.read_bytes() for path in library)
    starts = cycle(range(0, len(text) - FILE_BYTES, FILE_BYTES))
    stream = [b"commit refs/heads/main\ncommitter B <b@example.invalid> 0 +0000\ndata 0\n"]
    for number, start in zip(range(files), starts, strict=False):
        content = b"# %d\n" % number + text[start : start + FILE_BYTES]
        entry = b"M 100644 inline src/p%d/m%d.py\ndata %d\n" % (number // 20, number, len(content))
        stream += [entry, content]
    subprocess.run(["git", "init", "-q", root], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=b"".join(stream), check=True)
    return Repository(root)


def _calls() -> None:
    config = SeatConfig(provider="command", command=["cat"])
    seat = provider("command").build(config, SeatContext(os.environ))

    async def ask() -> None:
        for _ in range(CALLS):
            await seat.ask(Request("opinion", "Hello", "", "", {}, {}), lambda size: None)
        await seat.close()

    asyncio.run(ask())


def _measure(case: str, work: Callable[[], object], target: float) -> None:
    started, cpu = time.perf_counter(), sum(os.times()[:4])
    work()
    seconds, cpu = time.perf_counter() - started, sum(os.times()[:4]) - cpu
    report(case, f"{seconds:.2f} s, {cpu:.2f} s CPU", f"{target:g} s", seconds <= target)


if __name__ == "__main__":
    main()
