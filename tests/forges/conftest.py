import pytest

from tests.action.conftest import critics  # noqa: F401
from tests.forges.hosts import OnGitHub, OnGitLab


def _opened(host):
    host.push()
    yield host
    host.server.close()


@pytest.fixture(params=[OnGitHub, OnGitLab])
def host(request, branch, tmp_path):
    yield from _opened(request.param(branch, tmp_path))


@pytest.fixture
def lab(branch, tmp_path):
    yield from _opened(OnGitLab(branch, tmp_path))


def record_on_main(host, tripwire):
    """Adds a standing decision to the base branch."""
    host.project.git("switch", "-q", "main")
    host.project.council("record", "Keep it simple", "--assume", "It is", "--tripwire", tripwire)
    host.on_main({})
