"""Picks the files that are nearest to a change, by their paths alone."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from heapq import nlargest

LARGE_TREE = 5_000  # files; a smaller tree is searched whole
NEAREST = 1_000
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


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
