import pytest

from tests.action.hub import Hub
from tests.support.scripts import Script, finding

FIXED = {"shop/auth.py": "def may_refund(user):\n    return bool(user.is_admin)\n"}


@pytest.fixture
def hub(branch, tmp_path):
    """The `branch` fixture, opened as pull request 1."""
    hub = Hub(branch, tmp_path)
    hub.push()
    yield hub
    hub.github.close()


@pytest.fixture
def critics(seat):
    """Two seats find the planted bug, and one approves."""
    bug = [finding()]
    return seat(ash=Script("revise", bug), birch=Script("revise", bug), cedar=Script())
