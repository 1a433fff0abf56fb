"""Aider, which has no tools and no structured output, and exits with 0 after an error."""

import os
import re

from council.seats.agents.adapter import AgentCall, Launch, option
from council.seats.agents.provider import AgentProvider
from council.seats.agents.transcript import CUT, Complaint, Transcript

_BANNER_END = "Repo-map: disabled\n"
# Aider's own last lines, which only a whole reply gets. Its token counts are estimates.
_RECEIPT = re.compile(
    r"^Tokens: [^\n]* received\.(?:\s+Cost: \$([\d.]+) message[^\n]*)?\s*\Z", re.M
)
_ERROR = re.compile(r"^litellm\.\w+: .*", re.MULTILINE)


def _launch(job: AgentCall) -> Launch:
    arguments = [
        *option("--model", job.config.model),
        *option("--reasoning-effort", job.effort),
        *("--message-file", job.write(f"{job.mark}prompt.txt", job.prompt)),
        *("--chat-mode", "ask", "--dry-run", "--no-git", "--no-auto-commits", "--no-gitignore"),
        *("--map-tokens", "0", "--no-detect-urls", "--no-pretty", "--no-fancy-input"),
        *("--no-analytics", "--no-check-update", "--no-show-release-notes"),
        *("--no-show-model-warnings", "--chat-history-file", os.devnull),
        *("--input-history-file", os.devnull),
    ]
    # It wraps a reply to the terminal's width, and takes silence for a yes to any question.
    return Launch(arguments, {"COLUMNS": "1000000", "PYTHONUTF8": "1"}, stdin="n\n" * 20)


def _finish(job: AgentCall, plain: str, transcript: Transcript) -> None:
    said = plain.partition(_BANNER_END)[2] or plain
    if receipt := _RECEIPT.search(said):
        transcript.say(said[: receipt.start()].strip())
        transcript.count(cost=float(receipt[1] or 0))
        transcript.close()
    elif errors := _ERROR.findall(said):
        transcript.close(Complaint(errors[-1]))
    elif "has hit a token limit!" in said:
        transcript.close(CUT)


PROVIDER = AgentProvider(
    name="aider",
    title="Aider",
    program="aider",
    recipient="the provider that Aider uses",
    secret_prefixes=("AIDER_",),
    any_provider=True,
    install=("uv", "tool", "install", "--python", "3.12", "aider-chat"),
    upgrade=("aider", "--upgrade"),
    on_request=True,  # it has no login of its own, and a key is better spent on an HTTP seat
    launch=_launch,
    finish=_finish,
    reads_files=False,
)
