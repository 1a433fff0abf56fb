"""The command line. Each figure is a whole process."""

import shlex
import shutil
from collections.abc import Iterator

from benchmarks.harness import COUNCIL, Timing, timed, typical
from benchmarks.scenes import Scene


def timings(scene: Scene) -> Iterator[tuple[str, Timing]]:
    root, (decision, path) = scene.project.root, scene.nth(1)

    def once(command: str) -> Timing:
        return timed([COUNCIL, *shlex.split(command)], root)

    def each(*commands: str) -> Iterator[tuple[str, Timing]]:
        for command in commands:
            words = shlex.split(command.replace("ID", decision).replace("PATH", path))
            scene.server.received.clear()
            yield command, typical([COUNCIL, *words], root, scene.runs)

    for command in ("list", "context", "due"):
        scene.forget()
        yield f"{command}, first in a clone", once(command)
    yield from each("--help", "--version", "config list", "seats")
    (tools := scene.home / "tools").mkdir()  # so that it finds no real agent
    (tools / "git").symlink_to(str(shutil.which("git")))
    yield "doctor", typical([COUNCIL, "doctor"], root, PATH=str(tools))
    yield from each("list", "list rollback", "show ID", "why PATH", "why PATH:2", "stats")
    yield from each("due", "check", "context", "context 'Cache totals?'", "view ID --no-open")
    yield from each("due --all", "why PATH:2 --history")
    yield "view, first", once("view --no-open")
    yield "export, first", once(f"export --output {scene.home}/export")
    yield from each("decide --fresh", "nudge last Fact --fresh", "diff last")
    yield from each("decide", "decide 'Cache totals?' --fresh")
    yield from each("accept ID Fine", "outcome ID good", "record Title --path PATH")
    scene.seat("keep", "undo")
    yield "revisit --due --limit 3", once("revisit --due --limit 3")
    yield from each("revisit last --fresh", "reject last", "retire last", "init")
    scene.project.git("clean", "-qfd")
    if scene.project.git("log", "-1", "--format=%h", "--grep=^Revert"):
        scene.seat()
        yield "backtest --cases 4", once("backtest --cases 4")
