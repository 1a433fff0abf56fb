"""Amp, known from its documentation alone and never run."""

from council.seats.agents.adapter import AgentCall, Launch
from council.seats.agents.provider import WIDE_AT, AgentProvider
from council.seats.agents.vendors import claude


def _launch(call: AgentCall) -> Launch:
    settings = {"amp.permissions": [{"tool": "*", "action": "reject"}]}
    return Launch(["--stream-json", "--no-ide", "--settings-file", call.write_json(settings), "-x"])


PROVIDER = AgentProvider(
    name="amp",
    title="Amp",
    program="amp",
    recipient="Amp",
    key_variables=("AMP_API_KEY",),
    secret_prefixes=("AMP_",),
    login="amp login",
    install="npm install -g @ampcode/cli",
    upgrade="amp update",
    documented_only=True,
    launch=_launch,
    read=claude.read,
    reads_files=False,
    takes_model=False,
    at_sign=WIDE_AT,
)
