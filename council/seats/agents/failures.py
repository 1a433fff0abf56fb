"""Gives a failed call its cause and remedy. The model's own words are never consulted."""

import re
from dataclasses import replace

from council.model.errors import SeatError
from council.model.seat import FailureKind
from council.model.text import clip
from council.seats.agents.adapter import AgentAdapter
from council.seats.agents.process import AgentProcess
from council.seats.agents.transcript import AgentFailure
from council.seats.failures import Patterns, failure_kind

_STATUS = re.compile(r"(?:^|(?:status|error|http|code)\W{1,4})([45]\d\d)\b", re.IGNORECASE)
_DUMPED_STATUS = re.compile(r"^ +(?:code|status): ([45]\d\d)\b", re.MULTILINE)  # by Node
_LOGIN_REFUSED = re.compile(r"Error authenticating|IneligibleTier")  # far above the last line
_PERSONAL_ACCOUNT = "no longer supported for Gemini Code Assist"
_PATTERNS: Patterns = (
    ("auth", f"{_LOGIN_REFUSED.pattern}|{_PERSONAL_ACCOUNT}"),
    ("quota", r"usage.limit|quota|rate.?limit|credit balance|out of credits|resource.exhausted"),
    (
        "overflow",
        r"prompt is too long|context.?(length|window)|exceeds the maximum (length|number)",
    ),
    (
        "auth",
        r"authenticat|unauthori[sz]ed|not logged in|no.credential|auth (method|type)"
        r"|(no|invalid|missing|incorrect).api.key|api.key (is )?(not valid|missing|expired)",
    ),
    (
        "model",
        r"(invalid|unknown|unsupported) model|NotFoundError"
        r"|model\b.{0,80}(not.found|does not exist|not (supported|available))",
    ),
    ("unreachable", r"ECONNREFUSED|ENOTFOUND|connection.?(error|refused)|fetch failed"),
)
_OUT_OF_DATE = re.compile(
    r"(unknown|unexpected|unrecognized) (option|argument|flag|configuration field)", re.IGNORECASE
)
_ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_IRRELEVANT_LINE = re.compile(
    r"\s+at |\W*$|\W*(warn|safe mode|ripgrep|usage:|for more|tip:)", re.IGNORECASE
)
_ERROR_WORD = re.compile(r"error|fail|invalid|unknown|\bnot?\b|please", re.IGNORECASE)


def explain(reported: AgentFailure | None, ended: AgentProcess, plain: str) -> AgentFailure:
    """Add what standard error tells to what the events did. `plain` is other stray output."""
    dumped = _DUMPED_STATUS.findall(ended.stderr)
    status = int(dumped[-1]) if dumped else None
    if reported:
        return replace(reported, status=reported.status or status)
    lines = _ESCAPE.sub("", ended.stderr.strip() or plain[-2000:]).splitlines()
    lines = [line for line in lines if not _IRRELEVANT_LINE.match(line)]
    cause = next(filter(_ERROR_WORD.search, lines[-12:]), lines[-1] if lines else "")
    cause = next(filter(_LOGIN_REFUSED.search, lines), cause)
    how = f"It exited with code {ended.code}" if ended.code else "It stopped before it had answered"
    return AgentFailure(f"{how}: {cause}" if cause else how, status)


def to_seat_error(agent: AgentAdapter, reported: AgentFailure, raw: str) -> SeatError:
    message = reported.message[:4000]
    status = reported.status or ((found := _STATUS.search(message)) and int(found[1])) or None
    kind = reported.kind or failure_kind(_PATTERNS, message, status)
    if not kind and status == 429:  # the agent has already tried again
        kind = "quota"
    remedies: dict[FailureKind | None, str] = {
        "auth": agent.login_remedy,
        "quota": "Wait for its limit to reset, or seat another model.",
        "model": "Check its `model` against `council seats models`.",
        "overflow": "Lower its `window` setting.",
        "unreachable": "Check the network.",
        "refused": "Seat another model for this change.",
    }
    remedy = remedies.get(kind, "")
    if _PERSONAL_ACCOUNT in message:
        remedy = "Set GEMINI_API_KEY and seat `google`, or seat `antigravity`."
    if agent.install and _OUT_OF_DATE.search(message):
        kind, remedy = "error", f"Upgrade it with `{agent.upgrade or agent.install}`."
    return SeatError(kind or "error", f"{clip(message, 300).rstrip('.')}.", remedy, raw)
