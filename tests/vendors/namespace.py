"""A network namespace with nothing in it but loopback, so that no real service can be reached."""

import shutil
import socket
import subprocess
import sys

from tests.conftest import REAL_ENVIRON

# Brings loopback up, then hands over a listening socket whenever it is asked for one.
_HOLDER = """
import fcntl, socket, struct
SIOCSIFFLAGS, UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP))
channel = socket.socket(fileno=0)
channel.send(" ".join(name for _, name in socket.if_nameindex()).encode())
while channel.recv(1):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        socket.send_fds(channel, [b"."], [listener.fileno()])
"""


def system_tool(name):
    found = shutil.which(name, path=REAL_ENVIRON["PATH"])
    assert found, f"this suite needs `{name}`"
    return found


class Namespace:
    def __init__(self):
        self._channel, theirs = socket.socketpair()
        command = [system_tool("unshare"), "--map-root-user", "--net", sys.executable]
        with theirs:
            self._holder = subprocess.Popen([*command, "-c", _HOLDER], stdin=theirs)
        assert self._channel.recv(200) == b"lo", "the namespace must hold loopback alone"
        target = f"--target={self._holder.pid}"
        self.enter = [system_tool("nsenter"), target, "--user", "--net", "--preserve-credentials"]

    def listen(self):
        """A socket that listens inside the namespace, for a server in this process to accept on."""
        self._channel.send(b"?")
        return socket.socket(fileno=socket.recv_fds(self._channel, 1, 1)[1][0])

    def close(self):
        self._channel.close()
        self._holder.wait()
