"""`council show` and `diff`: one decision's entries, and two of its verdicts compared."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from council.app.due import check_for_alerts
from council.app.log.read import UnknownDecision, load_timeline, read_adr_text, read_log, replayed
from council.app.log.removed import find_removed
from council.app.workspace import Workspace
from council.model.comparison import Comparison, compare
from council.model.entry import Entry, UnreadableEntry
from council.model.errors import CouncilError
from council.model.state import Decision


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


def _pick(verdicts: list[Entry], name: str) -> Entry:
    numbered = {str(number): entry for number, entry in enumerate(verdicts, 1)}
    found = [numbered[name]] if name in numbered else [e for e in verdicts if name in e.meta.id]
    if len(found) != 1:
        listed = "".join(f"\n  {number}  {entry.meta.id}" for number, entry in numbered.items())
        raise CouncilError(f"`{name}` does not name one verdict. This decision has:", listed)
    return found[0]
