"""The difference between two trees, file by file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate, count

from council.model.data_files import is_table
from council.model.errors import CouncilError
from council.model.evidence import Anchor, AnchoredFile, Line
from council.model.limits import MAX_PATCH_BYTES
from council.repo.objects import blob_sizes, read_blobs
from council.repo.repository import Repository, decode, literal, named_within, to_os_path

_SUBMODULE = "160000"
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)")
_PARSEABLE = ("-r", "-z", "-M", "--raw", "-p", "--no-ext-diff", "--no-textconv")
"""The options of `git diff-tree` whose output `parse_changes` reads."""
_FOR_REVIEW = ("-U5", "--histogram", "--submodule=short", "--ignore-submodules=none")
_RECORD_FILES = (
    *("README.md", "meta.json", "synthesis.json", ".gitattributes"),
    *("opinions/*.json", "reviews/*.json"),
)
_LARGEST_TABLE = 200_000
_LARGEST_FILE = 16_000_000
_MOST_GROWTH = 4_000_000
_PATHS_A_CALL = 100

PlacedLine = tuple[int, Line]
"""A line of a diff, after the number of the new file's line that it is, or was removed above."""


@dataclass
class Hunk:
    old_start: int
    new_start: int
    heading: str  # git's guess at the enclosing function
    lines: list[Line] = field(default_factory=list)

    @property
    def placed(self) -> list[PlacedLine]:
        steps = (line.mark != "-" for line in self.lines)
        return list(zip(accumulate(steps, initial=self.new_start), self.lines, strict=False))


@dataclass(frozen=True)
class DiffLine:
    """Where a line of a diff is. An added line has no old number, and a removed one no new."""

    path: str
    old_path: str
    old: int | None
    new: int | None


@dataclass
class FileChange:
    path: str
    old_path: str | None  # set when renamed
    old_mode: str | None  # None where the file is absent
    new_mode: str | None
    before: str | None  # blob ids
    after: str | None
    binary: bool = False  # git gave no lines, so only the blobs tell what changed
    hunks: list[Hunk] = field(default_factory=list)
    size: int = 0  # bytes of the larger side
    too_large: bool = False  # to compare line by line; such a file also counts as binary
    view: str = ""  # says what the hunks hold, when that is not the file's own lines

    @property
    def submodule(self) -> bool:
        """Whether it is nothing but a pointer to another repository, before and after."""
        return {self.old_mode, self.new_mode} <= {_SUBMODULE, None}

    def changed(self, mark: str) -> list[Line]:
        return [line for hunk in self.hunks for line in hunk.lines if line.mark == mark]

    @property
    def changed_characters(self) -> int:
        return sum(len(line.text) + 1 for mark in "+-" for line in self.changed(mark))

    @property
    def anchored(self) -> AnchoredFile:
        return AnchoredFile(
            path=self.path,
            old_path=self.old_path,
            before=self.before,
            after=self.after,
            added=len(self.changed("+")),
            removed=len(self.changed("-")),
        )


def read_changes(repo: Repository, base: str | None, tree: str, excluded: str) -> list[FileChange]:
    """Every change but the records in the `excluded` folder. Nothing that a repository sets can
    hide code: other files in that folder count, and a file is binary by its content alone."""
    records = [named_within(excluded, name, "exclude,glob") for name in _RECORD_FILES]
    return compare(repo, base, tree, records)


def compare(
    repo: Repository, base: str | None, tree: str, pathspecs: list[str]
) -> list[FileChange]:
    """The changes under these pathspecs. Files too large to compare are listed without lines."""
    trees = (base or repo.empty_tree, tree, "--")
    listing = decode(repo.run("diff-tree", "-r", "-z", "-M100%", "--raw", *trees, *pathspecs))
    listed = [change for change, _ in _listed(listing)]
    sizes = blob_sizes(repo, (blob for change in listed for blob in _blobs(change)))
    large = [change for change in listed if _too_large(change, sizes)]
    changes = _diff(repo, *trees, *pathspecs, *(_excluding_file(change.path) for change in large))
    disguised = _disguised(repo, changes)
    revealed = {change.path: replace(change, binary=True, too_large=True) for change in large}
    for start in range(0, len(disguised), _PATHS_A_CALL):
        batch = disguised[start : start + _PATHS_A_CALL]
        paths = [literal(path) for each in batch for path in (each.old_path, each.path) if path]
        found = _diff(repo, "--text", *trees, *paths)
        revealed |= {change.path: change for change in found}
    by_path = {change.path: change for change in changes} | revealed
    for change in by_path.values():
        change.size = max((sizes.get(blob, 0) for blob in _blobs(change)), default=0)
    return [by_path[path] for path in sorted(by_path)]


def _excluding_file(path: str) -> str:
    """A pattern, because a literal path would also exclude a folder that takes the file's place."""
    return ":(exclude,glob)" + "".join(f"\\{letter}" for letter in to_os_path(path))


def _blobs(change: FileChange) -> list[str]:
    sides = ((change.before, change.old_mode), (change.after, change.new_mode))
    return [blob for blob, mode in sides if blob and mode != _SUBMODULE]


def _too_large(change: FileChange, sizes: dict[str, int]) -> bool:
    if change.before == change.after:
        return False
    old, new = (sizes.get(blob or "", 0) for blob in (change.before, change.after))
    largest = _LARGEST_TABLE if is_table(change.path) else _LARGEST_FILE
    return max(old, new) > largest or abs(new - old) > _MOST_GROWTH


def _diff(repo: Repository, *arguments: str) -> list[FileChange]:
    with repo.stream("diff-tree", *_PARSEABLE, *_FOR_REVIEW, *arguments) as output:
        raw = output.read(MAX_PATCH_BYTES + 1)
    if len(raw) > MAX_PATCH_BYTES:
        cause = f"The diff is over {MAX_PATCH_BYTES // 10**6} MB."
        raise CouncilError(cause, "Review it in smaller steps with --base or --staged.")
    return parse_changes(decode(raw))


def _disguised(repo: Repository, changes: list[FileChange]) -> list[FileChange]:
    """The changes that git calls binary although both sides are text."""
    binary = [change for change in changes if change.binary]
    blobs = (blob for change in binary for blob in _blobs(change))
    text = {blob for blob, content in read_blobs(repo, blobs) if b"\0" not in content}
    return [change for change in binary if text.issuperset(_blobs(change))]


def lines_in_hosted_diff(
    repo: Repository, anchor: Anchor
) -> dict[tuple[str | None, str, int | None], DiffLine]:
    """Gives each line in the diff as a code host shows it, by its path, side and number."""
    output = repo.run("diff-tree", *_PARSEABLE, "-U3", f"{anchor.base}", f"{anchor.tree}")
    return {
        (line.path, "new" if line.new else "old", line.new or line.old): line
        for change in parse_changes(decode(output))
        for line in _diff_lines(change)
    }


def _diff_lines(change: FileChange) -> Iterator[DiffLine]:
    for hunk in change.hunks:
        old_numbers = count(hunk.old_start)
        for line in hunk.lines:
            old = None if line.mark == "+" else next(old_numbers)
            new = None if line.mark == "-" else line.number
            yield DiffLine(change.path, change.old_path or change.path, old, new)


def parse_changes(output: str) -> list[FileChange]:
    """Paths come from the NUL-separated listing; the patch that follows is in the same order."""
    listing, _, patch = output.partition("\0\0")
    sections = iter(f"\n{patch}".split("\ndiff --git ")[1:])
    changes = []
    for change, status in _listed(listing):
        for _ in range(2 if status == "T" else 1):  # a change of type is a deletion and an addition
            _read_section(next(sections, ""), change)
        changes.append(change)
    return changes


def _listed(listing: str) -> Iterator[tuple[FileChange, str]]:
    fields = iter(listing.split("\0"))
    for details in fields:
        if details.startswith(":"):
            *ids, status = details[1:].split()
            old_mode, new_mode, before, after = (each if each.strip("0") else None for each in ids)
            old_path = next(fields) if status[0] == "R" else None
            yield FileChange(next(fields), old_path, old_mode, new_mode, before, after), status[0]


def _read_section(section: str, change: FileChange) -> None:
    hunk, old, new = None, 0, 0
    for row in section.split("\n"):
        mark, text = row[:1], row[1:]
        if mark == "@" and (header := _HUNK.match(row)):
            old, new = int(header[1]), int(header[2])
            hunk = Hunk(old, new, header[3].strip())
            change.hunks.append(hunk)
        elif hunk is None:
            change.binary |= row.startswith("Binary files ")
        elif mark == "-":
            hunk.lines.append(Line(old, "-", text))
            old += 1
        elif mark in ("+", " "):
            hunk.lines.append(Line(new, "+" if mark == "+" else "|", text))
            new += 1
            old += mark == " "
