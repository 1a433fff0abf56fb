import pytest

from tests.mcp_server.support import connect


@pytest.fixture
def agent(project):
    """Connected to the `project` repository. Settings are read by each call, not at the start."""
    with connect(project.root) as agent:
        yield agent
