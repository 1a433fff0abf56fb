"""GitLab's job against a local server, on a runner that keeps its checkout from job to job."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.harness import COUNCIL, Timing, timed
from benchmarks.scenes import Scene
from tests.forges.hosts import OnGitLab
from tests.support.project import Project


def timings(scene: Scene) -> Iterator[tuple[str, Timing]]:
    with tempfile.TemporaryDirectory(dir=scene.home) as folder:
        author = Project(Path(folder, "author"), init=False)
        scene.project.git("clone", "-q", "--sparse", ".", str(author.root))
        author.git("branch", "main", "origin/main")
        host = OnGitLab(author, Path(folder))

        def job(event: Any = None) -> Timing:
            timing = timed([COUNCIL, "gitlab"], host.checkout.root, **host.start_job(event))
            host.upload(host.checkout.root)
            return timing

        with closing(host.server):
            host.push()
            yield "push, which fetches the history", job()
            author.commit("An empty commit")
            host.push()
            yield "push, unchanged", job()
            host.merge()
            yield "merge", job()
            yield "schedule", job(host.main_event("schedule"))
