"""The user's own command: the prompt on standard input, the reply on standard output."""

import re

from council.seats.agents.adapter import AgentCall, Launch
from council.seats.agents.provider import AgentProvider
from council.seats.agents.transcript import Transcript


def _launch(call: AgentCall) -> Launch:
    command = call.config.command or ""
    words = command if isinstance(command, str) else " ".join(command)
    # `python -m tool` would otherwise import from its folder, which is the code under review.
    by_name = re.search(r"""python[\d.]*(?:\.exe)?["']?(?: +-\w+)*? +-\w*[mc]\b""", words)
    return Launch([], {"PYTHONSAFEPATH": "1"} if by_name else {})


def _finish(call: AgentCall, plain: str, transcript: Transcript) -> None:
    transcript.set_reply(plain)
    transcript.close()


PROVIDER = AgentProvider(
    name="command",
    title="The command",
    program="",
    recipient="your command `{program}`",
    launch=_launch,
    finish=_finish,
    starts_in_snapshot=True,
)
