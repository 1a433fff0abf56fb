"""Every command through the CLI, on small and large decision logs, and on a 3 MB diff."""

import argparse
import shutil
from contextlib import closing
from pathlib import Path

from benchmarks import synthetic_log
from benchmarks.harness import COUNCIL, report_timing, scratch_home, timed, typical
from tests.support.model_server import ModelServer
from tests.support.project import Project
from tests.support.scripts import Script

# Seconds allowed with 1,000 decisions, and ten times that with 10,000.
TARGETS = {"list": 0.3, "why": 0.3, "due": 1, "check": 1}


def seat(home: Path, server: ModelServer, stances: list[str]) -> None:
    server.scripts = {f"seat{number}": Script(stance) for number, stance in enumerate(stances)}
    (home / "council.toml").write_text(server.settings())


def start_up(home: Path) -> None:
    for flag in ("--help", "--version"):
        report_timing(flag, typical([COUNCIL, flag], home, runs=9), 0.1)
    for command in ("decide --help", "config list", "seats", "doctor"):
        report_timing(command, typical([COUNCIL, *command.split()], home))


def on_a_log(home: Path, server: ModelServer, size: int) -> None:
    log = synthetic_log.build(home / f"log-{size}", size, seed=size)
    project, runs = Project(log.root, init=False), 5 if size <= 1000 else 1
    project.git("status")  # as in any checkout that has been used, the index is fresh
    decision, path = log.ids[size // 2], log.paths[size // 2]

    def measure(command: str, label: str = "") -> None:
        name = command.split()[0]
        limit = TARGETS.get(name, 0) * max(1, size // 1000) or (
            0.25 if name == "show" and size <= 1000 else None
        )
        timing = typical([COUNCIL, *command.split()], log.root, runs)
        report_timing(f"{size:,} decisions: {label or command}", timing, limit)

    for command in ("list", "due"):
        report_timing(
            f"{size:,} decisions: {command}, first run", timed([COUNCIL, command], log.root)
        )
    for command in ("list", "list rollback", "due", "stats"):
        measure(command)
    measure(f"why {path}", "why PATH")
    measure(f"why {path}:2", "why PATH:LINE")
    measure(f"show {decision}", "show")
    measure(f"export --output {home / f'export-{size}'}", "export")
    for command in (f"accept {decision} Fine", f"outcome {decision} good", "record Title"):
        measure(command, command.split()[0])

    project.git("switch", "-qc", "change")
    project.commit("Round the totals", {path: project.read(path).replace("total", "rounded", 3)})
    seat(home, server, ["approve", "approve", "reject"])
    for command in ("check", "context", "decide --fresh", "nudge last Fact --fresh", "diff last"):
        measure(command, command.split()[0])
    seat(home, server, ["keep", "keep", "undo"])
    merged = project.council("record", "Round totals", "--path", path, "--json").json["id"]
    measure(f"revisit {merged} --fresh", "revisit")
    shutil.rmtree(log.root)


def on_a_diff(home: Path, server: ModelServer, kilobytes: int, seats: int) -> None:
    project = Project(home / f"diff-{kilobytes}")
    project.commit("Start", {"README.md": "# Project\n"})
    project.git("switch", "-qc", "change")
    files = {
        f"src/module_{file}.py": "".join(
            f"def step_{file}_{n}(order):\n    return order.total + {n}\n\n" for n in range(190)
        )
        for file in range(kilobytes // 10)
    }
    project.commit("Add the steps", files)
    seat(home, server, ["reject"] + ["approve"] * (seats - 1))
    for command in ("check", "context", "decide --fresh"):
        timing = typical([COUNCIL, *command.split()], project.root, runs=1)
        report_timing(f"{kilobytes:,} KB diff, {seats} instant seats: {command.split()[0]}", timing)
        server.received.clear()


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[10, 1000, 10_000])
    sizes = parser.parse_args(arguments).sizes
    with scratch_home() as home, closing(ModelServer()) as server:
        seat(home, server, ["approve"] * 3)
        start_up(home)
        for size in sizes:
            on_a_log(home, server, size)
        for kilobytes in (300, 3000):
            on_a_diff(home, server, kilobytes, seats=8)


if __name__ == "__main__":
    main()
