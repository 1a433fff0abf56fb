"""Finds the files and functions that a person's text names."""

import re

from council.evidence.lookup_places import PlaceFinder, Places
from council.source.kinds import role
from council.source.words import terms

_WORD = re.compile(r"`?[\w$./\\-]+(?:(?:::|#|:)[\w$-]+)*[`(]?")
_LOOKS_LIKE_CODE = re.compile(r"[_`(#]|\w(?:\.|::)\w|[a-z\d][A-Z]")
_WORDS_TRIED = 40
_MOST_NAMED = 8
_NAMESAKES = 3


def places_named_in(text: str, finder: PlaceFinder) -> list[Places]:
    """Words that are spelled like code come first, and count even if they name several things."""
    words = [each.rstrip(".-") for each in _WORD.findall(text)]
    words = [each for each in dict.fromkeys(words) if terms(each)]
    words.sort(key=lambda word: not (_LOOKS_LIKE_CODE.search(word) or "/" in word))
    found: list[Places] = []
    for word in words[:_WORDS_TRIED]:
        places = _files(word, finder) or _definitions(word, text, finder)
        found += [each for each in places if each not in found]
    return found[:_MOST_NAMED]


def _files(word: str, finder: PlaceFinder) -> list[Places]:
    written = finder.split_range(word.strip("`("))[0]
    lines = word.strip("`(").removeprefix(written)
    paths = finder.paths_meant(written)
    is_plain_word = written.isalpha() and written.islower()
    if len(paths) > _NAMESAKES or (is_plain_word and "`" not in word):
        return []
    return [finder.file(path + lines) for path in paths]


def _definitions(word: str, text: str, finder: PlaceFinder) -> list[Places]:
    if "/" in word or "-" in word:
        return []
    found = finder.definitions(word.strip("`("))
    found = [each for each in found if each.kind != "signature"] or found
    if not _LOOKS_LIKE_CODE.search(word):
        # An ordinary word is taken for a name only where it can mean just one function or type.
        found = [x for x in found if x.kind in ("function", "type") and role(x.path) != "test"]
        # Methods are often named by everyday verbs, such as `read`.
        is_method = f"{word} method" in text or f"method {word}" in text
        found = [x for x in found if is_method or not x.owner]
        found = found if len(found) == 1 else []
    return [Places([finder.whole(each)]) for each in found[:_NAMESAKES]]
