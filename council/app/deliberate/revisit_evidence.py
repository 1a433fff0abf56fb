"""The evidence that only a revisit has, and the files that it must keep from the seats."""

from dataclasses import replace

from council.app.deliberate.recorded_evidence import recorded_request
from council.app.log.read import read_adr_text
from council.app.staleness.watch import StalenessChecker
from council.app.workspace import Workspace
from council.evidence.collectors.revisit import commits_since, diff_between, diff_exhibits
from council.evidence.ignore import IGNORE_FILE, ignore_rules
from council.evidence.request import EvidenceRequest
from council.model.entry import Entry
from council.model.errors import CouncilError
from council.model.evidence import Evidence, Omission
from council.model.state import Decision
from council.privacy.copies import ChangeRedactor
from council.privacy.redaction import Redactor
from council.repo.diff import read_changes
from council.repo.rebuild import existing
from council.repo.repository import decode, excluding

_MOST_TOKENS = 12_000  # for each of the two diffs
_KEPT_CHARS = 2_000
_PROSE = (":(glob)**/*.md", ":(glob)**/*.html")


def revisit_evidence(
    workspace: Workspace,
    checker: StalenessChecker,
    evidence_request: EvidenceRequest,
    decision: Decision,
    verdicts: list[Entry],
) -> tuple[list[Evidence], list[Omission]]:
    if evidence_request.question is None:
        return [], []
    if decision.adr and ignore_rules(workspace.repo, replace(evidence_request, hidden=()))(
        decision.path
    ):
        cause = f"{decision.path} is kept from the seats by {IGNORE_FILE}."
        raise CouncilError(cause, "Remove the rule and commit, or ask with `council decide`.")
    repo, hidden = workspace.repo, ignore_rules(workspace.repo, evidence_request)
    tokens = min(_MOST_TOKENS, evidence_request.window // 4)
    items = _decided(workspace, decision, verdicts[0])
    omitted: list[Omission] = []
    if change := next(
        (e for e in verdicts if decision.change and e.meta.id == decision.change.id), None
    ):
        original, omitted = recorded_request(workspace, change)
        changes = read_changes(
            repo, original.subject.base, original.subject.tree, evidence_request.records
        )
        items, left_out = diff_exhibits(
            changes, "earlier-diff", "the change as it was", hidden, tokens
        )
        items = _redacted(items, original.redact)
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
            changes = diff_between(repo, span.landing, evidence_request.subject.tree, names)
            later, left_out = diff_exhibits(changes, "later-diff", "changed since", hidden, tokens)
            since = ChangeRedactor(
                workspace.redact, repo, span.landing, evidence_request.subject.tree
            )
            items += _redacted(later, since)
            omitted += [each.model_copy(update={"unread": None}) for each in left_out]
    return items, omitted


def _redacted(diffs: list[Evidence], redact: Redactor) -> list[Evidence]:
    return [each.model_copy(update={"text": redact(each.text, each.path)}) for each in diffs]


def copies_of_verdict(
    workspace: Workspace, evidence_request: EvidenceRequest, decision: Decision
) -> list[str]:
    """The decision's ADR, and exported pages that name it. Records are never evidence anyway."""
    tree = evidence_request.subject.tree
    search = (
        "-z",
        "-l",
        "-F",
        "-e",
        decision.id,
        tree,
        "--",
        *_PROSE,
        excluding(evidence_request.records),
    )
    found = decode(workspace.repo.run("grep", *search, allow=(1,))).split("\0")[:-1]
    pages = [name.removeprefix(f"{tree}:") for name in found]
    return [*pages, *([decision.adr.path] if decision.adr else [])]


def _decided(workspace: Workspace, decision: Decision, first: Entry) -> list[Evidence]:
    """A decision made without a panel has no question, so its own words are the subject."""
    if first.meta.kind != "record":
        return []
    text = read_adr_text(workspace, decision.adr) if decision.adr else first.verdict.recommendation
    why = "the decision under review"
    item = Evidence(
        kind="decided", title=decision.title, why=why, text=text, excerpt=text[:_KEPT_CHARS]
    )
    return [item] if text else []
