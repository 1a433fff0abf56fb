"""The Python API, with one `Council` kept between calls."""

import asyncio
from collections.abc import Callable, Iterator

from benchmarks.harness import Timing, typical_call
from benchmarks.scenes import Scene
from council import Council


def timings(scene: Scene) -> Iterator[tuple[str, Timing]]:
    council = Council(scene.project.root)

    def each(calls: dict[str, Callable[[int], object]]) -> Iterator[tuple[str, Timing]]:
        for name, call in calls.items():
            scene.server.received.clear()
            yield name, typical_call(call, scene.runs)

    yield from each(
        {
            "decisions": lambda n: council.decisions(),
            "show": lambda n: council.show(scene.nth(n)[0]),
            "why": lambda n: council.why(scene.nth(n)[1]),
            "due": lambda n: council.due(),
            "check": lambda n: council.check(),
            "decide": lambda n: asyncio.run(council.decide(fresh=True)),
            "nudge": lambda n: asyncio.run(council.nudge("last", f"Fact {n}")),
            "diff": lambda n: council.diff("last"),
            "accept": lambda n: council.accept(scene.nth(n)[0], "Fine"),
            "outcome": lambda n: council.outcome(scene.nth(n)[0], "good"),
            "record": lambda n: council.record("Title", paths=[scene.nth(n)[1]]),
        }
    )
    scene.seat("keep", "undo")
    yield from each(
        {
            "revisit": lambda n: asyncio.run(council.revisit("last", fresh=True)),
            "reject": lambda n: council.reject("last"),
            "retire": lambda n: council.retire("last"),
        }
    )
