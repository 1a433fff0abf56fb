"""Ties each decision to its code."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache, cached_property
from typing import Literal, NamedTuple

from council.adrs.mentions import MentionResolver
from council.history import History, PastCommit
from council.model.state import Decision
from council.relevance.citations import CITING_WORDS, citation_keys, citations_in
from council.relevance.index import ReadingIndex
from council.relevance.mentions import Mention
from council.relevance.records import RecordReading, read_records, readings_of
from council.repo.objects import blob_reader
from council.repo.source_tree import SourceTree
from council.source.kinds import folder_of, is_changelog_or_generated, is_source, role

TieKind = Literal["scope", "path", "identifier", "comment", "commit", "origin", "record"]

_LARGEST_COMMIT = 100  # files; one that touches more says little about any of them
_MODULE = re.compile(r"[a-z_]\w*(?:\.[a-z_]\w*)+")


class Tie(NamedTuple):
    """One reason to connect a decision with some files.

    `scope` is a path that the decision was recorded for; `path` and `identifier` are named in its
    text; `comment` and `commit` cite it; `origin` is the commit that added it; `record` is its
    own file.
    """

    kind: TieKind
    name: str  # the path, the identifier or the commit's hash; empty for a comment
    files: Sequence[str]  # under their present names
    mention: Mention | None = None  # where the record names it


class DecisionCode(ExitStack):
    """Holds decisions against one tree and the history behind it. Close it after use.

    ADRs are read from the commit `at`, or else from the work tree.
    """

    def __init__(
        self, tree: SourceTree, history: History, decisions: Sequence[Decision], at: str | None
    ) -> None:
        super().__init__()
        self.history, self.files = history, tree.files
        self.records = read_records(tree.repo, decisions, at)
        self._tree = tree
        self._record_paths = {each.path for each in decisions}
        self._read_blob = self.enter_context(blob_reader(tree.repo))
        self._meant = cache(self._find_meant)
        self._files_now = cache(self._find_files_now)
        self._holding = cache(self._find_holders)

    @cached_property
    def readings(self) -> dict[str, RecordReading]:
        readings = readings_of(self._tree.repo, [*self.records.values()])
        return dict(zip(self.records, readings, strict=True))

    def ties(
        self,
        decision: Decision,
        among: Collection[str] | None = None,
        citing: Mapping[str, list[str]] | None = None,
    ) -> list[Tie]:
        """Lists the decision's ties. Given `among`, other identifiers are not looked up.

        Given `citing`, from `citing_files`, citations in other files are not looked for. A name is
        kept even if no file has it now, since a change may bring it in.
        """
        scope = self.records[decision.id].scope
        ties = [Tie("scope", each, self._files_now(each)) for each in scope]
        for mention in self.mentions(decision):
            if not mention.is_path:
                if among is None or mention.name in among:
                    files = self._holding(mention.name)
                    ties.append(Tie("identifier", mention.name, files, mention))
            elif meant := self.paths_meant(decision, mention):
                name = meant[0] if len(meant) == 1 else mention.name
                ties.append(Tie("path", name, self.files_named(decision, mention), mention))
        citing = self._citing_anywhere if citing is None else citing
        if decision.id in citing:
            ties.append(Tie("comment", "", citing[decision.id]))
        commits: dict[PastCommit, TieKind] = dict.fromkeys(self.citing_commits(decision), "commit")
        if origin := self.origin(decision):
            commits[origin] = "origin"
        changed = (Tie(kind, each.sha, self._files_of(each)) for each, kind in commits.items())
        return [*ties, *(each for each in changed if each.files)]

    def mentions(self, decision: Decision) -> list[Mention]:
        """What the record names, the firmest first. A path written in two ways counts once."""
        found: dict[object, Mention] = {}
        for each in self.readings[decision.id].mentions:
            meant = self.paths_meant(decision, each) if each.is_path else []
            found.setdefault(tuple(meant) or each.name, each)
        return list(found.values())

    def paths_meant(self, decision: Decision, mention: Mention) -> list[str]:
        """The files or folders, present or past, that a mention fits, other records aside."""
        return self._meant(folder_of(decision.path), mention.name)

    def files_named(self, decision: Decision, mention: Mention) -> list[str]:
        """Today's files that have the identifier, or that the path has become."""
        if not mention.is_path:
            return self._holding(mention.name)
        return [x for path in self.paths_meant(decision, mention) for x in self._files_now(path)]

    def is_declared(self, identifier: str) -> bool:
        """Whether this repository's source declares the name, and does not merely use it."""
        return any(map(is_source, self._index.files_with(identifier, declared=True)))

    def origin(self, decision: Decision) -> PastCommit | None:
        """The commit that added an ADR."""
        touches = self.history.lineage(decision.path)[::-1] if decision.adr else []
        if decision.adr and decision.adr.anchor:  # its file grew a record at a time
            heading = self.records[decision.id].text.lstrip().partition("\n")[0].encode()
            first = bisect_left(touches, True, key=lambda x: heading in self._version(x.after))
            touches = touches[first:]
        return touches[0].commit if touches else None

    def citing_commits(self, decision: Decision) -> list[PastCommit]:
        return self._citing_commits.get(decision.id, [])

    def cited_in(self, text: str) -> set[str]:
        """The ids of the decisions that a text cites."""
        return self._cited_by(citations_in(text.encode(errors="replace")))

    def citing_files(self, among: Iterable[str]) -> dict[str, list[str]]:
        """By decision, those of these files that cite it. No other file is read."""
        with closing(ReadingIndex(self._tree, among)) as index:
            return self._citing_in(index)

    def _citing_in(self, index: ReadingIndex) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, citations in sorted(index.summaries.items()):
            if path not in self._record_paths and not is_changelog_or_generated(path):
                for key in self._cited_by(citations.split()):
                    found[key].append(path)
        return found

    def _version(self, blob: str) -> bytes:
        return (self._read_blob(blob) if blob else None) or b""

    def _find_holders(self, identifier: str) -> list[str]:
        """A document that still speaks of a name does not keep it alive."""
        return list(filter(is_code, self._index.files_with(identifier)))

    def _find_meant(self, home: str, mention: str) -> list[str]:
        """`home` is the record's folder. The folders that hold a record are not its subject."""
        spellings = [mention]
        if _MODULE.fullmatch(mention):
            folder = mention.replace(".", "/")
            spellings += [f"{folder}.py", folder]
        found = next(filter(None, (self._fitting(home, each) for each in spellings)), [])
        found = [path for path in found if path not in self._record_paths]
        return [path for path in found if not f"{home}/".startswith(f"{path}/")]

    def _fitting(self, home: str, mention: str) -> list[str]:
        """A bare file name means every file so named, unless the root has one."""
        ending = posixpath.normpath(mention).lstrip("/")
        nearest = "/" in ending or "." not in ending or ending in self.files
        return self._resolver.fitting(home, mention, nearest)

    def _find_files_now(self, pattern: str) -> list[str]:
        """Today's files for a file, folder or glob, followed through renames."""
        if files := self._tree.paths.matching(pattern):
            return files
        renamed = {self.history.renames.get(x, "") for x in self.history.paths_matching(pattern)}
        return sorted(self.files.keys() & renamed)

    @cached_property
    def _resolver(self) -> MentionResolver:
        return MentionResolver({*self.files, *self.history.every_path})

    @cached_property
    def _index(self) -> ReadingIndex:
        return self.enter_context(closing(ReadingIndex(self._tree, self.files)))

    @cached_property
    def _citing_anywhere(self) -> dict[str, list[str]]:
        return self._citing_in(self._index)

    @cached_property
    def _citing_commits(self) -> dict[str, list[PastCommit]]:
        found = defaultdict(list)
        for commit, body in self.history.containing(CITING_WORDS):
            for key in self.cited_in(f"{commit.subject}\n{body}"):
                found[key].append(commit)
        return found

    @cached_property
    def _by_citation(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for key, record in self.records.items():
            for citation in citation_keys(record.decision):
                found[citation].append(key)
        return found

    def _cited_by(self, citations: Collection[str]) -> set[str]:
        return {key for each in citations for key in self._by_citation.get(each, ())}

    def _files_of(self, commit: PastCommit) -> list[str]:
        """Source files only, as a dependency's release notes may cite that project's own ADRs."""
        if commit.joined_paths.count("\0") >= _LARGEST_COMMIT:
            return []
        renames = self.history.renames
        now = (path if path in self.files else renames.get(path, path) for path in commit.paths)
        return [path for path in now if path in self.files and is_source(path)]


def is_code(path: str) -> bool:
    """Whether a file is source, a test or configuration."""
    return role(path) not in ("docs", "changelog", "asset")
