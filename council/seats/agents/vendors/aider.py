"""Aider, which has no tools and no structured output, and exits with 0 after an error."""

import os
import re

from council.seats.agents.adapter import AgentCall, Launch, option
from council.seats.agents.provider import AgentProvider
from council.seats.agents.transcript import AgentFailure, Transcript

_BANNER_END = "Repo-map: disabled\n"
# Aider's own last lines, which only a whole reply gets. Its token counts are estimates.
_USAGE_SUMMARY = re.compile(
    r"^Tokens: [^\n]* received\.(?:\s+Cost: \$([\d.]+) message[^\n]*)?\s*\Z", re.M
)
_ERROR = re.compile(r"^litellm\.\w+: .*", re.MULTILINE)


def _launch(call: AgentCall) -> Launch:
    arguments = [
        *option("--model", call.config.model),
        *option("--reasoning-effort", call.effort),
        *("--message-file", call.write(f"{call.mark}prompt.txt", call.prompt)),
        *("--chat-mode", "ask", "--dry-run", "--no-git", "--no-auto-commits", "--no-gitignore"),
        *("--map-tokens", "0", "--no-detect-urls", "--no-pretty", "--no-fancy-input"),
        *("--no-analytics", "--no-check-update", "--no-show-release-notes"),
        *("--no-show-model-warnings", "--chat-history-file", os.devnull),
        *("--input-history-file", os.devnull),
    ]
    # It wraps a reply to the terminal's width, and takes silence for a yes to any question.
    return Launch(arguments, {"COLUMNS": "1000000", "PYTHONUTF8": "1"}, stdin="n\n" * 20)


def _finish(call: AgentCall, plain: str, transcript: Transcript) -> None:
    output = plain.partition(_BANNER_END)[2] or plain
    if summary := _USAGE_SUMMARY.search(output):
        transcript.set_reply(output[: summary.start()].strip())
        transcript.count(cost=float(summary[1] or 0))
        transcript.close()
    elif errors := _ERROR.findall(output):
        transcript.close(AgentFailure(errors[-1]))
    elif "has hit a token limit!" in output:
        transcript.close(reason="length")


PROVIDER = AgentProvider(
    name="aider",
    title="Aider",
    program="aider",
    secret_prefixes=("AIDER_",),
    any_provider=True,
    install="uv tool install --python 3.12 aider-chat",
    upgrade="aider --upgrade",
    launch=_launch,
    finish=_finish,
    reads_files=False,
)
