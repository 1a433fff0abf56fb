"""Reads the files and the history that evidence may come from."""

from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, closing
from functools import cache, cached_property

from council.evidence import nearby
from council.evidence.corpus import Corpus
from council.evidence.parsed_change import ParsedChange
from council.evidence.request import Additions, Budget, EvidenceRequest
from council.history import History
from council.model.state import Decision
from council.privacy.ignore import ignore_rules
from council.privacy.screen import Screen
from council.privacy.secrets.paths import is_key_store
from council.repo.diff import FileChange
from council.repo.objects import TreeFile, blob_reader
from council.repo.repository import Repository, decode
from council.repo.source_tree import SourceTree
from council.repo.subject import untracked_paths
from council.source.grammars import grammar_of
from council.source.kinds import generated_kind, role
from council.source.navigator import Navigator
from council.source.syntax import parse

_FILES_PARSED = 40
_CHARACTERS_PARSED = 1_000_000


class EvidenceContext(ExitStack):
    """The repository as one request may see it. Each part is read when first needed."""

    def __init__(
        self,
        repo: Repository,
        request: EvidenceRequest,
        changes: list[FileChange],
        budget: Budget = Budget(),
        additions: Additions = Additions(),
        with_history: bool = True,
    ) -> None:
        super().__init__()
        self.repo, self.request, self.changes = repo, request, changes
        self.budget, self.additions = budget, additions
        self.subject, self.question = request.subject, request.question
        self.redact, self.records = request.visibility.redact, request.visibility.records
        self._with_history = with_history
        self._tree = SourceTree(repo, self.subject.tree, self.records)
        self.read_blob = self.enter_context(blob_reader(repo))
        self.text = cache(self._read_text)

    @cached_property
    def history(self) -> History:
        """The commits before the subject. Those of a change itself are left out."""
        subject = self.subject
        tip = subject.base if self.changes or not subject.head else subject.head
        tip = tip if self._with_history else None
        return self.enter_context(History(self.repo, tip, self.records))

    @property
    def files(self) -> Mapping[str, TreeFile]:
        """The subject's files, without the decision records."""
        return self._tree.files

    @cached_property
    def ignored(self) -> Callable[[str], bool]:
        """Whether seats may not see a path. A file moved out of an ignored place stays ignored."""
        rules = ignore_rules(self.repo, self.subject, self.request.visibility)
        moves = [(each.old_path, each.path) for each in self.changes if each.old_path]
        moved = {path for move in moves if any(map(rules, move)) for path in move}
        return (lambda path: path in moved or rules(path)) if moved else rules

    @cached_property
    def visible_changes(self) -> list[FileChange]:
        return [change for change in self.changes if not self.ignored(change.path)]

    def text_of(self, path: str) -> str:
        return self.text(self.files[path].blob)

    def was_ignored(self, path: str) -> bool:
        """Whether a path from history is ignored, under that name or the one it has now."""
        return self.ignored(path) or self.ignored(self.history.renames.get(path, path))

    def private(self, path: str) -> bool:
        """Whether a file must never be offered unasked."""
        return self.ignored(path) or is_key_store(path)

    def may_send(self, decision: Decision) -> bool:
        """False for an ignored or untracked ADR, and for a decision on ignored files alone."""
        if decision.adr and (self.ignored(decision.path) or decision.path in self.untracked):
            return False
        return not (decision.paths and all(map(self.ignored, decision.paths)))

    @cached_property
    def untracked(self) -> frozenset[str]:
        return frozenset(untracked_paths(self.repo))

    @cached_property
    def screen(self) -> Screen:
        """Apply it before an item is measured or cut: half a secret is not recognised."""
        return Screen(self.redact, self.ignored)

    @cached_property
    def searched(self) -> Collection[str]:
        """The files whose text is searched: all of them, unless the use case asks for less."""
        checkout = self.additions.runner_checkout
        if not checkout or len(self.files) <= nearby.LARGE_TREE:
            return self.files
        changed = [each.path for each in self.visible_changes if each.path in self.files]
        text = "\n".join(self.text_of(path) for path in changed[:_FILES_PARSED] if grammar_of(path))
        paths = [each.path for each in self.visible_changes]
        near = nearby.nearest_files(self.files, paths, text[:_CHARACTERS_PARSED])
        users = nearby.possible_users(checkout, self.parsed_changes, self.records)
        return {*changed, *near, *(users & self.files.keys())}

    @cached_property
    def corpus(self) -> Corpus:
        return self.enter_context(closing(Corpus(self._tree, self.private, self.searched)))

    @cached_property
    def navigator(self) -> Navigator:
        """Finds definitions and uses in the files that seats may see."""
        return Navigator(self.text_of, lambda name: self.corpus.files_naming(name))

    @cached_property
    def parsed_changes(self) -> list[ParsedChange]:
        """The changed source files, tests last, as far as they can be parsed in a moment."""
        changes = [
            each
            for each in self.visible_changes
            if each.hunks and grammar_of(each.path) and not each.submodule
            if not (generated_kind(each.path) or self.private(each.path))
        ]
        changes.sort(key=lambda change: role(change.path) == "test")
        parsed, characters = [], 0
        for change in changes[:_FILES_PARSED]:
            new = self.navigator.file(change.path) if change.path in self.files else None
            before = change.before if change.changed("-") else None
            old = parse(change.path, self.text(before)) if before else None
            parsed.append(ParsedChange(change, new, old))
            characters += sum(len(file.text) for file in (new, old) if file)
            if characters > _CHARACTERS_PARSED:
                break
        return parsed

    def _read_text(self, blob: str) -> str:
        return decode(self.read_blob(blob) or b"").removeprefix("\ufeff")
