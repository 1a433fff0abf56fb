"""Builds grammars for JSON without indentation in GBNF, the notation that llama.cpp samples under.

Each method returns an expression. Every repetition is bounded, so a reply always ends.
"""

import json
from collections.abc import Iterable, Mapping, Sequence

_LONGEST_WORD = 40
_BASICS = {
    "char": r'[^"\\\x00-\x1f] | "\\" ["\\]',
    "letter": r'[^"\\\x00-\x20] | "\\" ["\\]',
    "word": f"letter{{1,{_LONGEST_WORD}}}",
    "opening": r"[a-zA-Z0-9`_\u00c0-\ud7ff] word?",
    # The spacing that models are used to. Without it, their prose turns to noise.
    "comma": r'"," [ \n]',
}
INTEGER = '("0" | [1-9] [0-9]{0,5})'


def exactly(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def constant(value: object) -> str:
    return exactly(json.dumps(value, ensure_ascii=False))


def one_of(values: Iterable[object]) -> str:
    return f"({' | '.join(dict.fromkeys(map(constant, values)))})"


def prose(words: int) -> str:
    return rf'"\"" opening (" " word){{0,{words - 1}}} "\""'


def verbatim(characters: int) -> str:
    return rf'"\"" char{{0,{characters}}} "\""'


def record(fields: Mapping[str, str]) -> str:
    pairs = (f"{exactly(json.dumps(name) + ': ')} {value}" for name, value in fields.items())
    return '"{" ' + " comma ".join(pairs) + ' "}"'


def row(items: Iterable[str]) -> str:
    return '"[" ' + " comma ".join(items) + ' "]"'


def several(item: str, fewest: int, most: int) -> str:
    more = f" (comma {item}){{0,{most - 1}}}" if most > 1 else ""
    return f'"[" ({item}{more}){"" if fewest else "?"} "]"'


class ReplyGrammar:
    def __init__(self) -> None:
        self._rules = dict(_BASICS)

    def ordering(self, labels: Sequence[str]) -> str:
        """Each label exactly once, in any order."""
        return row([self._each_once(tuple(labels), "comma")] if labels else [])

    def partition(self, labels: Sequence[str], position: str) -> str:
        """Groups that hold each label exactly once: an ordering that may break between labels."""
        opening, middle = exactly('{"position": '), exactly('"labels": [')
        self._rules["group"] = f"{opening} {position} comma {middle}"
        self._rules["regroup"] = 'comma | "]}" comma group'
        return row([f'group {self._each_once(tuple(labels), "regroup")} "]}}"'] if labels else [])

    def text(self, root: str) -> str:
        return "".join(
            f"{name} ::= {rule}\n" for name, rule in {"root": root, **self._rules}.items()
        )

    def _each_once(self, labels: tuple[str, ...], between: str) -> str:
        """One rule for each subset, which is far fewer than one for each order."""
        if len(labels) == 1:
            return constant(labels[0])
        name = f"{between}-{''.join(labels)}"
        if name not in self._rules:
            rests = {first: tuple(each for each in labels if each != first) for first in labels}
            self._rules[name] = " | ".join(
                f"{constant(first)} {between} {self._each_once(rest, between)}"
                for first, rest in rests.items()
            )
        return name
