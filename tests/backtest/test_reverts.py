"""The ways in which real histories hide a revert from `due`."""

import subprocess
import sys

import pytest

from council.app.due import due
from council.app.workspace import Workspace
from tests.backtest.conftest import module

OLD = module("fees", 30)


def swap(project, old, new):
    text = project.read("shop/fees.py")
    assert old in text
    return {"shop/fees.py": text.replace(old, new)}


def reverts(project):
    found = due(Workspace.open(project.root)).due
    return [each.commit for one in found for each in one.reasons if each.kind == "reverted"]


@pytest.fixture
def squashed(project, seat):
    """Squashed onto `develop`, where the same file moves on before and after, and not yet on main.
    Nothing that was reviewed is left in git."""
    seat()
    project.commit("Add fees", {"shop/fees.py": OLD})
    project.git("switch", "-qc", "topic")
    project.commit("Try", swap(project, "compute('sound', 15)", "guess(15)"))
    project.decide("--quick")
    project.git("switch", "-qc", "develop", "main")
    project.commit("Edit the top", swap(project, "fees_0 ", "first "))
    project.git("merge", "-q", "--squash", "topic")
    project.squash = project.commit("Guess a fee (#12)")
    project.git("branch", "-qD", "topic")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("prune", "--expire=now")
    project.commit("Edit the end", swap(project, "fees_29", "last"))
    return project


def release(project):
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Release", "develop")


def test_a_silent_undo_before_the_change_reached_main(squashed):
    undo = squashed.commit("Update", swap(squashed, "guess(15)", "compute('sound', 15)"))
    release(squashed)
    assert reverts(squashed) == [undo]


@pytest.mark.parametrize(
    "message",
    [
        'Revert "Guess a fee"',
        "Revert #12",
        "Revert both\n\nThis reverts commit 1234567.\nThis reverts commit {sha}.",
    ],
)
def test_a_revert_known_only_by_what_it_names(squashed, message):
    edit = swap(squashed, "guess(15)", "guess(15)\nfees_15 = None")
    revert = squashed.commit(message.format(sha=squashed.squash), edit)
    release(squashed)
    assert reverts(squashed) == [revert]


def test_an_edit_to_its_line_or_a_revert_of_another_change_is_not_one(squashed):
    squashed.commit("Refine", swap(squashed, "guess(15)", "guess(16)"))
    squashed.commit("Revert #123", swap(squashed, "last", "fees_29"))
    squashed.commit("Guess a fee (#12)", swap(squashed, "first", "start"))
    squashed.git("revert", "--no-edit", "HEAD")
    release(squashed)
    assert reverts(squashed) == []


def test_the_benchmark_finds_a_planted_revert_in_each_scenario(past):
    command = [sys.executable, "-m", "benchmarks.due", str(past.root)]
    out = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert out.count("1/1 100%") >= 5
