"""A reader that goes away, as `head` does, changes neither the work nor the exit code."""

import os
import subprocess

import pytest

from tests.support.project import COUNCIL
from tests.support.scripts import Script


@pytest.fixture
def closed():
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


@pytest.mark.parametrize("arguments", [["--help"], ["list", "--json"], ["context"]])
def test_unread_results_are_no_error(branch, seat, closed, arguments):
    seat()
    done = subprocess.run(
        [*COUNCIL, *arguments], cwd=branch.root, stdout=closed, stderr=subprocess.PIPE
    )
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(("stance", "code"), [("approve", 0), ("reject", 1)])
def test_an_unread_deliberation_is_recorded_and_gates(branch, seat, closed, stance, code):
    seat(ash=Script(stance), birch=Script(stance))
    command = [*COUNCIL, "decide", "--gate"]
    assert subprocess.run(command, cwd=branch.root, stdout=closed, stderr=closed).returncode == code
    assert (len(branch.entries()), branch.git("status", "--porcelain")) == (1, "")


def test_an_unread_error_keeps_its_code(project, closed):
    assert subprocess.run([*COUNCIL, "show", "x"], cwd=project.root, stderr=closed).returncode == 2


def test_streams_may_be_closed_from_the_start(branch, seat):
    seat()
    subprocess.run(
        ["sh", "-c", '"$@" >&- 2>&-', "sh", *COUNCIL, "decide"], cwd=branch.root, check=True
    )
    assert len(branch.entries()) == 1
