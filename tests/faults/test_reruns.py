"""A ruling that is run again is recorded once, and never claims a status that it does not give."""

import signal
import subprocess

import pytest

from council.api import Council
from council.model.errors import CouncilError
from tests.support.project import COUNCIL

COMMANDS = {
    "record": lambda council: council.record("Drop SQLite", "It locks.", supersedes=["last"]),
    "accept": lambda council: council.accept("last", "Still right."),
    "reject": lambda council: council.reject("last"),
    "retire": lambda council: council.retire("last", "Gone."),
    "outcome": lambda council: council.outcome("last", "good"),
}


@pytest.fixture
def council(project):
    council = Council(project.root)
    council.record("Use SQLite", paths=["shop"])
    return council


@pytest.mark.parametrize("command", COMMANDS)
def test_it_is_recorded_once_after_a_refusing_hook(project, council, command):
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n"})
    (hook := project.root / ".git/hooks/pre-commit").chmod(0o755)
    COMMANDS[command](council)
    assert project.git("status", "--porcelain")
    hook.unlink()
    COMMANDS[command](council)
    assert (len(project.entries()), project.git("status", "--porcelain")) == (2, "")


def test_it_is_recorded_once_after_a_kill_that_its_commit_outlived(project, council):
    project.write({".git/hooks/post-commit": '#!/bin/sh\nkill -9 "$(cat .git/pid)"\n'})
    (hook := project.root / ".git/hooks/post-commit").chmod(0o755)
    command = ["sh", "-c", 'echo $$ > .git/pid; exec "$@"', "sh", *COUNCIL, "retire", "last"]
    assert subprocess.run(command, cwd=project.root).returncode == -signal.SIGKILL
    hook.unlink()
    assert "already recorded" in project.council("retire", "last").out
    assert (len(project.entries()), project.git("status", "--porcelain")) == (2, "")


def test_whatever_says_something_new_is_recorded(project, council, home):
    (home / "council.toml").write_text("commit = false")
    council.reject("last")
    council.accept("last")
    council.reject("last")
    council.reject("last", "It locks.")
    project.git("config", "user.name", "Other")
    council.reject("last", "It locks.")
    council.record("Use files", "Simple.")
    council.record("Use files", "Cheap.")
    assert len(project.entries()) == 8


@pytest.mark.parametrize("ruling", ["accept", "reject", "retire"])
def test_a_ruling_on_a_superseded_decision_is_refused(project, council, ruling):
    successor = council.record("Use Postgres", supersedes=["sqlite"]).id
    with pytest.raises(CouncilError, match=f"superseded by {successor}"):
        getattr(council, ruling)("sqlite")
    assert len(project.entries()) == 2
    council.reject(successor)
    getattr(council, ruling)("sqlite")
    assert len(project.entries()) == 4
