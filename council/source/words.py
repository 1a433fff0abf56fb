"""Turns code and prose into search terms, the same way for any language."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from itertools import chain

_IN_A_NAME = bytes(
    byte if chr(byte).isalnum() or byte in b"_\n" or byte > 127 else 32 for byte in range(256)
)
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_FOREIGN_WORD = re.compile(r"[\u3040-\u9fff]+|[^\W\u3040-\u9fff]+")
_ENDING = re.compile(r"(?<=...)(?:ations?|ating|ate[ds]?|ions?|ings?|ie[ds]|e[ds]?|y|(?<!s)s)$")
_LONGEST_NAME = 60
_FILLER = """a an and are as at be by can could do does for from has have how i if in into is it its
of on or our should so than that the their then there this to us was we were what when whether which
why will with would"""
_STOP_WORDS = frozenset(_FILLER.split())


def names(text: str | bytes) -> list[bytes]:
    """Identifiers and words, as written."""
    content = text.encode(errors="replace") if isinstance(text, str) else text
    return content.translate(_IN_A_NAME).split()


def terms(text: str | bytes) -> list[str]:
    return list(chain.from_iterable(map(terms_of, names(text))))


def term_counts(text: str | bytes) -> Counter[str]:
    return Counter(terms(text))


def whole_term(name: str) -> str:
    """The one term that stands for all of a name; empty if it has none."""
    return next(iter(terms_of(name.encode(errors="replace"))), "")


def matching_rows(text: str, wanted: Container[str]) -> dict[int, set[str]]:
    """The wanted terms on each line that has any, by the line's index."""
    spaced = text.encode(errors="replace").translate(_IN_A_NAME)
    held = {name: [x for x in terms_of(name) if x in wanted] for name in set(spaced.split())}
    hits = {name for name, found in held.items() if found}
    rows = (hits.intersection(row.split()) for row in spaced.split(b"\n")) if hits else ()
    return {i: {x for name in row for x in held[name]} for i, row in enumerate(rows) if row}


def weight_of(found: Iterable[str], weights: Mapping[str, float]) -> float:
    """Adds the terms' weights in a fixed order, so that rounding is the same in every run."""
    return sum(weights.get(term, 0) for term in sorted(found))


@lru_cache(maxsize=1 << 17)
def terms_of(name: bytes) -> tuple[str, ...]:
    """The stem of each part of a name, after the whole name if it has several parts."""
    if not name.isascii():
        return _foreign_terms(name.decode(errors="replace"))
    if len(name) > _LONGEST_NAME:
        return ()
    parts = _PART.findall(name.decode())
    stems = filter(None, map(_stem, parts))
    return ("_".join(parts).lower(), *stems) if len(parts) > 1 else tuple(stems)


@lru_cache(maxsize=1 << 16)
def _stem(part: str) -> str:
    word = part.lower()
    if len(word) < 2 or word in _STOP_WORDS:
        return ""
    stem = word if len(word) < 4 else _ENDING.sub("", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] and stem.isalpha() else stem


def _foreign_terms(text: str) -> tuple[str, ...]:
    found: list[str] = []
    for word in _FOREIGN_WORD.findall(text):
        if word.isascii():
            found += terms_of(word.encode())
        elif "\u3040" <= word[0] <= "\u9fff":  # written without spaces, so indexed in pairs
            found += [word[start : start + 2] for start in range(max(1, len(word) - 1))]
        else:
            found.append(word.casefold()[:_LONGEST_NAME])
    return tuple(found)
