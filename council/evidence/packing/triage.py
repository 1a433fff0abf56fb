"""Decides which changed files are read, which get a line, and which count as unread."""

import re
from dataclasses import dataclass, field

from council.evidence.case import Case
from council.evidence.privacy.ignore import IGNORE_FILE
from council.evidence.source.kinds import bulk, name_of, role, runs
from council.model.evidence import Omission
from council.repo.attributes import read_attributes
from council.repo.diff import FileChange
from council.repo.objects import TreeFile

_READING_ORDER = ("source", "manifest", "config", "test", "docs", "changelog", "asset")
_ATTRIBUTES = ".gitattributes"
_GENERATED = re.compile(
    r"(?im)^\W{1,8}(?:@generated|.{0,60}generated\b.{0,200}do not (?:edit|modify))"
)
_HEADER_LINES = 5
_SHORT_ENOUGH_TO_READ = 400  # lines of a file that only this change calls generated
_EXECUTABLE = "100755"


@dataclass
class Triage:
    read: list[FileChange] = field(default_factory=list)  # the most important first
    summed_up: list[tuple[FileChange, str]] = field(default_factory=list)  # with the reason
    omitted: list[Omission] = field(default_factory=list)

    def omit(self, change: FileChange, reason: str, unread: bool) -> None:
        self.omitted.append(
            Omission(what=change.path, reason=reason, unread="diff" if unread else None)
        )


def triage(case: Case) -> Triage:
    """Only what was true before the change can excuse a file from being read."""
    result, declared = Triage(), _declared_at_base(case)
    suspect = not case.visible_changes or any(name_of(x.path) == IGNORE_FILE for x in case.changes)
    for change in case.changes:
        code = runs(change.path) or change.new_mode == _EXECUTABLE
        if case.ignored(change.path):
            result.omit(change, f"kept from the seats by {IGNORE_FILE}", code or suspect)
        elif change.hunks and not change.submodule:
            _sort_text(case, change, declared, result)
        else:
            result.summed_up.append((change, ""))
            if change.binary and change.after and runs(change.path) and not bulk(change.path):
                result.omit(change, "source that is not UTF-8 text", unread=True)
    result.read.sort(key=lambda change: _READING_ORDER.index(role(change.path)))
    return result


def _sort_text(case: Case, change: FileChange, declared: dict[str, str], result: Triage) -> None:
    was = change.old_path or change.path
    by_name = bulk(change.path) if bulk(was) else None
    reason = declared.get(was, by_name) or (_marked_before(case, change) and "generated")
    if reason:
        result.summed_up.append((change, reason))
        result.omit(change, f"{reason}, so described in a line", unread=False)
    elif _marks_itself(change):
        result.summed_up.append((change, "said to be generated"))
        result.omit(change, "long, and marked as generated only by this change", unread=True)
    else:
        result.read.append(change)


def _marked_before(case: Case, change: FileChange) -> bool:
    return bool(change.before) and _has_marker(case.read_blob(change.before or "") or b"")


def _has_marker(content: bytes) -> bool:
    header = content[:1_000].decode(errors="replace").split("\n")[:_HEADER_LINES]
    return bool(_GENERATED.search("\n".join(header)))


def _marks_itself(change: FileChange) -> bool:
    added = change.changed("+")
    header = "\n".join(line.text for line in added[:_HEADER_LINES] if line.number <= _HEADER_LINES)
    return len(added) > _SHORT_ENOUGH_TO_READ and _has_marker(header.encode())


def _declared_at_base(case: Case) -> dict[str, str]:
    """What the base's attributes call each changed path; empty where they say it is handwritten."""
    changed = {path for each in case.changes for path in (each.path, each.old_path)}
    rules = [x for path, x in case.files.items() if name_of(path) == _ATTRIBUTES]
    rules = [file for file in rules if file.path not in changed and file.regular]
    rules += [
        TreeFile(was, "100644", change.before)
        for change in case.changes
        if change.before and name_of(was := change.old_path or change.path) == _ATTRIBUTES
    ]
    if not any(re.search(r"linguist-|-diff|binary", case.text(file.blob)) for file in rules):
        return {}
    paths = [change.old_path or change.path for change in case.changes]
    names = ("diff", "linguist-vendored", "linguist-generated")
    declared = {}
    for path, values in read_attributes(case.repo, rules, paths, names).items():
        if values.pop("diff", None) == "unset" and not runs(path):
            declared[path] = "marked as binary"
        for name, value in values.items():
            if value in ("set", "true"):
                declared[path] = name.removeprefix("linguist-")
            else:
                declared.setdefault(path, "")
    return declared
