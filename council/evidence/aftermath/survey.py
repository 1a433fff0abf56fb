"""Gathers the signs for many decisions, redoing only those that new commits could affect."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any

from council.evidence.aftermath.past import Past
from council.evidence.aftermath.signs import ChangeFate, changed_lines, deletion, turnover
from council.evidence.tripwires import Code, well_formed, wire_reason
from council.model.due import Reason
from council.model.globs import PathSet, is_glob
from council.model.state import Decision
from council.repo import memo
from council.repo.repository import GitError, Repository

_MEMO = "aftermath"


@dataclass(frozen=True)
class Aftermath:
    paths: list[str]  # the decision's paths, with files under their present names
    reasons: list[Reason]


def survey(
    repo: Repository,
    tip: str | None,
    code: Code,
    past: Callable[[], Past],
    decisions: Sequence[Decision],
) -> dict[str, Aftermath]:
    """`past` is called only if something has to be worked out anew."""
    known = memo.recall(repo, _MEMO)
    changed = _paths_changed(repo, known.get("tip"), tip)
    kept: dict[str, Any] = {} if changed is None else known["decisions"]
    if changed:
        touched = PathSet(changed)
        kept = {key: row for key, row in kept.items() if not any(map(touched.matching, row[1]))}
    found, learnt = {}, False
    for decision in decisions:
        stamp = [decision.merged, *decision.paths, *(entry.id for entry in decision.entries)]
        if (row := kept.get(decision.id)) is None or row[0] != stamp:
            aftermath = _work_out(past(), code, decision)
            watched = [
                decision.path,
                *decision.paths,
                *aftermath.paths,
                *(w.glob for _, w in decision.wires if w.kind == "churn"),
            ]
            row = kept[decision.id] = [
                stamp,
                watched,
                aftermath.paths,
                [*map(astuple, aftermath.reasons)],
            ]
            learnt = True
        found[decision.id] = Aftermath(row[2], [Reason(*fields) for fields in row[3]])
    if (learnt or changed) and not repo.shallow:
        memo.remember(repo, _MEMO, {"tip": tip, "decisions": kept})
    return found


def present_name(past: Past, pattern: str) -> str:
    return pattern if is_glob(pattern) else past.history.fate(pattern).path or pattern


def _work_out(past: Past, code: Code, decision: Decision) -> Aftermath:
    paths = list(
        dict.fromkeys(path for each in decision.paths for path in _present(past, code, each))
    )
    remaining = len({path for pattern in paths for path in code.paths.matching(pattern)})
    reasons: list[Reason] = []
    if change := decision.change:
        files = [file for file in change.anchor.files if file.path in change.paths]
        span = past.of(
            decision, patterns=[*change.paths, *(f.old_path for f in files if f.old_path)]
        )
        if span.since:
            fate = ChangeFate(span, files)
            undone = [*filter(None, [fate.revert()])] or [*deletion(span, remaining)]
            reasons += undone or [*fate.fixes(), *fate.rewrite()]
    elif decision.paths:
        looked = [e for e in decision.entries if e.ruling or (e.kind == "accept" and e.text)]
        span = past.of(decision, looked[-1] if looked else None)
        if span.since:
            reasons += [*deletion(span, remaining)] or turnover(span, remaining)
    return Aftermath(paths, reasons + _churn_wires(past, decision))


def _present(past: Past, code: Code, pattern: str) -> list[str]:
    """A folder that has moved is found by where its files went."""
    if code.paths.matching(pattern):
        return [pattern]
    moved = (past.history.fate(path).path for path in past.history.paths_matching(pattern))
    return [*filter(None, moved)] or [pattern]


def _churn_wires(past: Past, decision: Decision) -> list[Reason]:
    reasons = []
    for assumption, wire in decision.wires:
        if wire.kind == "churn" and well_formed(wire):
            start = None if decision.operative is decision.change else decision.operative
            span = past.of(decision, start, [wire.glob])
            if (lines := changed_lines(span)) > int(wire.value):
                last = span.since[0]
                where = f"{lines:,} so far, last by {past.named(last)}"
                reason = wire_reason(assumption, wire, where)
                reasons.append(replace(reason, commit=last.sha))
    return reasons


def _paths_changed(repo: Repository, old: str | None, new: str | None) -> list[str] | None:
    """Paths touched by commits that one tip has and the other lacks; None if that is unknown."""
    if not old or not new or repo.shallow:
        return None
    if old == new:
        return []
    options = ("-z", "-m", "--no-renames", "--name-only", "--format=")
    try:
        return list({name.strip("\n") for name in repo.names("log", *options, f"{old}...{new}")})
    except GitError:  # the old tip has been pruned
        return None
