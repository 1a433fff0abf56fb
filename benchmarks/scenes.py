"""The generated repositories that commands are timed on, each on a branch with a change."""

import json
import random
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks import synthetic_log
from benchmarks.harness import scratch_home
from benchmarks.synthetic import build_history
from tests.support.model_server import ModelServer
from tests.support.project import Project
from tests.support.scripts import Script

KEEP_HELP = "build the repositories in this folder, or reuse those that an earlier run left there"


@dataclass(frozen=True)
class Scene:
    project: Project
    home: Path
    server: ModelServer
    ids: list[str]  # standing decisions
    paths: list[str]  # the file that each one governs
    seats: int = 3
    runs: int = 5

    def seat(self, most: str = "approve", dissent: str = "reject") -> None:
        """Instant seats that disagree, so that every stage runs."""
        stances = [dissent, *[most] * (self.seats - 1)]
        self.server.scripts = {f"seat{n}": Script(stance) for n, stance in enumerate(stances)}
        self.server.received.clear()
        (self.home / "council.toml").write_text(self.server.settings())

    def nth(self, number: int) -> tuple[str, str]:
        place = number * 7 % len(self.ids)
        return self.ids[place], self.paths[place]

    def edit(self, number: int) -> None:
        with (self.project.root / self.paths[0]).open("a") as file:
            file.write(f"EDIT = {number}\n")

    def forget(self) -> None:
        """As in a new clone."""
        shutil.rmtree(self.project.root / ".git/council", ignore_errors=True)

    @contextmanager
    def borrowed(self) -> Iterator["Scene"]:
        """Whatever is recorded or edited meanwhile is dropped afterwards."""
        start = self.project.git("rev-parse", "HEAD")
        self.seat()
        # Git and council both distrust the time stamps of files that were only just written.
        time.sleep(2)
        self.project.git("status")
        try:
            yield self
        finally:
            self.project.git("reset", "-q", "--hard", start)


Build = Callable[[Path, Path, ModelServer, int], Scene]


def with_decisions(count: int) -> Build:
    def build(root: Path, home: Path, server: ModelServer, seed: int) -> Scene:
        synthetic_log.build(root, count, seed)
        project = Project(root, init=False)
        project.git("gc", "-q")
        standing = project.council("list", "--status", "accepted", "--json").json
        random.Random(seed).shuffle(standing)
        ids, paths = [x["id"] for x in standing], [x["paths"][0] for x in standing]
        project.git("switch", "-qc", "change")
        project.commit(
            "Round totals", {paths[0]: project.read(paths[0]).replace("total", "sum", 3)}
        )
        return Scene(project, home, server, ids, paths)

    return build


def with_history(commits: int, files: int) -> Build:
    def build(root: Path, home: Path, server: ModelServer, seed: int) -> Scene:
        build_history(root, commits, files, seed)
        project = Project(root, init=False)
        project.git("repack", "-adq")  # fast-import orders objects as no fetch or gc would
        # The busiest files have the longest histories, and so are the slowest to explain.
        paths = project.git("ls-files", "src/p0/q0").split()[:3]
        scene = _with_a_decision(project, home, server, paths[0])
        project.commit("Include it", {x: project.read(x).replace(" > ", " >= ", 3) for x in paths})
        return scene

    return build


def with_a_diff(kilobytes: int) -> Build:
    def build(root: Path, home: Path, server: ModelServer, seed: int) -> Scene:
        project, rng = Project(root), random.Random(seed)
        project.commit("Start", {"src/orders.py": "def total(order):\n    return order.sum\n\n\n"})
        scene = _with_a_decision(project, home, server, "src/orders.py")
        step = "def step_{}_{}(order):\n    return order.total + {}\n\n"
        files = {
            f"src/module_{n}.py": "".join(step.format(n, i, rng.randrange(999)) for i in range(190))
            for n in range(kilobytes // 10)
        }
        project.commit("Add the steps", files)
        return replace(scene, seats=8)

    return build


def _with_a_decision(project: Project, home: Path, server: ModelServer, path: str) -> Scene:
    recorded = project.council("record", "Keep it simple", "--path", path, "--json").json
    project.git("switch", "-qc", "change")
    return Scene(project, home, server, [recorded["id"]], [path])


USUAL = {
    "small": with_decisions(10),
    "1,000 decisions": with_decisions(1_000),
    "20,000 commits": with_history(20_000, 3_000),
    "300 KB diff": with_a_diff(300),
}
# Each with the usual scene that it is ten times as large as.
LARGE = {
    "10,000 decisions": (with_decisions(10_000), "1,000 decisions"),
    "200,000 commits": (with_history(200_000, 30_000), "20,000 commits"),
    "3 MB diff": (with_a_diff(3_000), "300 KB diff"),
}


@contextmanager
def open_scene(name: str, seed: int, keep: Path | None = None) -> Iterator[Scene]:
    """Builds a scene in a scratch home. Under `keep` it is built once, and outlives the run."""
    build = LARGE[name][0] if name in LARGE else USUAL[name]
    with scratch_home() as home, closing(ModelServer()) as server:
        folder = keep.resolve() / name.replace(",", "").replace(" ", "-") if keep else home
        root, description = folder / "project", folder / "scene.json"
        if not description.exists():
            shutil.rmtree(root, ignore_errors=True)  # an interrupted run may have left it
            built = build(root, home, server, seed)
            fields = {"ids": built.ids, "paths": built.paths, "seats": built.seats}
            description.write_text(json.dumps(fields))
        fields = json.loads(description.read_text())
        runs = 3 if name in LARGE else 5
        yield Scene(Project(root, init=False), home, server, **fields, runs=runs)
