"""`council list`: filters and searches the decisions."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import get_args

from council.adrs.find import matching_adrs
from council.app.due import check_for_alerts
from council.app.log.removed import read_log_with_removed
from council.app.workspace import Workspace
from council.model.adr import Status, cited_number
from council.model.entry import UnreadableEntry
from council.model.errors import CouncilError
from council.model.globs import PathSet, matches
from council.model.state import Decision
from council.repo.source_tree import SourceTree


@dataclass(frozen=True)
class DecisionList:
    decisions: list[Decision]
    damage: list[UnreadableEntry]
    total: int  # how many match, on this page or not
    warnings: list[str]


def list_decisions(
    workspace: Workspace,
    query: str = "",
    statuses: Sequence[str] = (),
    path: str | None = None,
    since: date | None = None,
    until: date | None = None,
    page: slice = slice(None),
) -> DecisionList:
    if unknown := set(statuses) - set(get_args(Status)):
        raise CouncilError(
            f"`{min(unknown)}` is not a status.", f"Use: {', '.join(get_args(Status))}."
        )
    log = read_log_with_removed(workspace)
    found = [each for each in log.decisions if not statuses or each.status in statuses]
    if since or until:
        found = [
            d for d in found if d.date and (since or date.min) <= d.date <= (until or date.max)
        ]
    if path is not None:
        found = _about_path(workspace, found, workspace.relative(path))
    if query.strip():
        adrs = [each.adr for each in found if each.adr and not each.adr.withheld]
        numbered = {adr.id for adr in adrs if adr.label and adr.number == cited_number(query)}
        cites = numbered and not query.strip().isdecimal()
        hits = (
            set()
            if cites
            else log.index.matching(query) | matching_adrs(workspace.repo, adrs, query)
        )
        found = [each for each in found if each.id in numbered or each.id in hits]
    shown = found[page]
    return DecisionList(shown, log.damage, len(found), check_for_alerts(workspace, shown))


def _about_path(workspace: Workspace, decisions: list[Decision], wanted: str) -> list[Decision]:
    """The decisions on a file, a folder or a glob. A name not found at the root may be anywhere."""
    files = SourceTree(
        workspace.repo, workspace.repo.tree_of(workspace.repo.head()), workspace.settings.records
    ).paths
    if not files.matching(wanted) and files.matching(f"*/{wanted}"):
        wanted = f"*/{wanted}"
    inside = PathSet(files.matching(wanted))
    return [
        decision
        for decision in decisions
        if decision.governs(wanted)
        or any(matches(wanted, each) or inside.matching(each) for each in decision.paths)
    ]
