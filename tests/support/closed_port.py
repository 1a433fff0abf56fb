"""An address at which every connection is refused."""

import socket
from contextlib import contextmanager


@contextmanager
def closed_port():
    """Holds a port without listening on it, so that no real server can be there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
