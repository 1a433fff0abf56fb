"""Turns what a provider says went wrong into a cause, a remedy and whether to try again."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from council.model.errors import SeatError
from council.model.seat import FailureKind
from council.model.text import clip
from council.seats.failures import Patterns, failure_kind
from council.seats.http.endpoint import Endpoint

_NEEDS_WORKSPACE = "anthropic-workspace-id|not scoped to a workspace"
# Matched against error bodies only, never against a model's words. The first match wins.
_PATTERNS: Patterns = (
    (
        "quota",
        r"insufficient_quota|credit_balance_exhausted|spend_limit|usage_limit_exceeded|per.?day"
        r"|billing_error|payment_required|credit balance is too low|specified \w+ usage limits",
    ),
    ("auth", r"API_KEY_INVALID|API key (not valid|expired)|invalid_api_key|authentication_error"),
    ("auth", _NEEDS_WORKSPACE),
    (
        "overflow",
        r"context_length_exceeded|exceed_context_size|prompt is too long|maximum context length"
        r"|exceeds? (the )?(available )?context|exceeds the maximum number of tokens"
        r"|request too large",
    ),
    (
        "model",
        r"model_not_found|DeploymentNotFound|not a valid model|model_decommissioned"
        r"|model\b.{0,80}\b(been (retired|deprecated)|no longer available)",
    ),
    ("error", r"No endpoints found (that|matching)"),  # a 404 about the request, not the model
    ("refused", r"content_filter|content_policy|moderation|flagged"),
)
_BUSY_WORDS = r"overloaded|rate_limit|slow_down|\bbusy\b"
_TRANSIENT_WORDS = rf"{_BUSY_WORDS}|server_error|\bapi_error|timeout|unavailable"
_REMEDIES: dict[FailureKind, str] = {
    "quota": "Add credit or raise the limit with the provider, or seat another model.",
    "model": "Check its `model` against `council seats models`, and its `base_url` if it has one.",
    "overflow": "Set its `window` to the model's context size or less.",
    "refused": "Seat another model for this change.",
}


class ServerError(SeatError):
    """A failure with what the server said. `body_text` is its whole answer, with no key in it."""

    status = 0
    body_text = ""


class Transient(ServerError):
    """A failure worth another try, after `wait` seconds if the server said how long."""

    wait: float | None = None
    busy = False  # the server has no room for the call at present


def refusal(endpoint: Endpoint, status: int, headers: Mapping[str, str], body: str) -> SeatError:
    """Turn a response other than 2xx into an error."""
    if 300 <= status < 400:
        cause = f"{endpoint.host} answered with a redirect (HTTP {status}), which is not followed."
        return SeatError("error", cause, "Set its `base_url` to the final address.")
    try:
        document = json.loads(body, object_hook=_without_echo)
    except (ValueError, RecursionError):
        document = "a web page" if body.lstrip().startswith("<") else body
    error = _classify(endpoint, f"HTTP {status}", status, document, headers.get("x-should-retry"))
    if isinstance(error, Transient) and (wait := _retry_after(headers)) is not None:
        error.wait, error.busy = wait, True
    return error


def reported(endpoint: Endpoint, error: Any) -> SeatError:
    """Turn an error object inside a 200 response into an error."""
    code = error.get("code") if isinstance(error, dict) else None
    status = int(str(code)) if re.fullmatch(r"[45]\d\d", str(code)) else 0
    return _classify(endpoint, "The server reported an error", status, error, None)


def ending(kind: FailureKind, reason: str, raw: str) -> SeatError:
    """Turn an abnormal finish reason into an error."""
    if kind == "reply":
        remedy = "Raise its `max_output_tokens`, or lower its `effort`."
        return SeatError(kind, "Its reply was cut at the token limit.", remedy, raw)
    causes = {"refused": "The model refused to answer", "overflow": "Its context filled up"}
    cause = f"{causes.get(kind, 'Its reply ended abnormally')} ({clip(reason, 200)})."
    return SeatError(kind, cause, _REMEDIES.get(kind, "Try again, or seat another model."), raw)


def _classify(
    endpoint: Endpoint, lead: str, status: int, document: Any, should_retry: str | None
) -> SeatError:
    body_text = endpoint.redact(json.dumps(document))
    said = endpoint.redact(_message(document) + _upstream_message(document))
    message = clip(said, 300).rstrip(".")
    cause = f"{lead}: {message}." if message else f"{lead}."
    kind = failure_kind(_PATTERNS, body_text, status) or "error"
    error: ServerError
    if kind == "error" and _is_retryable(status, body_text, should_retry):
        error = Transient(kind, cause, "Try again later.")
        error.busy = status in (409, 429, 503, 529) or bool(re.search(_BUSY_WORDS, body_text))
        if delay := re.search(r'"retryDelay": "(\d+(\.\d+)?)s"', body_text):
            error.wait = float(delay[1])
    else:
        error = ServerError(kind, cause, _remedy(kind, endpoint, body_text))
    error.status, error.body_text = status, body_text
    return error


def _is_retryable(status: int, body_text: str, should_retry: str | None) -> bool:
    if should_retry in ("true", "false"):
        return should_retry == "true"
    if not status:
        return bool(re.search(_TRANSIENT_WORDS, body_text, re.IGNORECASE))
    return status in (408, 409, 429) or (status >= 500 and status != 501)


def _remedy(kind: FailureKind, endpoint: Endpoint, body_text: str) -> str:
    if re.search(_NEEDS_WORKSPACE, body_text):
        return "Set ANTHROPIC_WORKSPACE_ID to the workspace that the key should use."
    if kind != "auth":
        return _REMEDIES.get(kind, "Check this seat's settings against the server's.")
    if not endpoint.key:
        if endpoint.own_headers:
            return "Check its `headers`."
        return "Set its `api_key_env` to the variable that holds the key."
    return f"Check the key in {endpoint.key_variable or 'its settings'} and what it may use."


def _without_echo(fields: dict[str, Any]) -> dict[str, Any]:
    """Drop the prompt that a validation error quotes, as its words say nothing of the cause."""
    return {name: value for name, value in fields.items() if name != "input"}


def _message(document: Any) -> str:
    for _ in range(4):
        if isinstance(document, list) and document:
            document = document[0]
        elif isinstance(document, dict):
            names = (name for name in ("error", "message", "detail", "msg") if document.get(name))
            document = document.get(next(names, ""), document)
    return document if isinstance(document, str) else json.dumps(document)


def _upstream_message(document: Any) -> str:
    """Return what the host behind OpenRouter said, which its own message leaves out."""
    match document:
        case {"error": {"metadata": {"raw": raw}}} | {"metadata": {"raw": raw}} if raw:
            with suppress(TypeError, ValueError, RecursionError):
                raw = json.loads(raw, object_hook=_without_echo)
            return f": {_message(raw)}"
    return ""


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
