"""What every benchmark shares: a scratch home, timed commands, peers, and the report's rows."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from tests.support.closed_port import closed_port

COUNCIL = str(Path(sys.executable).with_name("council"))
_PEERS = ("conclave-cli==1.3.0", "adr-viewer==1.4.0")
_REAL_ENVIRON = dict(os.environ)
_PEER_HOME = user_cache_path("council-benchmarks") / "peers"
# A child's peak memory starts at its parent's, so a small process in between takes the readings.
_METER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
figures = time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss
with open(sys.argv[1], "w") as file:
    print(*figures, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float = 0  # these two are 0 where they were not measured
    megabytes: float = 0
    out: str = ""

    def __str__(self) -> str:
        cpu = f" ({self.cpu_seconds:.2f} CPU)" * bool(self.cpu_seconds)
        return f"{self.seconds:.3f} s{cpu}" + f", {self.megabytes:.0f} MB" * bool(self.megabytes)


@contextmanager
def scratch_home() -> Iterator[Path]:
    """An empty folder, and an environment in which no real key, seat or setting is found."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="council-benchmark-") as folder, closed_port() as port:
        home = Path(folder)
        (home / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.invalid\n")
        os.environ.clear()
        os.environ.update(
            HOME=folder,
            PATH=before["PATH"],
            LANG="C.UTF-8",
            COUNCIL_CONFIG=str(home / "council.toml"),
            GIT_CONFIG_NOSYSTEM="1",
            OLLAMA_HOST=port,
        )
        try:
            yield home
        finally:
            os.environ.clear()
            os.environ.update(before)


def timed(command: Sequence[str], cwd: Path, **env: str) -> Timing:
    """One run of a whole process, which must succeed."""
    with tempfile.NamedTemporaryFile("r") as figures:
        metered = [sys.executable, "-S", "-c", _METER, figures.name, *command]
        done = subprocess.run(
            metered, cwd=cwd, env=os.environ | env, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"{command[:3]} exited with {done.returncode}: {done.stderr[-800:]}")
        seconds, cpu_seconds, peak = map(float, figures.read().split())
    return Timing(
        seconds, cpu_seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), done.stdout
    )


def typical(command: Sequence[str], cwd: Path, runs: int = 5, **env: str) -> Timing:
    """The median of several runs, after one that warms the caches."""
    timings = [timed(command, cwd, **env) for _ in range(runs + 1)][1:]
    middle = statistics.median_low(each.seconds for each in timings)
    return next(each for each in timings if each.seconds == middle)


def typical_call(call: Callable[[int], object], runs: int) -> Timing:
    """Likewise for a function, which is told the number of the run."""
    seconds = []
    for number in range(runs + 1):
        started = time.perf_counter()
        call(number)
        seconds.append(time.perf_counter() - started)
    return Timing(statistics.median_low(seconds[1:]))


def peer(program: str) -> str:
    """A peer tool's path. Peers are installed once, in an environment of their own."""
    if not (_PEER_HOME / "bin" / program).exists():
        subprocess.run([sys.executable, "-m", "venv", _PEER_HOME], check=True, env=_REAL_ENVIRON)
        install = [str(_PEER_HOME / "bin" / "pip"), "install", "--quiet", *_PEERS]
        subprocess.run(install, check=True, env=_REAL_ENVIRON)
    return str(_PEER_HOME / "bin" / program)


def report(case: str, measured: object, target: str = "", met: bool | None = None) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"{case:<58} {measured!s:<30} {target:<20} {verdict}".rstrip(), flush=True)


def report_timing(
    case: str, timing: Timing, seconds: float | None = None, megabytes: int | None = None
) -> None:
    limits = [f"{limit:g} {unit}" for limit, unit in ((seconds, "s"), (megabytes, "MB")) if limit]
    met = timing.seconds <= (seconds or float("inf")) and timing.megabytes <= (megabytes or 10**9)
    report(case, timing, ", ".join(limits), met if limits else None)
