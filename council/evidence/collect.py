"""Builds the evidence pack."""

from collections import Counter

from council.evidence.collectors import support
from council.evidence.collectors.added import added_items
from council.evidence.collectors.changes import top_folder
from council.evidence.collectors.command import command_output
from council.evidence.collectors.past import unknown_history
from council.evidence.context import Case
from council.evidence.facts import facts_of, reverts_of
from council.evidence.packing import layout
from council.evidence.packing.triage import could_belong_to_change, triage
from council.evidence.related.corpus import Corpus
from council.evidence.request import Inquiry
from council.model.errors import CouncilError
from council.model.evidence import Anchor, Evidence, Fact, Omission, Pack
from council.model.text import count
from council.repo.diff import FileChange, read_changes
from council.repo.patch import Patch
from council.repo.repository import Repository

_FACT_TITLES = {
    "tried-before": "tried before",
    "perhaps-forgotten": "perhaps forgotten",
    "secret": "a secret in the diff",
    "decision": "a standing decision",
    "tripwire": "a tripped assumption",
}
_FACTS_SHOWN = 12
_LISTED_ALIKE = 20


def changes_of(repo: Repository, inquiry: Inquiry) -> list[FileChange]:
    subject = inquiry.subject
    if not inquiry.with_diff:
        return []
    return read_changes(repo, subject.base, subject.tree, inquiry.records)


def collect(repo: Repository, inquiry: Inquiry, changes: list[FileChange] | None = None) -> Pack:
    """A caller that has read `changes_of` the inquiry passes them, to save reading them again."""
    changes = changes_of(repo, inquiry) if changes is None else changes
    if inquiry.question is None and not changes:
        remedy = "Name another base with --base, `git add` new files, or ask a question."
        raise CouncilError(f"There is no change {inquiry.subject.label}.", remedy)
    with Case(repo, inquiry, changes) as case:
        return _pack(case)


def unread_paths(repo: Repository, inquiry: Inquiry, changes: list[FileChange]) -> list[str]:
    """The files of a change that no seat can be shown, found without collecting any evidence."""
    with Case(repo, inquiry, changes) as case:
        omitted = [*triage(case).omitted, *_untracked(case, [])]
    return sorted(each.what for each in omitted if each.unread)


def named_files(repo: Repository, inquiry: Inquiry) -> list[Evidence]:
    """The files that the user added with `--file`."""
    with Case(repo, inquiry, []) as case:
        return [item for item in added_items(case) if item.kind == "file"]


def index_code(repo: Repository, inquiry: Inquiry) -> None:
    """Does the slow part of a first `collect` that needs no history."""
    with Case(repo, inquiry, []) as case:
        Corpus(case)


def _pack(case: Case) -> Pack:
    inquiry, question = case.inquiry, case.inquiry.question
    sorted_out = triage(case)
    diff = layout.Diff(case, sorted_out)
    if question is None:
        diff.refuse_if_too_large()
    named = [*inquiry.given, *added_items(case)]
    reverts = reverts_of(case)
    facts = [*_given_facts(case), *facts_of(case, reverts)]
    if not inquiry.with_support:
        found = support.Support()
    elif question is None:
        found = support.for_change(case, reverts)
    else:
        found = support.for_question(case, question, reverts)
    retrieved, failed = command_output(case)
    stated, unstated = _fact_items(case, facts)
    added = list(map(case.redacted, [*stated, *named, *retrieved]))
    arrange = layout.for_change if question is None else layout.for_question
    laid_out = arrange(case, diff, added, list(map(case.redacted, found.items)))
    omitted = [*sorted_out.omitted, *laid_out.omitted, *unstated, *failed, *found.omitted]
    return Pack(
        items=[x.model_copy(update={"id": f"E{n}"}) for n, x in enumerate(laid_out.items, 1)],
        anchor=case.screen(_anchor(case)),
        omitted=_tidy(case, [*omitted, *unknown_history(case), *_untracked(case, laid_out.items)]),
        facts=facts,
        related=case.screen(found.related),
    )


def _given_facts(case: Case) -> list[Fact]:
    """A fact about an ADR quotes its title, so it goes only where the ADR may."""
    named = {fact.decision for fact in case.inquiry.facts}
    adrs = [each for each in case.inquiry.decisions if each.adr and each.id in named]
    private = {each.id for each in adrs if not case.may_send(each)}
    return case.screen([fact for fact in case.inquiry.facts if fact.decision not in private])


def _fact_items(case: Case, facts: list[Fact]) -> tuple[list[Evidence], list[Omission]]:
    shown = [fact for fact in facts if not (fact.path and case.ignored(fact.path))]
    shown.sort(key=lambda fact: fact.kind == "secret")  # the diff shows these too, as masks
    items = [
        Evidence(
            kind="fact",
            title=f"Fact from git: {_FACT_TITLES[fact.kind]}",
            why="found without a model",
            commit=fact.commit,
            text=fact.text,
        )
        for fact in shown[:_FACTS_SHOWN]
    ]
    more = len(shown) - len(items)
    what = f"{count(more, 'more fact')} from git"
    return items, [Omission(what=what, reason="left out to keep the evidence short")] * (more > 0)


def _anchor(case: Case) -> Anchor:
    subject = case.inquiry.subject
    return Anchor(
        base=subject.base,
        head=subject.head,
        tree=subject.tree,
        branch=subject.branch,
        patch=Patch(case.repo, subject.base, case.changes).fingerprint if case.changes else None,
        files=[change.anchored for change in case.changes],
    )


def _untracked(case: Case, sent: list[Evidence]) -> list[Omission]:
    inquiry = case.inquiry
    if inquiry.question is not None or not inquiry.subject.in_worktree:
        return []
    read = {item.path for item in sent if item.kind == "file" and not item.cut}
    return [
        Omission(what=path, reason="untracked", unread="untracked")
        for path in sorted(case.untracked)
        if path not in read and could_belong_to_change(case, path)
    ]


def _tidy(case: Case, omitted: list[Omission]) -> list[Omission]:
    """Redacted, with the unread first and a folder of alike ones counted rather than listed."""
    if case.inquiry.question is not None:  # the vote is on the question, not on the diff
        omitted = [each.model_copy(update={"unread": None}) for each in omitted]
    groups = Counter((top_folder(x.what), x.reason, x.unread) for x in omitted)
    many = {group: size for group, size in groups.items() if size > _LISTED_ALIKE}
    kept = [x for x in omitted if (top_folder(x.what), x.reason, x.unread) not in many]
    kept += [
        Omission(what=f"{count(size, 'file')} in {folder}", reason=reason, unread=unread)
        for (folder, reason, unread), size in many.items()
    ]
    return case.screen(sorted(kept, key=lambda each: not each.unread))
