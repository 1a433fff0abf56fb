"""The Action on a new runner: install time, time beyond the deliberation, and API requests.

Name a clone to use its history: `python -m benchmarks.action PATH`. GitHub and the seats are local
servers, and every cache is cold. The other actions that action.yml uses are not timed.
"""

import json
import os
import resource
import statistics
import sys
from contextlib import closing
from pathlib import Path

from benchmarks.harness import report, scratch_home
from tests.action.hub import Hub
from tests.action.runner import install_environment
from tests.support.model_server import ModelServer
from tests.support.project import Project
from tests.support.scripts import Script, finding

RUNS = 5
LATENCY = 0.1  # seconds that each of GitHub's answers is held back
BUG = "def may_refund(user):\n    return not user.is_admin\n"


def pull_request(home: Path, source: str | None) -> Project:
    if source:
        project = Project(Path(source).resolve(), init=False).clone(home / "project")
        project.git("switch", "-qC", "main")
    else:
        project = Project(home / "project")
        project.commit("Start", {f"shop/part_{n}.py": f"NUMBER = {n}\n" for n in range(50)})
    project.git("switch", "-qc", "refunds")
    busiest = project.git("log", "-200", "--name-only", "--format=", "--", "*.py").split()
    present = [path for path in busiest if (project.root / path).is_file()]
    edited = sorted(set(present), key=lambda path: (-present.count(path), path))[:3]
    files = {path: project.read(path) + "\nREFUNDS = True\n" for path in edited}
    project.commit("Allow refunds", files | {"shop/auth.py": BUG})
    return project


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(hub: Hub, deliberates: bool) -> tuple[float, float, int]:
    """Seconds beyond the deliberation, CPU seconds with it, and requests."""
    job = hub.job(shell=True, inline="true")
    hub.github.requests.clear()
    before = children_cpu()
    job.start()
    assert job.code == 0, job.log
    meta = json.loads(Path(job.outputs["path"], "meta.json").read_text())
    beyond = job.seconds["council"] - meta["seconds"] * deliberates
    return beyond, children_cpu() - before, len(hub.github.requests)


def show(case: str, runs: list[tuple[float, float, int]]) -> None:
    seconds, cpu = (statistics.median(run[column] for run in runs) for column in (0, 1))
    requests = max(run[2] for run in runs)
    report(
        f"{case}: beyond the deliberation", f"{seconds:.2f} s, {cpu:.2f} s CPU", "2 s", seconds <= 2
    )
    report(f"{case}: API requests", requests, "6", requests <= 6)


def main() -> None:
    with scratch_home() as home, closing(ModelServer()) as server:
        server.scripts = {name: Script("revise") for name in ("ash", "birch", "cedar")}
        (home / "council.toml").write_text(server.settings())
        hub = Hub(pull_request(home, next(iter(sys.argv[1:]), None)), home)
        with closing(hub.github):
            hub.github.latency = LATENCY
            hub.push()
            report("Commits in the history", hub.project.git("rev-list", "--count", "main"))
            pushes, repeats = [], []
            for number in range(RUNS + 1):
                line = f"LIMIT_{number} = {number}"
                path = f"shop/limit_{number}.py"
                server.scripts["ash"].findings = [finding(path=path, line=1, quote=line)]
                hub.push({path: f"{line}\n"})
                pushes.append(measure(hub, deliberates=True))
                hub.project.commit("An empty commit")
                hub.push()
                repeats.append(measure(hub, deliberates=False))
            show("First run", pushes[:1])
            show("A push with a new inline finding", pushes[1:])
            show("An unchanged patch", repeats)

            variables = install_environment(home / "action")
            folders = variables["PATH"].split(os.pathsep)
            variables |= {
                "PATH": os.pathsep.join(f for f in folders if not Path(f, "uv").exists()),
                "PIP_NO_CACHE_DIR": "1",
                "UV_CACHE_DIR": str(home / "uv-cache"),
            }
            job, before = hub.job(install=variables), children_cpu()
            assert job.start().code == 0, job.log
            seconds, cpu = job.seconds["install"], children_cpu() - before - repeats[-1][1]
            figure = f"{seconds:.1f} s, {cpu:.1f} s CPU"
            report("Install, with no uv and empty caches", figure, "15 s", seconds <= 15)


if __name__ == "__main__":
    main()
