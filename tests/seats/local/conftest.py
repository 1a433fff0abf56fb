from types import SimpleNamespace

import pytest

from council.seats.local.convert import convert
from tests.seats.local.toy import write_release


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    source = tmp_path_factory.mktemp("toy")
    release, weights = write_release(source)
    gguf = tmp_path_factory.mktemp("converted") / "toy.gguf"
    convert(release, source, gguf, lambda size: None)
    return SimpleNamespace(release=release, source=source, weights=weights, gguf=gguf)
