"""Asks the seats what has become of the findings that earlier verdicts left open.

The calls need only the evidence, so they run beside the opinions and add no wait. They are calls
of their own, so that no opinion sees an earlier finding.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from council.engine.citations import Citations
from council.engine.lookups import ask_with_lookups
from council.engine.replies import read_place
from council.engine.seat_task import SeatTask
from council.engine.state import DeliberationState
from council.model.deliberation import Member
from council.model.evidence import Evidence, file_lines, numbered, parse_numbered
from council.model.opinion import Citation, Recheck, RecheckDraft
from council.model.synthesis import PooledFinding
from council.model.text import one_line

_RADIUS = 15
_LINE_CHARS = 200
_STATES = {"fixed": "fixed", "resolved": "fixed", "withdrawn": "withdrawn", "unsure": "unsure"}


def seats_to_ask(state: DeliberationState, findings: Sequence[PooledFinding]) -> list[Member]:
    """Every seat but the embedded model. One is enough where nothing is serious."""
    if not findings or state.inputs.mode == "quick":
        return []
    capable = [each for each in state.panel.members if not each.info.embedded]
    return capable if any(each.prominent for each in findings) else capable[:1]


async def recheck(task: SeatTask, findings: Sequence[PooledFinding]) -> None:
    """Asks one seat. In a split diff, each finding goes with the part that holds its file."""
    parts = {item.path: item.part for item in task.state.inputs.pack.items if item.kind == "diff"}
    by_part: dict[int | None, list[PooledFinding]] = defaultdict(list)
    for finding in findings:
        by_part[parts.get(finding.citation.path or finding.path)].append(finding)
    for part, found in by_part.items():
        await _recheck_part(task, found, part)


async def _recheck_part(task: SeatTask, findings: list[PooledFinding], part: int | None) -> None:
    state, items = task.state, task.state.inputs.pack.shown_in(part)
    excerpts = {each.id: lines for each in findings if (lines := _lines_today(state, each, items))}
    removed = {each.id for each in findings if _left_the_change(state, each)}
    request = task.request(part=part, findings=findings, excerpts=excerpts, removed=removed)
    drafts = await ask_with_lookups(task, request, _read)
    given = Citations([*items, *task.fetched, *excerpts.values()])
    by_id = {finding.id: finding for finding in findings}
    # A seat that gives a finding two states has not closed it.
    open_last = sorted(drafts, key=lambda draft: draft.state == "open")
    for key, draft in {each.finding: each for each in open_last if each.finding in by_id}.items():
        citation = given.check(draft.path, draft.line, draft.quote, task.snapshot, refutes=True)
        if not citation.verified and key in removed:
            citation = Citation(verified=True, path=by_id[key].citation.path, side="old")
        elif draft.state == "fixed" and _is_the_faulty_line(citation, by_id[key]):
            citation = Citation(verified=False, problem="it cites the unchanged faulty line")
        state.replies.rechecks.append(Recheck(**dict(draft), seat=task.seat, citation=citation))


def _read(document: dict[str, Any]) -> list[RecheckDraft]:
    """Reads the rulings. One whose state is not understood leaves its finding open."""
    written = document.get("checks") or []
    if not isinstance(written, list) or not all(isinstance(each, dict) for each in written):
        raise ValueError("checks must be a list of objects")
    return [
        RecheckDraft(
            **read_place(each),
            finding=str(each.get("finding") or each.get("id")).strip().upper(),
            reason=str(each.get("reason") or ""),
            state=_STATES.get(str(each.get("state")).strip().lower(), "open"),  # type: ignore[arg-type]
        )
        for each in written
    ]


def _is_the_faulty_line(citation: Citation, finding: PooledFinding) -> bool:
    before = finding.citation
    same_line = (citation.path, citation.quoted) == (before.path, before.quoted)
    return bool(citation.quoted) and same_line and citation.side == before.side


def _left_the_change(state: DeliberationState, finding: PooledFinding) -> bool:
    """Whether the faulty line went with all the edits to its file, leaving nothing to cite."""
    cited, pack = finding.citation, state.inputs.pack
    changed = {path for file in pack.anchor.files for path in (file.path, file.old_path)}
    if not (cited.path and cited.quoted and changed) or cited.path in changed:
        return False
    texts = [item.text for item in pack.items if item.kind == "diff"]
    texts.append(state.panel.read_snapshot(cited.path) or "")
    return cited.side == "new" and not any(cited.quoted in one_line(text) for text in texts)


def _lines_today(
    state: DeliberationState, finding: PooledFinding, items: list[Evidence]
) -> Evidence | None:
    """Today's lines around a finding, unless the evidence shows that place already."""
    path = finding.citation.path
    if not path or (text := state.panel.read_snapshot(path)) is None:
        return None
    lines, was = file_lines(text), finding.citation.line or 1
    same = [each.number for each in lines if one_line(each.text) == finding.citation.quoted]
    at = min(same, key=lambda number: abs(number - was), default=min(was, len(lines)))
    shown = (line for item in items if item.path == path for line in parse_numbered(item.text))
    if any(line.number == at and line.mark != "-" for line in shown):
        return None
    around = lines[max(0, at - 1 - _RADIUS) : at + _RADIUS]
    text = numbered(line._replace(text=line.text[:_LINE_CHARS]) for line in around)
    return Evidence(kind="file", title=path, path=path, text=text)
