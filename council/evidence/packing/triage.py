"""Sorts the changed files. Each is shown, or is plainly data or an asset, or counts as unread."""

import re

from council.evidence.context import EvidenceContext
from council.evidence.diff.views import readable
from council.model.data_files import is_data, is_program, is_table
from council.model.evidence import NOT_UTF8, Omission
from council.model.text import CHARS_PER_TOKEN
from council.model.text_files import is_utf8
from council.privacy.ignore import IGNORE_FILE
from council.repo.checkout import read_attributes
from council.repo.diff import FileChange
from council.repo.objects import TreeFile, blob_start
from council.repo.repository import to_os_path
from council.source.embedded import embeds_unknown_data, without_embedded_data
from council.source.kinds import (
    READING_ORDER,
    generated_kind,
    is_executable_code,
    name_of,
    role,
    suffix_of,
)

_ATTRIBUTES = ".gitattributes"
_GENERATED = re.compile(
    r"(?im)^\W{1,8}(?:@generated|.{0,60}generated\b.{0,200}do not (?:edit|modify))"
)
_HEADER_LINES = 5
_SHORT_ENOUGH_TO_READ = 400  # lines of a file that only this change calls generated
_ORDINARY_FILE = "100644"
_EXECUTABLE = "100755"
_LONGEST_DATA_SHOWN = 20_000  # characters
_BULK_TOKENS = 150_000  # for all lock, vendored and generated files together
_BULK_PARTS = 8
_LONGEST_DELETION_SHOWN = 2_000
_SCRIPTED = re.compile(r"(?i)\bscript\b|javascript:|\bon[a-z]+ *=|foreignObject")
_LEFTOVER = re.compile(
    r"""^\.council
    | (?:^|/)(?:__pycache__|\.(?:idea|vscode|vs|zed|fleet|settings|claude|cursor))/
    | (?:^|/)(?:\#[^/]*\#|nohup\.out|desktop\.ini|tags|TAGS|Session\.vim|coverage\.xml
        |\.(?:coverage|project|classpath|directory|eslintcache))$
    | (?:\.(?:sw[m-p]|orig|rej|bak|tmp|iml|sublime-\w+|code-workspace)|~)$""",
    re.VERBOSE,
)
# An editor's lock or copy of a file keeps that file's suffix.
_EDITORS_COPY = re.compile(r"(?:^|/)(?:\.[#_][^/]*$|\.(?:history|ipynb_checkpoints)/)")
_NOT_TEXT = "binary, or text that is not UTF-8"
_LFS_POINTER = "version https://git-lfs.github.com/spec/"
_ESCAPED_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")


class Triage:
    """Decides how each changed file is shown. Vendored and generated ones go last, if they fit."""

    def __init__(self, context: EvidenceContext) -> None:
        self.read: list[FileChange] = []  # the most important first
        self.summarised: list[tuple[FileChange, str]] = []  # with the reason
        self.omitted: list[Omission] = []
        self._context, self._declared = context, _declared_at_base(context)
        self._bulky: list[tuple[FileChange, str]] = []
        edits_rules = any(name_of(x.path) == IGNORE_FILE for x in context.changes)
        for change in context.changes:
            if context.ignored(change.path):
                suspect = edits_rules or not context.visible_changes
                unread = suspect or not _plainly_data(context, change)
                self._omit(change, f"kept from the seats by {IGNORE_FILE}", unread)
            else:
                self._sort(change)
        self.read.sort(key=lambda change: READING_ORDER.index(role(change.path)))
        self._sort_bulk()
        for change in self.read:
            self._note_unreadable_content(change)

    def _sort(self, change: FileChange) -> None:
        if _stops_being_data(change):
            self._omit(change, "was data, so its content may never have been read", unread=True)
        change = readable(change, self._context.read_blob)
        if not change.hunks or change.submodule:
            self._sort_without_lines(change)
        elif _points_to_lfs(change) and not is_data(change.path):
            self._summarise(change, "in Git LFS", "its content is in Git LFS", unread=True)
        elif _length(change) > _LONGEST_DATA_SHOWN and _plainly_data(self._context, change):
            self._summarise(change, "data", "data, so described in a line", unread=False)
        elif kind := self._bulk_kind(change):
            self._bulky.append((change, kind))
        elif _marks_itself(change):
            reason = "long, and marked as generated only by this change"
            self._summarise(change, "said to be generated", reason, unread=True)
        else:
            self.read.append(change)

    def _bulk_kind(self, change: FileChange) -> str | None:
        was = change.old_path or change.path
        by_name = generated_kind(change.path) if generated_kind(was) else None
        if was in self._declared or by_name:
            return self._declared.get(was, by_name)
        before = self._context.read_blob(change.before) if change.before else None
        return "generated" if before and _has_marker(before) else None

    def _sort_without_lines(self, change: FileChange) -> None:
        """Sorts a change that has no lines: a rename, a new mode, a submodule or a binary."""
        has_content = change.binary and change.after is not None
        if has_content and not _plainly_data(self._context, change):
            reason = "too large to show" if change.too_large else _NOT_TEXT
            self._summarise(change, "", reason, unread=True)
        elif has_content and change.too_large:
            self._summarise(change, "data", "data, so described in a line", unread=False)
        else:
            self.summarised.append((change, ""))

    def _sort_bulk(self) -> None:
        """Shows the generated files that fit, the shortest first, as edits by hand are short."""
        room = min(_BULK_TOKENS, _BULK_PARTS * self._context.budget.window) * CHARS_PER_TOKEN
        for change, kind in sorted(self._bulky, key=lambda each: _length(each[0])):
            if change.after is None and _length(change) > _LONGEST_DELETION_SHOWN:
                reason = f"{kind} and deleted, so described in a line"
                self._summarise(change, kind, reason, unread=False)
            elif (room := room - _length(change)) >= 0:
                self.read.append(change)
            else:
                self._summarise(change, kind, f"{kind}, and too long to show", unread=True)

    def _note_unreadable_content(self, change: FileChange) -> None:
        lines = (line for hunk in change.hunks for line in hunk.lines)
        if any(_ESCAPED_BYTE.search(line.text) for line in lines):
            blobs = filter(None, [change.before, change.after])
            if not all(is_utf8(self._context.read_blob(blob) or b"") for blob in blobs):
                self._omit(change, NOT_UTF8, unread=False)
        inert = is_data(change.path) or role(change.path) == "docs"
        if not inert and any(embeds_unknown_data(line.text) for line in change.changed("+")):
            self._omit(change, "adds a long base64 value that may be code", unread=True)

    def _summarise(self, change: FileChange, kind: str, reason: str, unread: bool) -> None:
        self.summarised.append((change, kind))
        self._omit(change, reason, unread)

    def _omit(self, change: FileChange, reason: str, unread: bool) -> None:
        omission = Omission(what=change.path, reason=reason, unread="diff" if unread else None)
        self.omitted.append(omission)


def could_belong_to_change(context: EvidenceContext, path: str) -> bool:
    """Whether an untracked file is more than data, prose, a leftover or council's own."""
    if _EDITORS_COPY.search(path):
        return False
    if path.startswith(f"{context.records}/") or _LEFTOVER.search(path):
        return is_executable_code(path)
    if is_data(path) or role(path) in ("docs", "changelog"):
        return False
    # An empty file is often where this very run's output is going.
    return is_executable_code(path) or (context.repo.root / to_os_path(path)).lstat().st_size > 0


def _plainly_data(context: EvidenceContext, change: FileChange) -> bool:
    """Whether a file is data by its name, and neither its mode nor its content disagrees."""
    if not is_data(change.path):
        return False
    if change.after is None:
        return True
    # Pictures are often executable by accident, but text that is executable can be run.
    modes = [_ORDINARY_FILE] if is_table(change.path) else [_ORDINARY_FILE, _EXECUTABLE]
    if change.new_mode not in modes:
        return False
    if suffix_of(change.path) == "svg" and not context.ignored(change.path):
        is_scripted = any(_SCRIPTED.search(line.text) for line in change.changed("+"))
        return not (change.too_large or is_scripted)
    return not is_program(blob_start(context.repo, change.after))


def _stops_being_data(change: FileChange) -> bool:
    """Whether a rename or a new mode turns a data file, which no seat read, into code."""
    if not (change.before and change.after and is_data(change.old_path or change.path)):
        return False
    made_to_run = change.old_mode == _ORDINARY_FILE != change.new_mode
    return not is_data(change.path) or (made_to_run and is_table(change.path))


def _points_to_lfs(change: FileChange) -> bool:
    """Whether the new version is only a pointer to content that Git LFS holds."""
    first = next((line for line in change.hunks[0].lines if line.mark != "-"), None)
    return first is not None and first.number == 1 and first.text.startswith(_LFS_POINTER)


def _length(change: FileChange) -> int:
    """About how many characters it takes to show."""
    lines = (line for hunk in change.hunks for line in hunk.lines)
    return sum(len(without_embedded_data(line.text)) + 8 for line in lines)


def _has_marker(content: bytes) -> bool:
    header = content[:1_000].decode(errors="replace").split("\n")[:_HEADER_LINES]
    return bool(_GENERATED.search("\n".join(header)))


def _marks_itself(change: FileChange) -> bool:
    added = change.changed("+")
    header = "\n".join(line.text for line in added[:_HEADER_LINES] if line.number <= _HEADER_LINES)
    return len(added) > _SHORT_ENOUGH_TO_READ and _has_marker(header.encode())


def _declared_at_base(context: EvidenceContext) -> dict[str, str]:
    """What the base's attributes call each changed path; empty where they say it is handwritten."""
    changed = {path for each in context.changes for path in (each.path, each.old_path)}
    rules = [x for path, x in context.files.items() if name_of(path) == _ATTRIBUTES]
    rules = [file for file in rules if file.path not in changed and file.regular]
    rules += [
        TreeFile(was, "100644", change.before)
        for change in context.changes
        if change.before and name_of(was := change.old_path or change.path) == _ATTRIBUTES
    ]
    if not any(re.search(r"linguist-|-diff|binary", context.text(file.blob)) for file in rules):
        return {}
    paths = [change.old_path or change.path for change in context.changes]
    names = ("diff", "linguist-vendored", "linguist-generated")
    declared = {}
    for path, values in read_attributes(context.repo, rules, paths, names).items():
        if values.pop("diff", None) == "unset" and not is_executable_code(path):
            declared[path] = "marked as binary"
        for name, value in values.items():
            if value in ("set", "true"):
                declared[path] = name.removeprefix("linguist-")
            else:
                declared.setdefault(path, "")
    return declared
