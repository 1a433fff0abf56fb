"""The official MCP client on a real `council mcp` process, for tests that are not async."""

import os
import sys
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, portal, client):
        self._portal = portal
        self.client = client

    def ask(self, method, *arguments, **keywords):
        return self._portal.call(partial(getattr(self.client, method), *arguments, **keywords))

    def start(self, tool, how=None, **arguments):
        """A future of the raw result. Cancelling it cancels the call."""
        call = partial(self.client.call_tool, tool, arguments, **how or {})
        return self._portal.start_task_soon(call)

    def call(self, tool, how=None, **arguments):
        """The client has checked what this returns against the tool's output schema."""
        result = self.start(tool, how, **arguments).result(60)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.start(tool, **arguments).result(60)
        assert result.is_error, result.structured_content
        return result.content[0].text


@contextmanager
def connect(folder, *options, mode="auto"):
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "council", "mcp", *options],
        cwd=folder,
        env=dict(os.environ),
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=mode, cache=None)) as client,
    ):
        yield Agent(portal, client)
