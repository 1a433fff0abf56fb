"""The evidence that only a revisit has, and the files that it must keep from the seats."""

from dataclasses import replace

from council.app.deliberate.recorded_evidence import recorded_request
from council.app.evidence_request import visibility_for
from council.app.log.read import read_adr_text
from council.app.panel.session import PanelSession
from council.app.workspace import Workspace
from council.evidence.revisit import commits_since, diff_between, diff_items_within
from council.model.entry import Entry
from council.model.errors import CouncilError
from council.model.evidence import Evidence, Omission
from council.model.state import Decision
from council.privacy.ignore import IGNORE_FILE, ignore_rules
from council.privacy.redaction import Redactor
from council.repo.diff import FileChange, read_changes
from council.repo.rebuild import existing
from council.staleness.checker import StalenessChecker

_MOST_TOKENS = 12_000  # for each of the two diffs
_KEPT_CHARS = 2_000


def revisit_evidence(
    session: PanelSession, checker: StalenessChecker, decision: Decision, verdicts: list[Entry]
) -> tuple[list[Evidence], list[Omission]]:
    workspace, request, hidden = session.workspace, session.evidence_request, session.ignored
    if request.question is None:
        return [], []
    repo, subject, visibility = workspace.repo, request.subject, request.visibility
    if decision.adr and ignore_rules(repo, subject, replace(visibility, hidden=()))(decision.path):
        cause = f"{decision.path} is kept from the seats by {IGNORE_FILE}."
        raise CouncilError(cause, "Remove the rule and commit, or ask with `council decide`.")
    tokens = min(_MOST_TOKENS, session.budget.window // 4)
    items = _decided(workspace, decision, verdicts[0])
    omitted: list[Omission] = []
    decided: list[FileChange] = []
    change_id = decision.change and decision.change.id
    if change := next((each for each in verdicts if each.meta.id == change_id), None):
        then, omitted = recorded_request(workspace, change)
        decided = read_changes(repo, then.subject.base, then.subject.tree, visibility.records)
        label = "the change as it was"
        items, left_out = diff_items_within(decided, "earlier-diff", label, hidden, tokens)
        items = _redacted(items, then.visibility.redact)
        omitted += left_out
    if not decision.paths:
        return items, omitted
    span = checker.past.of(decision)
    renames = span.past.history.renames
    listed, *_ = commits_since(span, lambda path: hidden(path) or hidden(renames.get(path, path)))
    items.append(listed.model_copy(update={"excerpt": workspace.redact(listed.text)[:_KEPT_CHARS]}))
    if span.landing and existing(repo, [span.landing]):
        touches = [touch for each in span.touches.values() for touch in each]
        names = {name for touch in touches for name in (touch.path, touch.other) if name}
        changes = diff_between(repo, span.landing, subject.tree, sorted(names))
        later, left_out = diff_items_within(
            changes, "later-diff", "changed since", hidden, tokens, decided
        )
        since = visibility_for(workspace, replace(subject, base=span.landing))
        items += _redacted(later, since.redact)
        omitted += [each.model_copy(update={"unread": None}) for each in left_out]
    return items, omitted


def _redacted(diffs: list[Evidence], redact: Redactor) -> list[Evidence]:
    return [each.model_copy(update={"text": redact(each.text, each.path)}) for each in diffs]


def _decided(workspace: Workspace, decision: Decision, first: Entry) -> list[Evidence]:
    """The text of a decision made without a panel, which has no question or diff to show."""
    if first.meta.kind != "record":
        return []
    text = read_adr_text(workspace, decision.adr) if decision.adr else first.verdict.recommendation
    why = "the decision under review"
    item = Evidence(
        kind="decided", title=decision.title, why=why, text=text, excerpt=text[:_KEPT_CHARS]
    )
    return [item] if text else []
