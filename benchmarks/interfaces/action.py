"""The Action's own step, each time on a new runner, against a local GitHub."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from benchmarks.action import LATENCY, children_cpu
from benchmarks.harness import Timing
from benchmarks.scenes import Scene
from tests.action.hub import Hub
from tests.support.project import Project


class _LinkingHub(Hub):
    """Gives each runner hard links to the remote's objects, and checks out only a push's code.

    Fetching, and checking out the records, would take minutes. council reads those from git.
    """

    def _check_out(self, folder: Path, name: str, event: Any, shallow: bool) -> tuple[Project, str]:
        self.remote.git("clone", "-q", "--no-checkout", ".", str(folder))
        shutil.rmtree(folder / ".git/objects/info")  # a fetched clone has no commit graph
        work = Project(folder, init=False)
        if name == "pull_request" and event["action"] != "closed":
            head = event["pull_request"]["head"]["sha"]
            parents = ("-p", "main", "-p", head)
            merge = work.git("commit-tree", f"{head}^{{tree}}", *parents, "-m", "Test merge")
            work.git("update-ref", "--no-deref", "HEAD", merge)
            work.git("checkout", "HEAD", "--", ".", ":!.council")
        return work, work.git("rev-parse", "HEAD")


@contextmanager
def hosted(scene: Scene) -> Iterator[Hub]:
    """A copy of the scene on a local GitHub, with its branch pushed as a pull request."""
    with tempfile.TemporaryDirectory(dir=scene.home) as folder:
        author = Project(Path(folder, "author"), init=False)
        scene.project.git("clone", "-q", "--sparse", ".", str(author.root))
        author.git("branch", "main", "origin/main")
        hub = _LinkingHub(author, Path(folder))
        with closing(hub.github):
            hub.github.latency = LATENCY
            hub.push()
            yield hub


def timed_job(hub: Hub, **how: Any) -> Timing:
    """Runs one job. The checkout is not timed."""
    job = hub.job(shell=True, **how)
    before = children_cpu()
    job.start()
    cpu_seconds = children_cpu() - before
    assert job.code == 0, job.log
    shutil.rmtree(hub.checkout.root)
    return Timing(job.seconds["council"], cpu_seconds)


def timings(scene: Scene) -> Iterator[tuple[str, Timing]]:
    with hosted(scene) as hub:

        def command(text: str) -> Timing:
            scene.server.received.clear()
            return timed_job(hub, name="issue_comment", event=hub.comment_event(text))

        no_seats = {"COUNCIL_CONFIG": hub.folder / "none.toml", "GITHUB_ACTOR": "dependabot[bot]"}
        yield "push, with no key", timed_job(hub, env=no_seats)
        yield "push", timed_job(hub)
        hub.project.commit("An empty commit")
        hub.push()
        yield "push, unchanged", timed_job(hub)
        yield "/council nudge", command("/council nudge It is so.")
        yield "/council decide", command("/council decide Cache totals?")
        hub.merge()
        yield "merge", timed_job(hub, record="merge")
        yield "/council outcome", command("/council outcome good")
        scene.seat("keep", "undo")
        yield "/council revisit", command("/council revisit")
        yield "schedule", timed_job(hub, name="schedule", event={})
