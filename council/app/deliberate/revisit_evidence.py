"""The evidence that only a revisit has, and the files that it must keep from the seats."""

from dataclasses import replace

from council.app.deliberate.recorded_evidence import recorded_request
from council.app.log.read import read_adr_text
from council.app.panel.session import PanelSession
from council.app.workspace import Workspace
from council.evidence.revisit import commits_since, diff_between, diff_items_within
from council.model.entry import Entry
from council.model.errors import CouncilError
from council.model.evidence import Evidence, Omission
from council.model.state import Decision
from council.privacy.copies import ChangeRedactor
from council.privacy.ignore import IGNORE_FILE, ignore_rules
from council.privacy.redaction import Redactor
from council.repo.diff import FileChange, read_changes
from council.repo.rebuild import existing
from council.staleness.checker import StalenessChecker

_MOST_TOKENS = 12_000  # for each of the two diffs
_KEPT_CHARS = 2_000


def revisit_evidence(
    session: PanelSession,
    checker: StalenessChecker,
    decision: Decision,
    verdicts: list[Entry],
) -> tuple[list[Evidence], list[Omission]]:
    workspace, evidence_request = session.workspace, session.evidence_request
    if evidence_request.question is None:
        return [], []
    repo, subject, visibility = (
        workspace.repo,
        evidence_request.subject,
        evidence_request.visibility,
    )
    if decision.adr and ignore_rules(repo, subject, replace(visibility, hidden=()))(decision.path):
        cause = f"{decision.path} is kept from the seats by {IGNORE_FILE}."
        raise CouncilError(cause, "Remove the rule and commit, or ask with `council decide`.")
    hidden = ignore_rules(repo, subject, visibility)
    tokens = min(_MOST_TOKENS, session.budget.window // 4)
    items = _decided(workspace, decision, verdicts[0])
    omitted: list[Omission] = []
    decided: list[FileChange] = []
    if change := next(
        (e for e in verdicts if decision.change and e.meta.id == decision.change.id), None
    ):
        original, omitted = recorded_request(workspace, change)
        decided = read_changes(
            repo, original.subject.base, original.subject.tree, visibility.records
        )
        items, left_out = diff_items_within(
            decided, "earlier-diff", "the change as it was", hidden, tokens
        )
        items = _redacted(items, original.visibility.redact)
        omitted += left_out
    if decision.paths:
        span = checker.past.of(decision)
        renames = span.past.history.renames
        listed = commits_since(span, lambda path: hidden(path) or hidden(renames.get(path, path)))[
            0
        ]
        excerpt = workspace.redact(listed.text)[:_KEPT_CHARS]
        items.append(listed.model_copy(update={"excerpt": excerpt}))
        if span.landing and existing(repo, [span.landing]):
            names = sorted(
                {touch.path for touches in span.touches.values() for touch in touches}
                | {
                    touch.other
                    for touches in span.touches.values()
                    for touch in touches
                    if touch.other
                }
            )
            changes = diff_between(repo, span.landing, subject.tree, names)
            later, left_out = diff_items_within(
                changes, "later-diff", "changed since", hidden, tokens, decided
            )
            since = ChangeRedactor(
                workspace.redact, repo, span.landing, subject.tree, workspace.settings.records
            )
            items += _redacted(later, since)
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
