"""Executables that take an agent's place on PATH, note how they were called, and replay output."""

import json
import os
import sys
from pathlib import Path

from council.model.providers import REGISTERED
from council.model.settings import SeatConfig
from council.seats.provider import SeatContext, provider
from tests.seats.agents.shapes import SHAPES
from tests.seats.contract import GOOD

AGENTS = {name: provider(name) for name, entry in REGISTERED.items() if entry.kind == "cli"}
_PROGRAM = """\
import json, os, sys, time
here, arguments = sys.argv[0], sys.argv[1:]
if arguments[:1] in (["auth"], ["login"], ["sandbox"]):
    sys.exit(0 if os.path.exists(here + ".login") else 1)
prompt = sys.stdin.buffer.read().decode()
if "--message-file" in arguments:
    prompt = open(arguments[arguments.index("--message-file") + 1], encoding="utf-8").read()
elif prompt.startswith('{"event"'):
    prompt = json.loads(prompt)["message"]["content"]
call = {"arguments": arguments, "prompt": prompt, "cwd": os.getcwd(), "env": dict(os.environ)}
with open(f"{here}.{os.getpid()}.part", "w") as note:
    json.dump(call, note)
os.rename(note.name, f"{here}.{time.monotonic_ns()}.call")
sys.stdout.buffer.write(open(here + ".out", "rb").read())
sys.stdout.flush()
"""


class StandIn:
    def __init__(self, name, folder: Path, code: Path):
        self.name = name
        self.code = code
        self.path = folder / (AGENTS[name].program or "my-agent")
        self.says(GOOD)

    def plays(self, output="", code=0, errors="", then=""):
        """`then` is Python to run once the output is written."""
        Path(f"{self.path}.out").write_text(output, encoding="utf-8")
        ending = f"sys.stderr.write({errors!r})\n{then}\nsys.exit({code})\n"
        self.path.write_text(f"#!{sys.executable} -IS\n{_PROGRAM}{ending}")
        self.path.chmod(0o755)
        return self

    def says(self, text, then=""):
        return self.plays(*SHAPES[self.name]("whole", text), then=then)

    def sign_in(self):
        Path(f"{self.path}.login").touch()

    def seat(self, **settings):
        usual = {"command": [str(self.path)]} if self.name == "command" else {}
        config = SeatConfig(provider=self.name, **usual | settings)
        return provider(self.name).build(
            config, SeatContext(os.environ, snapshot=lambda: self.code)
        )

    @property
    def calls(self):
        notes = sorted(self.path.parent.glob(f"{self.path.name}.*.call"))
        return [json.loads(note.read_text()) for note in notes]
