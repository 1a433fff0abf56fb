"""Works out a record's present status from the way people word it."""

import re
from collections.abc import Iterator

from council.adrs.dates import date_in
from council.adrs.markup import plain
from council.adrs.vocabulary import IN_PART, STATUS, STATUS_WORDS, SUCCEEDS
from council.adrs.words import fold
from council.model.adr import Status

BULLET = re.compile(r"^[\s>]*(?:[-*+] +)?")

_ENDED = ("superseded", "retired", "rejected")
_NEGATED = re.compile(r"(?:\b(?:not|non|pas|nicht|no|nao|never|не) |[未不미])$")
_AFTER_A_STATUS = re.compile(
    r"\w*+ ?(?:$|[^\w ]|\d|(?:by|on|in|as|since|par|le|durch|am|por|pel[oa]|da|door)\b)"
)
_CHOICES = re.compile(r"[|/,]| or ")
_BY_WHOM = re.compile(r"(?i)(?:implemented|proposed|amended|reviewed) (?:by|in)")
_ARROW = re.compile(r"[→⇒⟶➔➜➡]|[-=\u2013\u2014]+>")
_LATER = (
    r"then|later|now|since|subsequently|eventually|finally|puis|ensuite|dann|spater|inzwischen"
    r"|luego|despues|depois|poi|затем|позже|后来|之后|その後"
)
_CLAUSE_END = re.compile(r"[,;(/|\uff0c\u3002\uff1b\uff08]|\. | [-\u2013\u2014] |\b(?:and|but)\b")
# What may stand between the start of a clause and a status that is this record's own.
_OWN_SUBJECT = re.compile(
    rf"(?:[\W\d_]|{_LATER}|(?:this|the) (?:adr|record|decision|document|proposal)|this|it|is|was"
    r"|has|been|fully|currently)*"
)
_BY_THIS = re.compile(
    r"\w* (?:by|par|durch|por|pel[oa]) (?:this|the present|cet?t?e?|dies|est[ae])"
)


def status_of(wording: str) -> Status:
    """The status that one line gives. If it tells a history, that is the last state in it."""
    steps = [_status_of_step(step) for step in _ARROW.split(fold(wording))]
    return next((status for status in reversed(steps) if status != "unknown"), "unknown")


def is_partial(wording: str) -> bool:
    """Whether the wording is about only a part of the record."""
    return bool(IN_PART.search(fold(wording)))


def opens_with_status(line: str, tersely: bool) -> bool:
    """Whether a line starts with a status. `tersely` refuses "Rejected options are…"."""
    text = fold(line).lstrip("0123456789-/.:, ()")
    found = STATUS.match(text)
    return bool(found and (not tersely or _AFTER_A_STATUS.match(text, found.end())))


def current_status(lines: list[str]) -> str:
    """Picks the current status from a history in either order, by date or else by last line."""
    stated = [unquoted(text) for line in lines if (text := plain(BULLET.sub("", line)))]
    stated = [re.sub(r"(?i)^(?:\[x\]|status:) ", "", text) for text in stated]
    stated = [text for text in stated if not SUCCEEDS.match(fold(text))]
    history = [
        text
        for number, text in enumerate(stated)
        if (opens_with_status(text, tersely=number > 0) or _later_statuses(fold(text)))
        and status_of(text) != "unknown"
    ]
    if not history or (len(stated[0].split()) < 3 and _BY_WHOM.match(history[0])):
        return next(iter(stated), "")
    if len({status_of(text) for text in history}) > 3:
        return ""  # a template's list of choices
    dates = [date_in(text) for text in history]
    if all(dates) and dates[0] != dates[-1] and dates[0] == max(filter(None, dates)):
        return history[0]
    # "Proposed by Ann" under "Accepted" does not reopen it, and "Amended by" does not revive it.
    ended = [text for text in history if status_of(text) in _ENDED]
    accepted = [text for text in history if status_of(text) == "accepted"]
    return history[-1] if all(dates) else (ended[-1:] or accepted or history)[0]


def unquoted(value: str) -> str:
    return value[1:-1] if value[:1] in "\"'" and value.endswith(value[0]) else value


def _status_of_step(text: str) -> Status:
    named = [status for status, _ in _statuses_in(text)]
    if not named or _lists_choices(text, named):
        return "unknown"
    status = named[0]
    for later in _later_statuses(text):
        # A rejected proposal stays rejected, whatever was done in its place.
        status = status if (status, later) == ("rejected", "superseded") else later
    if status in ("superseded", "retired") and IN_PART.search(text):
        return "accepted"  # the rest of it still stands
    return status


def _lists_choices(text: str, named: list[Status]) -> bool:
    """Whether it is a template's list or explanation of statuses, rather than a history."""
    if len(set(named)) > 1 and len(re.findall(rf'"{STATUS.pattern}\w*"', text)) > 1:
        return True
    is_history = re.search(rf"\b(?:{_LATER}|(?:19|20)\d\d)\b", text)
    return len(set(named)) > 2 and len(_CHOICES.findall(text)) > 1 and not is_history


def _statuses_in(text: str) -> Iterator[tuple[Status, re.Match[str]]]:
    """Each status word, unless it is negated or says what this record does to another."""
    for found in STATUS.finditer(text):
        negated = _NEGATED.search(text[max(0, found.start() - 8) : found.start()])
        status = next(status for status in STATUS_WORDS if status == found.lastgroup)
        if not (negated or (status == "superseded" and _BY_THIS.match(text, found.end()))):
            yield status, found


def _later_statuses(text: str) -> list[Status]:
    """The statuses that clauses give this record afterwards, as in "accepted, later deprecated"."""
    later: list[Status] = []
    for status, found in _statuses_in(text):
        lead = STATUS.sub("", _CLAUSE_END.split(text[: found.start()])[-1])
        if not (found.start() and _OWN_SUBJECT.fullmatch(lead)) or status == "proposed":
            continue
        ends_it = status in _ENDED and _AFTER_A_STATUS.match(text, found.end())
        labels_a_list = text.startswith(":", found.end())
        if (ends_it or re.search(_LATER, lead)) and not labels_a_list:
            later.append(status)
    return later
