"""`.councilignore`: the paths that no seat may see."""

from collections.abc import Callable

from council.evidence.inquiry import Inquiry
from council.repo.objects import list_tree, read_blobs
from council.repo.repository import Repository, decode, native

IGNORE_FILE = ".councilignore"


def ignore_rules(repo: Repository, inquiry: Inquiry) -> Callable[[str], bool]:
    """Whether a path is kept from the seats, by the rules or because the use case hides it."""
    text = ""
    if inquiry.rules_from:
        files = list_tree(repo, inquiry.rules_from, IGNORE_FILE).values()
        text = "".join(decode(blob) for _, blob in read_blobs(repo, [f.blob for f in files]))
    elif (file := repo.root / native(IGNORE_FILE)).is_file():
        text = decode(file.read_bytes())
    hidden = frozenset(inquiry.hidden)
    if not text:
        return hidden.__contains__
    from pathspec import GitIgnoreSpec

    rules = GitIgnoreSpec.from_lines(text.removeprefix("\ufeff").splitlines())
    return lambda path: path in hidden or rules.match_file(path)
