"""The Action's own step, each time on a new runner, against a local GitHub."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.action import LATENCY
from benchmarks.harness import Timing
from benchmarks.scenes import Scene
from tests.action.hub import Hub
from tests.action.runner import Run


def timings(scene: Scene) -> Iterator[tuple[str, Timing]]:
    with tempfile.TemporaryDirectory(dir=scene.home) as folder:
        author = scene.project.clone(Path(folder, "author"))
        author.git("branch", "main", "origin/main")
        hub = Hub(author, Path(folder))

        def timing(run: Run) -> Timing:
            shutil.rmtree(hub.checkout.root)
            scene.server.received.clear()
            return Timing(run.seconds["council"])

        with closing(hub.github):
            hub.github.latency = LATENCY
            hub.push()
            no_seats = {
                "COUNCIL_CONFIG": Path(folder, "none.toml"),
                "GITHUB_ACTOR": "dependabot[bot]",
            }
            yield "push, with no key", timing(hub.run(shell=True, env=no_seats))
            yield "push", timing(hub.run(shell=True))
            hub.project.commit("An empty commit")
            hub.push()
            yield "push, unchanged", timing(hub.run(shell=True))
            yield "/council nudge", timing(hub.say("/council nudge It is so.", shell=True))
            yield "/council decide", timing(hub.say("/council decide Cache totals?", shell=True))
            hub.merge()
            yield "merge", timing(hub.run(shell=True, record="merge"))
            yield "/council outcome", timing(hub.say("/council outcome good", shell=True))
            scene.seat("keep", "undo")
            yield "/council revisit", timing(hub.say("/council revisit", shell=True))
            yield "schedule", timing(hub.run(shell=True, name="schedule", event={}))
