"""Opens an address in the user's browser."""

import html
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_OPEN = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"


def write_redirect(address: str, folder: Path) -> Path:
    """Writes a page that redirects to the address, and that only this user can read.

    A secret address is opened through one, because anybody can read a browser's command line.
    """
    descriptor, name = tempfile.mkstemp(".html", "live-", folder)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        file.write(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">\n')
    return Path(name)


def open_browser(address: str) -> "subprocess.Popen[bytes]":
    """Starts a process that opens the address. It exits with 1 if there is no browser.

    A process of its own keeps a browser's chatter out of council's output, and outlives council.
    `-I` keeps it from importing the repository's files; with no TERM it tries no text browser.
    """
    return subprocess.Popen(
        [sys.executable, "-I", "-c", _OPEN, address],
        env={name: value for name, value in os.environ.items() if name != "TERM"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
