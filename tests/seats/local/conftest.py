from types import SimpleNamespace

import pytest

from council.seats.local.convert import convert
from tests.seats.local.toy import write_release


@pytest.fixture(autouse=True)
def one_thread(monkeypatch, home):
    """The toy is too small to gain from more, and threads that wait suffer on a busy machine."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    source = tmp_path_factory.mktemp("toy")
    release, weights = write_release(source)
    gguf = tmp_path_factory.mktemp("converted") / "toy.gguf"
    convert(release, source, gguf, lambda size: None)
    return SimpleNamespace(release=release, source=source, weights=weights, gguf=gguf)
