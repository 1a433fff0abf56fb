"""Hides secrets that only another file, or a part of the file that is not shown, gives away."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter

from council.model.evidence import Anchor
from council.privacy.redaction import Redactor
from council.privacy.secrets.find import file_values
from council.privacy.secrets.key_files import manifest_secrets
from council.privacy.secrets.paths import content_of, holds_credentials
from council.privacy.secrets.spans import Span, rows_of, without_gutter
from council.repo.objects import MissingBlob, ReadBlob, TreeFile, blob_sizes, find_files, read_blobs
from council.repo.repository import Repository, decode, may_skip, skipping_default_records
from council.repo.tree_lookup import TreeLookup

_LARGEST_FILE = 2_000_000
_SHARE_OF_A_COPY = 0.4  # git calls a file renamed from a half
_WORD = re.compile(r"""[^\s"'=,]{8,}""")


@dataclass
class _Values:
    """A file's secret values, to be recognised in any excerpt or copy of it."""

    lines: dict[str, set[tuple[int, int]]] = field(default_factory=dict)  # and places in each
    words: set[str] = field(default_factory=set)

    def learn(self, text: str, spans: Iterable[Span]) -> None:
        lines = list(_unindented(text))
        for start, end, _ in spans:
            offset, line = lines[bisect(lines, start, key=itemgetter(0)) - 1]
            self.lines.setdefault(line, set()).add((start - offset, end - offset))
            self.words |= {word for word in _WORD.findall(text, start, end) if not word.isalpha()}

    def found_in(self, text: str) -> Iterator[Span]:
        for offset, line in _unindented(without_gutter(text)):
            yield from ((offset + a, offset + b, "") for a, b in self.lines.get(line, ()))
        yield from ((*word.span(), "") for word in _WORD.finditer(text) if word[0] in self.words)


class ChangeRedactor(Redactor):
    """A redactor that also knows which files a change renames or copies out of a credentials
    file, and the whole of each Secret manifest that it edits."""

    def __init__(
        self, redact: Redactor, repo: Repository, base: str | None, tree: str, records: str
    ) -> None:
        self._records = records
        self._redact, self._repo, self._base, self._tree = redact, repo, base, tree

    def spans(self, text: str, path: str | None) -> Iterator[Span]:
        yield from self._redact.spans(text, path)
        if path and path in self._values_by_path:
            yield from self._values_by_path[path].found_in(text)

    @cached_property
    def _values_by_path(self) -> dict[str, _Values]:
        repo, base = self._repo, self._base or self._repo.empty_tree
        if not (changed := find_files(repo, self._tree, unlike=base)):
            return {}
        before = find_files(repo, base, *skipping_default_records(self._records))
        found: dict[str, _Values] = defaultdict(_Values)
        manifests = [path for path in changed if path.endswith((".yaml", ".yml"))]
        versions = [side[path] for path in manifests for side in (before, changed) if path in side]
        for path, text in self._texts(versions):
            if "Secret" in text:
                found[path].learn(text, manifest_secrets(text))
        stores = self._texts(before[path] for path in before if holds_credentials(path))
        originals = [_Original(path, text) for path, text in stores]
        for path, text in self._texts(changed.values() if originals else ()):
            lines = _lines(text)
            for each in originals:
                if each.was_copied_to(path, lines):
                    found[path].learn(each.text, each.secrets)
        return found

    def _texts(self, files: Iterable[TreeFile]) -> Iterator[tuple[str, str]]:
        paths = defaultdict(list)
        for file in files:
            if file.regular:
                paths[file.blob].append(file.path)
        sizes = blob_sizes(self._repo, paths)
        small = [blob for blob, size in sizes.items() if size <= _LARGEST_FILE]
        for blob, content in read_blobs(self._repo, small):
            yield from ((path, decode(content)) for path in paths[blob])


def _unindented(text: str) -> Iterator[tuple[int, str]]:
    for start, row in rows_of(text):
        line = row.lstrip()
        yield start + len(row) - len(line), line


def _lines(text: str) -> set[str]:
    return set(map(str.strip, text.split("\n")))


class _Original:
    """A credentials file, as it was before the change."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self._lines = path, text, _lines(text)
        self._size = sum(map(len, self._lines))

    @cached_property
    def secrets(self) -> list[Span]:
        return list(file_values(self.text, content_of(self.path)))

    def was_copied_to(self, path: str, lines: set[str]) -> bool:
        """Whether another file is named after this one, or shares much of it."""
        shared = sum(map(len, lines & self._lines))
        return path.startswith(self.path) or shared > self._size * _SHARE_OF_A_COPY


class CredentialFiles:
    """Finds the credentials files of many recorded changes, without starting git for each."""

    def __init__(self, repo: Repository, read: ReadBlob, records: str) -> None:
        self._read = read
        skipped = records if may_skip(records) else ""
        self._files_at = TreeLookup(repo, read).search(holds_credentials, but=skipped)

    def copied_secrets(self, text: str, path: str, anchors: Sequence[Anchor]) -> Iterable[Span]:
        """Finds what a whole file has from the credentials files of these changes."""
        changed = [file for anchor in anchors for file in anchor.files]
        files = {(file.old_path or file.path, file.before) for file in changed}
        commits = {commit for anchor in anchors for commit in (anchor.base, anchor.head) if commit}
        for commit in ("HEAD", *commits):
            with suppress(MissingBlob):  # a squash erases commits, and a shallow clone lacks them
                files.update(self._files_at(commit).items())
        values, lines = _Values(), _lines(text)
        for name, blob in files:
            content = self._read(blob) if blob and holds_credentials(name) else None
            if content and len(content) <= _LARGEST_FILE:
                original = _Original(name, decode(content))
                if original.was_copied_to(path, lines):
                    values.learn(original.text, original.secrets)
        return values.found_in(text) if values.lines else ()
