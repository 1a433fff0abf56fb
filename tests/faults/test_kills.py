"""Kills at random moments. Seeded; `LONG_TESTS=1` runs 200 of them."""

import os
import random
import re
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from council.store.entries import read_entry
from tests.support.project import Project
from tests.support.scripts import Script, finding

KILLS = (
    {"decide": 90, "revisit": 70, "outcome": 40}
    if os.environ.get("LONG_TESTS")
    else {"decide": 5, "revisit": 3, "outcome": 3}
)


def still_running(project):
    root = str(project.root)
    return [
        each for each in psutil.process_iter(["cwd"]) if (each.info["cwd"] or "").startswith(root)
    ]


def users_state(project):
    """The index and the files, records aside."""
    return project.git("diff", "--cached"), project.git("diff"), project.read("scratch.txt")


def assert_whole(project):
    for folder in project.root.glob(".council/decisions/**/*"):
        if folder.is_dir() and folder.name not in ("opinions", "reviews"):
            entry = read_entry(project.root, str(folder.relative_to(project.root)))
            assert (folder / "README.md").stat().st_size
            assert len(entry.opinions) == len(entry.meta.panel)
    locks = [
        path for path in project.root.glob(".git/**/*.lock") if "council" not in path.parts[-3:]
    ]
    assert locks == []


@pytest.mark.parametrize("command", KILLS)
def test_a_kill_loses_nothing_and_leaves_nothing(branch, seat, command):
    stances = ("keep", "undo", "amend") if command == "revisit" else ("approve", "reject", "revise")
    branch.council("record", "Admins refund", "--path", "shop")
    server = seat(
        **{
            name: Script(stance, [finding()], delay=delay)
            for name, stance, delay in zip(
                ("ash", "birch", "cedar"), stances, (0, 0.03, 0.08), strict=True
            )
        }
    )
    branch.write({"staged.txt": "staged\n", "README.md": "edited\n", "scratch.txt": "mine\n"})
    branch.git("add", "staged.txt")
    before, dice = users_state(branch), random.Random(command)

    def arguments(number):
        if command == "outcome":
            return "outcome", "admins-refund", "good", f"Take {number}."
        return command, *["admins-refund"] * (command == "revisit"), "--note", f"Take {number}."

    started = time.monotonic()
    branch.council(*arguments("zero"))
    lifetime = time.monotonic() - started
    for number in range(KILLS[command]):
        server.received.clear()
        process = branch.start(*arguments(number), start_new_session=True)
        time.sleep(dice.uniform(0.3, 1) * lifetime)
        with suppress(ProcessLookupError):
            dice.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
        arrived = re.findall(r"^(\w+): (\w+) in ", process.communicate()[1], re.MULTILINE)
        server.wait_for(lambda: not still_running(branch), seconds=20)
        assert_whole(branch)
        assert users_state(branch) == before

        branch.council(*arguments(number))
        asked = Counter((call.model, call.stage) for call in server.calls())
        assert [call for call in arrived if asked[call] > 1] == []
        assert branch.git("status", "--porcelain", "--", ".council") == ""
        assert users_state(branch) == before


def test_an_outcome_that_missed_its_commit_is_committed_and_not_written_again(branch):
    branch.council("record", "Admins refund", "--path", "shop")
    branch.council("outcome", "last", "good", "No incidents.", "--no-commit")
    branch.council("outcome", "last", "good", "No incidents.")
    assert (len(branch.entries()), branch.git("status", "--porcelain")) == (2, "")


def test_twenty_runs_at_once_give_twenty_whole_records(branch, seat, tmp_path):
    seat()
    checkouts = [branch]
    for name in ("second", "third", "fourth"):
        branch.git("worktree", "add", "-q", "-b", name, str(tmp_path / name))
        checkouts.append(Project(tmp_path / name, init=False))
    with ThreadPoolExecutor(20) as pool:
        results = list(
            pool.map(
                lambda n: checkouts[n % 4].decide("--note", f"Run {n}.", timeout=300), range(20)
            )
        )
    assert len({result["path"] for result in results}) == 20
    for checkout in checkouts:
        assert_whole(checkout)
        assert (len(checkout.entries()), checkout.git("status", "--porcelain")) == (5, "")
        assert checkout.council("list").err == ""
