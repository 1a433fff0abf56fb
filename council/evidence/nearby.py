"""Picks the files of a very large tree that may bear on a change, without indexing them all."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from heapq import nlargest
from itertools import islice

from council.evidence.parsed_change import ParsedChange
from council.repo.listing import checked_out_files_naming
from council.repo.repository import Repository, excluding

LARGE_TREE = 5_000  # files; a smaller tree is searched whole
NEAREST = 1_000
_NAMES = 50
_USERS = 40  # files for each name
_WORD = re.compile(r"[^\W_]+")
_PATH_WEIGHT = 4  # of a word in a changed path, against one in a changed file's text


def nearest_files(paths: Collection[str], changed: Iterable[str], text: str) -> set[str]:
    """The paths that share the rarest words with the changed paths, or with those files' text.

    That finds a file's neighbours, its tests and the modules that it names.
    """
    weights = dict.fromkeys(_words(text), 1) | dict.fromkeys(
        _words(" ".join(changed)), _PATH_WEIGHT
    )
    shared = {path: sorted(_words(path) & weights.keys()) for path in paths}
    holders = Counter(word for words in shared.values() for word in words)
    scores = {path: sum(weights[x] / holders[x] for x in words) for path, words in shared.items()}
    return set(nlargest(NEAREST, paths, key=scores.__getitem__))


def possible_users(repo: Repository, changes: Sequence[ParsedChange], records: str) -> set[str]:
    """Files that name what the change edits or removes, however far from it they are."""
    names = dict.fromkeys(x.name for each in changes for x in (*each.removed, *each.edited))
    found = checked_out_files_naming(repo, islice(names, _NAMES), excluding(records))
    return {path for paths in found.values() for path in sorted(paths)[:_USERS]}


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
