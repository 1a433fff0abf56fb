import pytest

from council.seats.http import retries
from tests.seats.http.peer import Peer


@pytest.fixture
def peer(monkeypatch):
    monkeypatch.setattr(retries, "_FIRST_WAIT", 0.001)
    with Peer() as peer:
        yield peer
