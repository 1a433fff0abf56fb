"""`.councilignore`: the paths that no seat may see."""

from collections.abc import Callable, Iterator
from functools import cache

from council.evidence.inquiry import Inquiry
from council.evidence.source.kinds import folder_of, name_of
from council.model.errors import CouncilError
from council.repo.objects import TreeFile, find_files, read_blobs
from council.repo.repository import Repository, decode, excluding, native, skipping_entries

IGNORE_FILE = ".councilignore"
_ANYWHERE = f":(glob)**/{IGNORE_FILE}"


def ignore_rules(
    repo: Repository, inquiry: Inquiry, listing: dict[str, TreeFile] | None = None
) -> Callable[[str], bool]:
    """Whether a path is kept from the seats, by the rules or because the use case hides it.

    Each version of each file is applied alone and any match hides the path, so neither deleting
    a rule nor negating it lifts it for the change that does so. A `listing` of the subject's
    files saves reading its tree again.
    """
    hidden = frozenset(inquiry.hidden)
    sources = {(folder_of(path), content) for path, content in _rule_files(repo, inquiry, listing)}
    if not sources:
        return hidden.__contains__
    rules = [(f"{folder}/" if folder else "", _matcher(content)) for folder, content in sources]

    @cache
    def ignored(path: str) -> bool:
        return path in hidden or any(
            path.startswith(folder) and match(path[len(folder) :]) for folder, match in rules
        )

    return ignored


def _rule_files(
    repo: Repository, inquiry: Inquiry, listing: dict[str, TreeFile] | None
) -> Iterator[tuple[str, bytes]]:
    subject = inquiry.subject
    # Skipping the records saves much time, but a folder that the repository chose could be any.
    ours = inquiry.records.startswith(".council/")
    where = [_ANYWHERE, *[excluding(inquiry.records)] * ours]
    if inquiry.rules_from or listing is None or not ours:
        listing = find_files(repo, inquiry.rules_from or subject.tree, *where)
    files = [file for path, file in listing.items() if name_of(path) == IGNORE_FILE]
    if subject.base and not inquiry.rules_from:
        files += find_files(repo, subject.base, *where, unlike=subject.tree).values()
    if link := next((file for file in files if not file.regular), None):
        raise _unusable(link.path)
    contents = dict(read_blobs(repo, [file.blob for file in files]))
    yield from ((file.path, contents[file.blob]) for file in files)
    if not inquiry.rules_from:
        skipped = skipping_entries(inquiry.records) if ours else ()
        listed = repo.names("ls-files", "-z", "-co", "--exclude-standard", *skipped, "--", *where)
        for path in {IGNORE_FILE, *listed}:
            if (location := repo.root / native(path)).is_symlink():
                raise _unusable(path)
            if location.is_file():
                yield path, location.read_bytes()


def _unusable(path: str) -> CouncilError:
    return CouncilError(f"{path} is a link, which council does not follow.", "Make it a file.")


def _matcher(content: bytes) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    if b"\0" in content:
        raise CouncilError(f"{IGNORE_FILE} is not UTF-8 text.", "Save it as UTF-8.")
    try:
        rules = GitIgnoreSpec.from_lines(decode(content).removeprefix("\ufeff").splitlines())
    except ValueError as error:
        raise CouncilError(f"{IGNORE_FILE} has a bad rule: {error}.", "Correct it.") from None
    return rules.match_file
