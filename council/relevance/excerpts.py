"""Chooses the sentence that states a record's rule, and the passages that bear on a change."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile

from council.adrs.markup import plain
from council.model.text import clip
from council.relevance.mentions import sentences_of
from council.relevance.passages import Passage
from council.source.words import terms

_LONGEST_RULE = 280
_SHORTEST_RULE = 20
_LONGEST_PASSAGE = 700
_LIST_MARKER = re.compile(r"^[\s>]*(?:[-*+] +|\d{1,3}[.)] +)?")
RULE_WORDS = re.compile(
    r"(?i)\b(?:must|shall|never|always|only|do not|don't|may not|should|chosen option"
    r"|we(?: will|'ll| have)? (?:decided?|choose|chose|adopt|use|propose)|we will"
    r"|doit|devons|muss|debe|deve)\b"
)
_NOT_A_RULE = re.compile(
    r"(?i)\||\[[^\]]*\]:|!\[|<|(?:good|bad|neutral), because|[\w -]{1,20}: \S*$"
)
_PART_WEIGHTS = {"decision": 1.0, "other": 0.6, "context": 0.4, "alternative": 0.1}


@dataclass(frozen=True)
class RecordExcerpt:
    line: int
    text: str


def rule_of(passages: list[Passage], wanted: Mapping[str, float]) -> RecordExcerpt | None:
    """From the decision section if there is one. Among its rules, the nearest to what is wanted."""
    found = list(statements(passages))
    for part in ("decision", "other", "context"):
        if sentences := [
            RecordExcerpt(each.line, text) for each, text in found if each.part == part
        ]:
            break
    else:
        return None
    sentences = [each for each in sentences if len(each.text) >= _SHORTEST_RULE] or sentences
    matches = [_match(each.text, wanted) for each in sentences]
    best = max(matches) or 1

    def worth(number: int) -> float:
        is_rule = bool(RULE_WORDS.search(sentences[number].text))
        return is_rule + 0.75 * (number == 0) + matches[number] / best

    chosen = sentences[max(range(len(sentences)), key=worth)]
    return RecordExcerpt(chosen.line, clip(chosen.text, _LONGEST_RULE))


def passages_about(
    passages: list[Passage], wanted: Mapping[str, float], room: int
) -> list[RecordExcerpt]:
    """The best that fit in `room` characters, in the record's order, each under its heading."""
    body = [each for each in passages if each.rows != [each.heading]]
    scored = [(_match(x.text[:_LONGEST_PASSAGE], wanted) * _PART_WEIGHTS[x.part], x) for x in body]
    scored.sort(key=lambda pair: -pair[0])
    chosen = []
    for score, passage in scored:
        text = passage.text[:_LONGEST_PASSAGE] + " […]" * (len(passage.text) > _LONGEST_PASSAGE)
        rejected = ", an option that was not chosen" * (passage.part == "alternative")
        text = f"({clip(plain(passage.heading), 60)}{rejected}) {text}" if passage.heading else text
        if not score or len(text) > room:
            break
        chosen.append(RecordExcerpt(passage.line, text))
        room -= len(text)
    return sorted(chosen, key=lambda each: each.line)


def statements(passages: list[Passage]) -> Iterator[tuple[Passage, str]]:
    """Each sentence of the prose. One that ends in a colon takes the list that follows it."""
    for number, passage in enumerate(passages):
        for sentence in sentences_of(_words(passage)) if _is_prose(passage) else ():
            if sentence.endswith(":"):
                listed = _introduced(passages[number + 1 : number + 5])
                if not listed and len(sentence) < 2 * _SHORTEST_RULE:
                    continue  # it only introduces an example
                sentence = f"{sentence} {listed or '…'}"
            yield passage, sentence


def _is_prose(passage: Passage) -> bool:
    is_heading = passage.rows == [passage.heading]
    return not (
        passage.is_code or is_heading or _NOT_A_RULE.match(_LIST_MARKER.sub("", passage.rows[0]))
    )


def _introduced(following: list[Passage]) -> str:
    def is_item(passage: Passage) -> bool:
        return not passage.is_code and _LIST_MARKER.sub("", passage.text) != passage.text

    return "; ".join(_words(each).rstrip(".;:") for each in takewhile(is_item, following))


def _words(passage: Passage) -> str:
    return plain(_LIST_MARKER.sub("", passage.text))


def _match(text: str, wanted: Mapping[str, float]) -> float:
    """Long texts hold more terms by chance, so the sum is damped by the length."""
    held = set(terms(text))
    return float(sum(wanted[x] for x in sorted(held) if x in wanted) / (len(held) + 20) ** 0.5)
