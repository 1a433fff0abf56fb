"""Reads replies as models really write them, and finds the blockers in a reply of any shape."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from council.engine.schemas import enum_value
from council.model.base import Severity
from council.model.json_text import json_objects
from council.model.opinion import FindingDraft
from council.model.text import clip

_MINOR = {"minor", "low", "nit", "nitpick", "trivial", "info", "informational", "note", "style"}
_MINOR |= {"cosmetic", "suggestion", "optional", "nonblocking", "nonblocker", "none", "p3", "p4"}
_MAJOR = {"major", "medium", "moderate", "warning", "important", "p2"}
_FILLER = {"severity", "priority", "issue", "risk", "very"}
_SYNONYMS = {
    "path": ("path", "file", "filename", "file_path", "location"),
    "line": ("line", "lines", "line_number", "start_line"),
    "quote": ("quote", "quotation", "snippet", "code"),
    "title": ("title", "summary", "issue", "problem", "message"),
    "detail": ("detail", "details", "description", "explanation", "text"),
    "severity": ("severity", "priority", "level"),
}
_TITLE_CHARS = 120
_UNTITLED = "A finding with no title"
_REASONING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)
# One field of broken JSON, a Python dictionary, YAML or a Markdown list.
_LOOSE_FIELD = re.compile(
    rf"""(?:["']|^[-* \t]*|[{{,] ?)({"|".join(_SYNONYMS)})["'*]*[ \t]*:[* \t]*"""
    r"""("(?:[^"\\\n]|\\.)*|'[^'\n]*|[^\n,}]*)""",
    re.IGNORECASE | re.MULTILINE,
)
_LABELLED_BLOCKER = re.compile(
    r"^[-*#>\[\d. \t]{0,12}(?:blocker|blocking|critical)[*\]]*[:\]][* \t]*(?!none\b|no\W*$)(\w.*)",
    re.IGNORECASE | re.MULTILINE,
)


def find_document(text: str, fields: Collection[str]) -> dict[str, Any] | None:
    """The last JSON object that looks most like the answer, among fences, prose or reasoning."""
    best, best_overlap = None, 1
    for document, _, _ in json_objects(text):
        if isinstance(document.get("reply"), dict):
            document = document["reply"]
        if (overlap := len(document.keys() & fields)) >= best_overlap:
            best, best_overlap = document, overlap
    return best


def map_strings(value: Any, change: Callable[[str], str], depth: int = 8) -> Any:
    """Apply `change` to every string. Nesting deeper than any reply needs is dropped."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [map_strings(item, change, depth - 1) for item in value if depth]
    if isinstance(value, dict):
        pairs = value.items() if depth else ()
        return {key: map_strings(item, change, depth - 1) for key, item in pairs}
    return value


def match_choice(given: str, choices: Collection[str], field: str) -> str:
    for choice in choices:
        if enum_value(choice) == enum_value(given):
            return choice
    raise ValueError(f"{field} must be one of: {', '.join(choices)}")


def explain(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()[:4]
    )


def severity_of(written: object) -> Severity:
    """Reads a severity. Any word that is not plainly less than a blocker counts as one."""
    text = re.sub(r"\b(?:non|not a|not)[- ]", "non", str(written or "").lower())
    words = set(re.findall(r"[^\W_]+", text)) - _FILLER
    if not words or not words <= _MINOR | _MAJOR:
        return "blocker"
    return "major" if words & _MAJOR else "minor"


def read_place(written: dict[str, Any]) -> dict[str, Any]:
    """The path, line and quotation of a finding or a check. A range gives its first line."""
    number = re.search(r"\d{1,9}", _text(written, "line"))
    line = int(number[0]) if number else None
    return {"path": _text(written, "path"), "line": line, "quote": _text(written, "quote")}


def read_finding(written: dict[str, Any]) -> FindingDraft:
    """Reads a finding. A field that is missing or of the wrong type costs only that field."""
    detail = _text(written, "detail")
    return FindingDraft(
        **read_place(written),
        title=_text(written, "title") or clip(detail, _TITLE_CHARS) or _UNTITLED,
        detail=detail,
        conflicts_with=str(written.get("conflicts_with") or ""),
        severity=severity_of(_text(written, "severity")),
    )


def claim_of(finding: FindingDraft) -> tuple[object, ...]:
    """What makes a finding the same one in two replies of a seat."""
    return finding.title, finding.path, finding.line, finding.quote


def blockers_in(reply: str) -> list[FindingDraft]:
    """Every blocker in a reply, even one that is cut short, invalid or not JSON at all."""
    reply = _REASONING.sub("", reply)
    written: list[dict[str, Any]] = []

    def collect(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        written.extend(_findings_among(pairs))
        return dict(pairs)

    outside, position = [], 0
    for _, start, end in json_objects(reply, collect):
        outside.append(reply[position:start])
        position = end
    if find_document(reply, ["findings"]) is None:
        written += _loose_findings("\n".join([*outside, reply[position:]]))
    findings = dict.fromkeys(map(read_finding, written))
    return [finding for finding in findings if finding.severity == "blocker"]


def _text(written: dict[str, Any], field: str) -> str:
    fields = {name.lower(): value for name, value in written.items()}
    value = next((fields[name] for name in _SYNONYMS[field] if fields.get(name) is not None), "")
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value)


def _findings_among(pairs: list[tuple[str, Any]]) -> list[dict[str, Any]]:
    """One JSON object, if it is a finding, and the findings that it lists."""
    fields, found = dict(pairs), []
    for name, value in pairs:
        listed = value if isinstance(value, list) else []
        if name.lower() == "severity" and not isinstance(value, dict):  # a dict is the schema's
            found.append(fields | {name: value})
        elif name.lower() == "blockers":
            found += [each if isinstance(each, dict) else {"title": each} for each in listed]
        elif name.lower() == "findings":
            found += [each for each in listed if isinstance(each, dict) and each]
            sentences = [each for each in listed or [value] if isinstance(each, str)]
            found += _loose_findings("\n".join(sentences))
    return found


def _loose_findings(text: str) -> list[dict[str, Any]]:
    """Findings in text that is not JSON. A field that comes again starts the next finding."""
    groups: list[dict[str, Any]] = [{}]
    for name, value in _LOOSE_FIELD.findall(text):
        if name.lower() in groups[-1]:
            groups.append({})
        groups[-1][name.lower()] = _unquoted(value)
    labelled = [{"detail": sentence} for sentence in _LABELLED_BLOCKER.findall(text)]
    return [group for group in groups if "severity" in group] + labelled


def _unquoted(value: str) -> str:
    """A loose field's value, which comes without its closing quote."""
    with suppress(ValueError):
        return str(json.loads(f'{value}"', strict=False))
    return value.strip("\"' *")
