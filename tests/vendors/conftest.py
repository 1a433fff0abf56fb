"""Fixtures for driving real agents. Ask for `real_agent`, and call it with the agent's name."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.conftest import REAL_ENVIRON
from tests.vendors.mock_model import MockModel
from tests.vendors.namespace import Namespace
from tests.vendors.programs import confine, install, point_at

_TOOLS = ("bash", "grep", "readlink", "touch", "uname")


@pytest.fixture(scope="session")
def vendor_store(pytestconfig):
    """Where the agents are installed, once: $VENDORS_DIR, or else pytest's cache."""
    store = Path(REAL_ENVIRON.get("VENDORS_DIR") or pytestconfig.cache.mkdir("vendors"))
    store.mkdir(parents=True, exist_ok=True)
    return store.resolve()


@pytest.fixture
def namespace():
    namespace = Namespace()
    yield namespace
    namespace.close()


@pytest.fixture
def mock_model(namespace):
    model = MockModel(namespace.listen())
    yield model
    model.close()


@pytest.fixture
def real_agent(vendor_store, namespace, mock_model, home, tmp_path, monkeypatch):
    """Puts a real agent on PATH, shut in the namespace and signed in to `mock_model`."""
    folder, temporary = tmp_path / "agents", tmp_path / "tmp"
    folder.mkdir()
    temporary.mkdir()
    for name in _TOOLS:
        (folder / name).symlink_to(shutil.which(name, path=REAL_ENVIRON["PATH"]))
    (folder / "node").symlink_to(install("node", vendor_store))
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    # Codex will not keep its helpers in a home that is under the temporary folder.
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))

    def set_up(name):
        confine(install(name, vendor_store), namespace, folder)
        for variable, value in point_at(name, mock_model.url, home).items():
            monkeypatch.setenv(variable, value)
        return folder / name

    return set_up
