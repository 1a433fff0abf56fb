"""`.councilignore`: the paths that no seat may see."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from pathspec import GitIgnoreSpec

from council.model.errors import CouncilError
from council.privacy.redaction import Redactor
from council.repo.files import is_inside
from council.repo.objects import TreeFile, find_files, read_blobs
from council.repo.repository import Repository, decode, skipping_default_records, to_os_path
from council.repo.subject import Subject
from council.source.kinds import folder_of

IGNORE_FILE = ".councilignore"
_ANYWHERE = f":(glob)**/{IGNORE_FILE}"


@dataclass(frozen=True)
class Visibility:
    """The rules for what seats may see of a repository, beside those in `.councilignore`."""

    redact: Redactor
    records: str  # the records' folder, which is never evidence as files or as a diff
    hidden: Sequence[str] = ()  # more paths to keep from the seats
    read_at_commit: str | None = None  # a commit whose ignore rules apply in place of the subject's


def ignore_rules(
    repo: Repository, subject: Subject, visibility: Visibility
) -> Callable[[str], bool]:
    """Whether a path is kept from the seats, by the rules or because the use case hides it.

    Each version of each file is applied alone and any match hides the path, so neither deleting
    a rule nor negating it lifts it for the change that does so.
    """
    pinned, where = visibility.read_at_commit, skipping_default_records(visibility.records)
    files = [*find_files(repo, pinned or subject.tree, _ANYWHERE, *where).values()]
    if subject.base and not pinned:
        files += find_files(repo, subject.base, _ANYWHERE, *where, unlike=subject.tree).values()
    ignored = _combined(repo, files, not pinned, frozenset(visibility.hidden))
    for path in [IGNORE_FILE, *(file.path for file in files)]:  # a bad rule is named at once
        ignored(path)
    return ignored


def current_rules(repo: Repository, commit: str | None) -> Callable[[str], bool]:
    """Whether the work tree's rules, or else those of that commit, ignore a path."""
    files = list(find_files(repo, commit, _ANYWHERE).values()) if commit else []
    return _combined(repo, files, not commit, frozenset())


def _combined(
    repo: Repository, committed: list[TreeFile], with_disk: bool, hidden: frozenset[str]
) -> Callable[[str], bool]:
    versions: dict[str, set[bytes]] = defaultdict(set)
    if link := next((file for file in committed if not file.regular), None):
        raise _unusable(link.path)
    contents = dict(read_blobs(repo, [file.blob for file in committed])) if committed else {}
    for file in committed:
        versions[folder_of(file.path)].add(contents[file.blob])

    @cache
    def rules_in(folder: str) -> list[Callable[[str], bool]]:
        on_disk = _rules_on_disk(repo, folder) if with_disk else []
        return [_matcher(content) for content in {*versions[folder], *on_disk}]

    @cache
    def rules_over(folder: str) -> list[tuple[int, Callable[[str], bool]]]:
        """The rules that apply in a folder, each with the length of its own folder's prefix."""
        above = accumulate(folder.split("/"), "{}/{}".format) if folder else ()
        return [(len(at) + bool(at), match) for at in ("", *above) for match in rules_in(at)]

    @cache
    def ignored(path: str) -> bool:
        rules = rules_over(folder_of(path))
        return path in hidden or any(match(path[start:]) for start, match in rules)

    return ignored


def _rules_on_disk(repo: Repository, folder: str) -> list[bytes]:
    """The work tree's version, tracked or not. A folder named in a record could lead anywhere."""
    path = f"{folder}/{IGNORE_FILE}".lstrip("/")
    if not os.path.lexists(name := f"{repo.root}/{to_os_path(path)}"):
        return []
    if (file := Path(name)).is_symlink():
        raise _unusable(path)
    return [file.read_bytes()] if is_inside(repo.root, file) and file.is_file() else []


def _unusable(path: str) -> CouncilError:
    return CouncilError(f"{path} is a link, which council does not follow.", "Make it a file.")


def _matcher(content: bytes) -> Callable[[str], bool]:
    if b"\0" in content:
        raise CouncilError(f"{IGNORE_FILE} is not UTF-8 text.", "Save it as UTF-8.")
    try:
        rules = GitIgnoreSpec.from_lines(decode(content).removeprefix("\ufeff").splitlines())
    except ValueError as error:
        raise CouncilError(f"{IGNORE_FILE} has a bad rule: {error}.", "Correct it.") from None
    return rules.match_file
