"""Cursor CLI, known from its documentation alone and never run."""

from council.seats.agents.adapter import AgentCall, Launch, option
from council.seats.agents.provider import WIDE_AT, AgentProvider, script_install
from council.seats.agents.vendors import claude


def _launch(call: AgentCall) -> Launch:
    arguments = ["-p", "--trust", "--mode", "ask", "--output-format", "stream-json"]
    return Launch([*arguments, *option("--model", call.config.model)])


PROVIDER = AgentProvider(
    name="cursor",
    title="Cursor CLI",
    program="cursor-agent",
    recipient="Cursor",
    key_variables=("CURSOR_API_KEY",),
    secret_prefixes=("CURSOR_",),
    login="cursor-agent login",
    install=script_install("https://cursor.com/install"),
    upgrade="cursor-agent update",
    documented_only=True,
    launch=_launch,
    read=claude.read,
    starts_in_snapshot=True,
    at_sign=WIDE_AT,
)
