import os
import tempfile

import pytest

from tests.seats.agents.stand_in import StandIn


@pytest.fixture(autouse=True)
def temporary(home, tmp_path, monkeypatch):
    """The temporary folder, for this test alone."""
    folder = tmp_path / "tmp"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a stand-in for the named agent on PATH."""
    folder, code = tmp_path / "bin", tmp_path / "code"
    folder.mkdir()
    code.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return lambda name: StandIn(name, folder, code)
