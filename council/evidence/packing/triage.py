"""Sorts the changed files. Each is shown, or is plainly data or an asset, or counts as unread."""

import re
from dataclasses import dataclass, field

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
_LFS_POINTER = "version https://git-lfs.github.com/spec/"
_ESCAPED_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")


@dataclass
class Triage:
    read: list[FileChange] = field(default_factory=list)  # the most important first
    summarised: list[tuple[FileChange, str]] = field(default_factory=list)  # with the reason
    omitted: list[Omission] = field(default_factory=list)

    def omit(self, change: FileChange, reason: str, unread: bool) -> None:
        self.omitted.append(
            Omission(what=change.path, reason=reason, unread="diff" if unread else None)
        )

    def summarise(self, change: FileChange, kind: str, reason: str, unread: bool) -> None:
        self.summarised.append((change, kind))
        self.omit(change, reason, unread)


def triage(context: EvidenceContext) -> Triage:
    """Decides how each changed file is shown. Vendored and generated ones go last, if they fit."""
    result, declared = Triage(), _declared_at_base(context)
    suspect = not context.visible_changes or any(
        name_of(x.path) == IGNORE_FILE for x in context.changes
    )
    bulky: list[tuple[FileChange, str]] = []
    for change in context.changes:
        if context.ignored(change.path):
            unread = suspect or not _plainly_data(context, change)
            result.omit(change, f"kept from the seats by {IGNORE_FILE}", unread)
            continue
        if _stops_being_data(change):
            result.omit(change, "was data, so its content may never have been read", unread=True)
        change = readable(change, context.read_blob)
        if not change.hunks or change.submodule:
            _sort_without_lines(context, change, result)
        elif _points_to_lfs(change) and not is_data(change.path):
            result.summarise(change, "in Git LFS", "its content is in Git LFS", unread=True)
        elif _length(change) > _LONGEST_DATA_SHOWN and _plainly_data(context, change):
            result.summarise(change, "data", "data, so described in a line", unread=False)
        elif kind := _bulk_kind(context, change, declared):
            bulky.append((change, kind))
        elif _marks_itself(change):
            reason = "long, and marked as generated only by this change"
            result.summarise(change, "said to be generated", reason, unread=True)
        else:
            result.read.append(change)
    result.read.sort(key=lambda change: READING_ORDER.index(role(change.path)))
    _sort_bulk(context, bulky, result)
    for change in result.read:
        _note_unreadable_content(context, change, result)
    return result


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
        return not change.too_large and not any(
            _SCRIPTED.search(x.text) for x in change.changed("+")
        )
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


def _sort_without_lines(context: EvidenceContext, change: FileChange, result: Triage) -> None:
    """Sorts a change that has no lines: a rename, a new mode, a submodule or a binary."""
    if not change.binary or change.after is None:
        result.summarised.append((change, ""))
    elif not _plainly_data(context, change):
        reason = "too large to show" if change.too_large else "binary, or text that is not UTF-8"
        result.summarise(change, "", reason, unread=True)
    elif change.too_large:
        result.summarise(change, "data", "data, so described in a line", unread=False)
    else:
        result.summarised.append((change, ""))


def _bulk_kind(
    context: EvidenceContext, change: FileChange, declared: dict[str, str]
) -> str | None:
    was = change.old_path or change.path
    by_name = generated_kind(change.path) if generated_kind(was) else None
    if was in declared or by_name:
        return declared.get(was, by_name)
    return "generated" if _marked_before(context, change) else None


def _sort_bulk(
    context: EvidenceContext, bulky: list[tuple[FileChange, str]], result: Triage
) -> None:
    """Shows the generated files that fit, the shortest first: an edit by hand is usually short."""
    room = min(_BULK_TOKENS, _BULK_PARTS * context.budget.window) * CHARS_PER_TOKEN
    for change, kind in sorted(bulky, key=lambda each: _length(each[0])):
        if change.after is None and _length(change) > _LONGEST_DELETION_SHOWN:
            result.summarise(
                change, kind, f"{kind} and deleted, so described in a line", unread=False
            )
        elif (room := room - _length(change)) >= 0:
            result.read.append(change)
        else:
            result.summarise(change, kind, f"{kind}, and too long to show", unread=True)


def _length(change: FileChange) -> int:
    """About how many characters it takes to show."""
    lines = (line for hunk in change.hunks for line in hunk.lines)
    return sum(len(without_embedded_data(line.text)) + 8 for line in lines)


def _note_unreadable_content(context: EvidenceContext, change: FileChange, result: Triage) -> None:
    lines = (line for hunk in change.hunks for line in hunk.lines)
    if any(_ESCAPED_BYTE.search(line.text) for line in lines):
        blobs = filter(None, [change.before, change.after])
        if not all(is_utf8(context.read_blob(blob) or b"") for blob in blobs):
            result.omit(change, NOT_UTF8, unread=False)
    inert = is_data(change.path) or role(change.path) == "docs"
    if not inert and any(embeds_unknown_data(line.text) for line in change.changed("+")):
        result.omit(change, "adds a long base64 value that may be code", unread=True)


def _marked_before(context: EvidenceContext, change: FileChange) -> bool:
    return bool(change.before) and _has_marker(context.read_blob(change.before or "") or b"")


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
