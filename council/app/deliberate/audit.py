"""`council revisit --due`: revisits the due decisions in order, and commits the records once."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from council.app.deliberate.revisit import CannotRevisit, prepare_revisit, revisit
from council.app.due import due
from council.app.log.read import load_timeline, read_log
from council.app.log.recording import Recorded, ensure_writable
from council.app.panel.cost import Estimate, combined, enforce_cap, estimate
from council.app.requests import REVISITING, AuditRequest, Observer, RevisitRequest
from council.app.workspace import Workspace
from council.model.deliberation import DeliberationInput
from council.model.errors import CouncilError, NoVerdict
from council.model.events import Remark, Transfer
from council.model.state import Decision
from council.model.text import clip, count
from council.repo import memo
from council.repo.commit import Committed, commit_paths, is_committed

_UNFINISHED = "audit"  # the memo that says when an audit which has not ended began


@dataclass(frozen=True)
class Audited:
    decision: Decision
    recorded: Recorded | None = None
    error: str = ""  # why there is no record

    def as_json(self) -> dict[str, Any]:
        if self.recorded:
            return self.recorded.as_json()
        return {"id": self.decision.id, "path": None, "verdict": None, "error": self.error}


@dataclass
class Audit:
    results: list[Audited] = field(default_factory=list)
    not_reached: int = 0  # due decisions that were left for another run
    estimate: Estimate | None = None
    committed: Committed | None = None

    @property
    def written(self) -> list[Recorded]:
        return [x.recorded for x in self.results if x.recorded and not x.recorded.reused]

    @property
    def failed(self) -> list[Audited]:
        return [each for each in self.results if not each.recorded]

    def as_json(self) -> dict[str, Any]:
        committed = self.committed or Committed(None)
        return {
            "revisits": [each.as_json() for each in self.results],
            "not_reached": self.not_reached,
            "estimate": self.estimate and asdict(self.estimate),
            "commit": committed.sha,
            "not_committed": committed.advice or None,
        }


class _Priced(NamedTuple):
    decision: Decision
    inputs: DeliberationInput
    estimate: Estimate


async def audit(workspace: Workspace, request: AuditRequest, observer: Observer) -> Audit:
    """Nothing is committed until the end. After an interruption, the next audit carries on."""
    result, wanted = Audit(), request.revisit
    if began := memo.recall(workspace.repo, _UNFINISHED).get("began"):
        result.results += _left_uncommitted(workspace, datetime.fromisoformat(began))
    if finished := {each.decision.id for each in result.results}:
        kept = count(len(finished), "revisit")
        observer.emit(Remark(f"Carrying on from an interrupted audit, with its {kept}."))
    report = due(workspace, observer.emit, request.owner)
    waiting = [each.decision for each in report.due if each.decision.id not in finished]
    room = len(waiting) if request.limit is None else request.limit - len(finished)
    chosen: list[_Priced] = []
    for decision in waiting:
        if len(chosen) >= room:  # only those that need a panel count towards the limit
            break
        observer.emit(Transfer("Estimating", len(chosen), min(room, len(waiting))))
        if isinstance(found := await _price(workspace, wanted, observer, decision), _Priced):
            chosen.append(found)
        else:
            result.results.append(found)
    if chosen:
        ensure_writable(workspace)
        result.estimate = combined([each.estimate for each in chosen])
        _announce(workspace, observer, len(chosen), result.estimate)
        began = began or datetime.now(UTC).replace(microsecond=0).isoformat()
        memo.remember(workspace.repo, _UNFINISHED, {"began": began})
        result.results += await _revisit_each(workspace, wanted, observer, chosen)
    result.not_reached = len(waiting) + len(finished) - len(result.results)
    if result.written and wanted.panel.commit and workspace.settings.commit:
        result.committed = _commit(workspace, result.written)
    memo.remember(workspace.repo, _UNFINISHED, {})
    return result


async def _price(
    workspace: Workspace, wanted: RevisitRequest, observer: Observer, decision: Decision
) -> _Priced | Audited:
    """Prices a revisit, or gives the result for a decision that needs or can have no panel."""
    try:
        with _request_for(workspace, wanted, decision) as request:
            async with prepare_revisit(workspace, request, observer) as ready:
                if isinstance(ready, Recorded):
                    return Audited(decision, ready)
                expected = estimate(ready.inputs, ready.session.seating)
                return _Priced(decision, ready.inputs, expected)
    except CannotRevisit as error:
        return Audited(decision, error=str(error))


def _announce(workspace: Workspace, observer: Observer, decisions: int, total: Estimate) -> None:
    """Gives the estimate, and stops if it is over the cap or the user declines."""
    size = f"up to {count(total.calls, 'call')} on {total.evidence_tokens:,} tokens of evidence"
    cost = f"Cost: {total.price}.{total.about_lookups}"
    observer.emit(Remark(f"Estimate for {count(decisions, 'decision')}: {size}. {cost}"))
    if (cap := workspace.settings.max_cost) is not None:
        enforce_cap(total, cap, "--limit")
    if observer.attended and not observer.confirm("Go ahead?"):
        raise CouncilError("The audit was declined, and nothing was sent.", "--limit shortens it.")


async def _revisit_each(
    workspace: Workspace, wanted: RevisitRequest, observer: Observer, chosen: list[_Priced]
) -> list[Audited]:
    # What the estimates leave of the cap is shared equally, for lookups.
    cap = workspace.settings.max_cost or 0
    share = (cap - sum(each.estimate.cost_usd for each in chosen)) / len(chosen)
    results: list[Audited] = []
    for decision, inputs, expected in chosen:
        observer.emit(Transfer(REVISITING, len(results), len(chosen)))
        observer.emit(Remark(f"Revisiting: {clip(decision.title, 80)}"))
        reserved = cap - expected.cost_usd - share
        # Evidence that shows a decision revisited since the estimate is collected again.
        revisited = {each.decision.path for each in results if each.recorded}
        current = None if any(item.path in revisited for item in inputs.pack.items) else inputs
        try:
            with _request_for(workspace, wanted, decision) as request:
                recorded = await revisit(workspace, request, observer, reserved, current)
        except NoVerdict as error:
            results.append(Audited(decision, error=str(error)))
            if len(results) > 1 and not results[-2].recorded:  # the second failure in a row
                return results
        else:
            results.append(Audited(decision, recorded))
    observer.emit(Transfer(REVISITING, len(chosen), len(chosen)))
    return results


@contextmanager
def _request_for(
    workspace: Workspace, wanted: RevisitRequest, decision: Decision
) -> Iterator[RevisitRequest]:
    """Afterwards, a deleted record that was restored goes again, unless it gained an entry."""
    folder = workspace.repo.root / decision.path
    was_deleted = not decision.adr and not folder.exists()
    try:
        yield replace(wanted, reference=decision.id, panel=replace(wanted.panel, commit=False))
    finally:
        if was_deleted and len([*folder.rglob("meta.json")]) == len(decision.entries):
            shutil.rmtree(folder)


def _commit(workspace: Workspace, written: list[Recorded]) -> Committed:
    """Takes each decision's whole folder, since a revisit also updates or restores the rest."""
    folders = [each.entry.path.rpartition("/")[0] for each in written]
    decisions = "\n".join(each.entry.meta.decision for each in written)
    message = f"docs(council): record {count(len(written), 'revisit')}\n\n{decisions}"
    return commit_paths(workspace.repo, folders, message)


def _left_uncommitted(workspace: Workspace, began: datetime) -> list[Audited]:
    found = []
    for decision in read_log(workspace).decisions:
        last = decision.latest
        if not (last and last.kind == "revisit" and last.time >= began):
            continue
        entries = {each.meta.id: each for each in load_timeline(workspace, decision)[0]}
        if (entry := entries.get(last.id)) and not is_committed(workspace.repo, entry.path):
            recorded = Recorded(entry, entries.get(entry.meta.earlier or ""))
            found.append((last.time, Audited(decision, recorded)))
    return [each for _, each in sorted(found, key=lambda pair: pair[0])]
