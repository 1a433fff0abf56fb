"""`council list`, `show`, `diff` and `stats`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from typing import Any, get_args

from council.adrs.find import matching_adrs
from council.app.due import check_for_alerts
from council.app.log.read import UnknownDecision, load_timeline, read_adr_text, read_log, replayed
from council.app.log.removed import find_removed, read_log_with_removed
from council.app.log.stats import score_seats
from council.app.workspace import Workspace
from council.model.adr import Status, cited_number
from council.model.comparison import Comparison, compare
from council.model.entry import Entry, UnreadableEntry
from council.model.errors import CouncilError
from council.model.globs import PathSet, matches
from council.model.scoreboard import SeatScore
from council.model.state import Decision
from council.repo.source_tree import SourceTree


@dataclass(frozen=True)
class DecisionList:
    decisions: list[Decision]
    damage: list[UnreadableEntry]
    total: int  # how many match, on this page or not
    warnings: list[str]


@dataclass(frozen=True)
class Timeline:
    decision: Decision
    entries: list[Entry]
    damage: list[UnreadableEntry]
    adr_text: str = ""
    warnings: list[str] = field(default_factory=list)

    @property
    def verdicts(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.synthesis]

    def earlier(self, entry: Entry) -> Entry | None:
        """Finds the verdict that an entry is measured against."""
        return entry.earlier_among(self.entries)

    def as_json(self) -> dict[str, Any]:
        def dumped(entry: Entry) -> dict[str, Any]:
            return entry.meta.model_dump(mode="json") | {
                "path": entry.path,
                "synthesis": entry.synthesis and entry.synthesis.model_dump(mode="json"),
                "opinions": [each.model_dump(mode="json") for each in entry.opinions],
                "reviews": [each.model_dump(mode="json") for each in entry.reviews],
            }

        return self.decision.as_json() | {
            "why_status": self.decision.why_status,
            "text": self.adr_text or None,
            "entries": [dumped(entry) for entry in self.entries],
            "damaged": [asdict(each) for each in self.damage],
        }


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


def show(workspace: Workspace, reference: str) -> Timeline:
    timeline = _timeline(workspace, reference)
    return replace(timeline, warnings=check_for_alerts(workspace, [timeline.decision]))


def _timeline(workspace: Workspace, reference: str) -> Timeline:
    log = read_log(workspace, with_merges=False)
    try:
        decision = replayed(workspace, log, log.find(reference))
    except UnknownDecision as unknown:
        gone = find_removed(workspace, log, reference, unknown)
        why = f"{gone.commit.sha[:10]} deleted its record, which is shown from history"
        decision = replace(gone.decision, why_status=why)
        workspace = workspace.at(gone.last_seen)
    entries, damage = load_timeline(workspace, decision)
    damage += [each for each in log.damage if each.path.startswith(decision.path)]
    text = read_adr_text(workspace, decision.adr) if decision.adr else ""
    return Timeline(decision, entries, damage, text)


def diff(
    workspace: Workspace, reference: str, then: str | None = None, now: str | None = None
) -> Comparison:
    """Compares two verdicts, by default the last two. Each is a number from 1 or part of an id."""
    timeline = _timeline(workspace, reference)
    verdicts = timeline.verdicts
    if len(verdicts) < 2:
        remedy = f"Run `council revisit {timeline.decision.id}` for a second."
        raise CouncilError("This decision has only one verdict.", remedy)
    after = _pick(verdicts, now) if now else verdicts[-1]
    previous = timeline.earlier(after) or verdicts[max(0, verdicts.index(after) - 1)]
    return compare(_pick(verdicts, then) if then else previous, after, timeline.entries)


def stats(workspace: Workspace) -> tuple[list[SeatScore], list[UnreadableEntry]]:
    log = read_log(workspace)
    return score_seats(workspace, log), log.damage


def _pick(verdicts: list[Entry], name: str) -> Entry:
    numbered = {str(number): entry for number, entry in enumerate(verdicts, 1)}
    found = [numbered[name]] if name in numbered else [e for e in verdicts if name in e.meta.id]
    if len(found) != 1:
        listed = "".join(f"\n  {number}  {entry.meta.id}" for number, entry in numbered.items())
        raise CouncilError(f"`{name}` does not name one verdict. This decision has:", listed)
    return found[0]
