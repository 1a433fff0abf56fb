"""Takes out of a deliberation whatever its seats copied from text that must not be recorded.

A passage counts as copied when it is in the context and in nothing else that the seats were
sent. Case, spacing and punctuation are disregarded. A paraphrase cannot be recognised.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from council.model.base import ABSTAIN, INCONCLUSIVE
from council.model.deliberation import Deliberation, DeliberationInput
from council.model.seat import Absence
from council.model.synthesis import Synthesis
from council.model.text import clip
from council.model.walk import rewritten, texts_in
from council.privacy.screen import QUOTING_FIELDS

T = TypeVar("T")

MARK = "[from the context]"

_RUN = 5  # words in a row; fewer are often shared by chance
_SHORTEST_SENTENCE = 12  # characters
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"  # scripts in which each character counts as a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_SENTENCE_END = re.compile(r"\n|[.!?:;](?:\s|$)|[。]")
_CODE_WORD = re.compile(r"(?=.*\d)(?=.*[^\W\d])\w{8,}")  # an account, a ticket, a host
_FIXED_WORDS = (ABSTAIN, INCONCLUSIVE, "confirmed refuted duplicate unsure")

Words = tuple[str, ...]


def without_context(deliberation: Deliberation, inputs: DeliberationInput) -> Deliberation:
    cleared = without_copies(deliberation, inputs)
    if cleared is deliberation:
        return deliberation
    return replace(cleared, synthesis=_still_usable(cleared.synthesis, inputs))


def without_copies(value: T, inputs: DeliberationInput) -> T:
    """Marks whatever the value's texts copied from the context."""
    context = [item.text for item in inputs.pack.items if item.kind == "context"]
    if not context:
        return value
    recordable = [item.text for item in inputs.pack.items if item.kind != "context"]
    recordable += [item.title for item in inputs.pack.items]
    recordable += [inputs.question, *inputs.choices, *_FIXED_WORDS]
    return rewritten(value, _Copies(context, recordable, texts_in(value)).removed)


class _Copies:
    def __init__(self, context: list[str], recordable: list[str], replies: list[str]) -> None:
        self._context, self._recordable = _spaced(context), _spaced(recordable)
        self._context_words = set(self._context.split()) - set(self._recordable.split())
        in_replies = {run for text in replies for _, run in _runs(_words(text))}
        distinctive = {
            run for text in context for run in _distinctive_runs(text) if run in in_replies
        }
        known = (run for text in recordable for _, run in _runs(_words(text)))
        self._copied = distinctive.difference(known) if distinctive else distinctive

    def removed(self, text: str, holder: Any, field: str) -> str:
        if field == "raw" and isinstance(holder, Absence):
            return ""  # its escapes could disguise a copy
        if field == "target" and self._quotes_context(_words(text)):
            return MARK  # a seat searched for it
        if field in QUOTING_FIELDS:
            citation = getattr(holder, "citation", holder)
            found_in_a_file = citation.verified and citation.path
            if found_in_a_file and holder is citation:
                return text  # lines that council took from the repository
            if not found_in_a_file and self._quotes_context(_words(text)):
                return MARK
        places = [found.span() for found in _WORD.finditer(text)]
        copied: set[int] = set()
        for start, run in _runs(_words(text)):
            if run in self._copied:
                copied.update(range(start, start + len(run)))
        pieces, done = [], 0
        for index in sorted(copied):
            if index - 1 not in copied:
                pieces += [text[done : places[index][0]], MARK]
            done = places[index][1]
        return "".join([*pieces, text[done:]])

    def _quotes_context(self, words: Words) -> bool:
        """Whether a quotation comes from the context. One word, or part of one, is enough."""
        phrase = " ".join(words)
        is_passage = phrase in self._context and phrase not in self._recordable
        return is_passage or not self._context_words.isdisjoint(words)


def _words(text: str) -> Words:
    return tuple(word.casefold() for word in _WORD.findall(text))


def _spaced(texts: Iterable[str]) -> str:
    return "\n".join(" ".join(_words(text)) for text in texts)


def _runs(words: Words) -> Iterator[tuple[int, Words]]:
    """Every stretch of up to `_RUN` words, with where it starts."""
    for length in range(1, _RUN + 1):
        for start in range(len(words) - length + 1):
            yield start, words[start : start + length]


def _distinctive_runs(text: str) -> Iterator[Words]:
    """The stretches that a seat would not write by chance."""
    words = _words(text)
    yield words
    yield from (words[start : start + _RUN] for start in range(len(words) - _RUN + 1))
    yield from ((word,) for word in words if _CODE_WORD.fullmatch(word))
    for sentence in map(_words, _SENTENCE_END.split(text)):
        if len(sentence) > 1 and len(" ".join(sentence)) >= _SHORTEST_SENTENCE:
            yield sentence


def _still_usable(synthesis: Synthesis, inputs: DeliberationInput) -> Synthesis:
    """Replaces a title that was all copied, and drops tripwires that lost part of their text."""
    assumptions = []
    for each in synthesis.assumptions:
        whole = [wire for wire in each.tripwires if MARK not in wire.glob + wire.value]
        assumptions.append(each.model_copy(update={"tripwires": whole}))
    title = clip(inputs.question, 100) if synthesis.title.strip(" .") == MARK else synthesis.title
    return synthesis.model_copy(update={"title": title, "assumptions": assumptions})
