import multiprocessing.util
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.closed_port import closed_port
from tests.support.model_server import ModelServer
from tests.support.project import Project
from tests.support.scripts import Script

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("long", deadline=None, max_examples=3000, database=None)
settings.load_profile("long" if os.environ.get("LONG_TESTS") else "seeded")

REAL_ENVIRON = dict(os.environ)
multiprocessing.util.get_temp_dir()  # for the fork server, before a test can move TMPDIR
_KEPT = ("LANG", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "PYTEST_CURRENT_TEST", "LONG_TESTS")
_TOOLS = ("git", "sh", "env", "cat", "sleep", "ssh-keygen")


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    """The whole PATH of a test: git and a shell, and no coding agent."""
    folder = tmp_path_factory.mktemp("tools")
    for name in _TOOLS:
        if found := shutil.which(name, path=REAL_ENVIRON["PATH"]):
            (folder / name).symlink_to(found)
    return folder


@pytest.fixture(scope="session")
def no_server():
    with closed_port() as address:
        yield address


@pytest.fixture(autouse=True)
def home(tmp_path, tmp_path_factory, monkeypatch, tools, no_server):
    """A scratch home and environment, so that no test can find a real seat, key or setting."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name not in _KEPT:
            monkeypatch.delenv(name)
    variables = {
        "HOME": folder,
        "USERPROFILE": folder,
        "PATH": tools,
        "PYTHONPATH": Path(__file__).parent.parent,
        "XDG_CACHE_HOME": tmp_path_factory.getbasetemp() / "cache",
        "COUNCIL_CONFIG": folder / "council.toml",
        "GIT_CONFIG_NOSYSTEM": "1",
        "OLLAMA_HOST": no_server,
        "HF_HUB_OFFLINE": "1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    (folder / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.invalid\n")
    return folder


@pytest.fixture
def project(tmp_path):
    """A repository with one commit on main."""
    project = Project(tmp_path / "shop")
    files = {
        "README.md": "# Shop\n\nA small web shop that stores orders in SQLite.\n",
        "shop/auth.py": "def may_refund(user):\n    return user.is_admin\n",
        "shop/orders.py": "import sqlite3\n\n\ndef connect():\n    return sqlite3.connect('db')\n",
    }
    project.commit("Start the shop", files)
    return project


@pytest.fixture
def branch(project):
    """The same repository on a branch that plants a bug at shop/auth.py:2."""
    project.git("switch", "-qc", "refunds")
    project.commit(
        "Simplify the refund check",
        {"shop/auth.py": "def may_refund(user):\n    return not user.is_admin\n"},
    )
    return project


@pytest.fixture
def server():
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture
def seat(server, home):
    """Seats scripted models by name (three approving ones by default); `top` adds settings."""

    def configure(top="", **scripts):
        server.scripts = scripts or {name: Script() for name in ("ash", "birch", "cedar")}
        (home / "council.toml").write_text(server.settings(top))
        return server

    return configure
