"""Chooses the sentences of a record that today's code could bear out or contradict."""

import re
from collections.abc import Container
from typing import NamedTuple

from council.model.text import clip
from council.relevance.mentions import CODE_SPAN, Mention, has_name, mentions_of
from council.relevance.passages import RULE_WORDS, Passage, statements

_SHORTEST, _LONGEST = 20, 320
_LEAST_WORTH = 3
_NAMES_A_CLAIM = 3
_NAME = re.compile(r"[\w./*-]*[^\W\d]{2}[\w./*-]*")


class Claim(NamedTuple):
    line: int  # where its paragraph starts
    sentence: str
    names: list[Mention]
    certain: list[str]  # those of its names that are surely code, and not just spelled like it

    @property
    def text(self) -> str:
        return f"{self.sentence} (ADR line {self.line})"


def claims_of(passages: list[Passage], gone: Container[str], most: int) -> list[Claim]:
    """The best claims, in the record's order.

    Those that name code which is `gone` are preferred, and then those that are in the decision
    section, state a rule or name code.
    """
    mentions = [each for each in mentions_of(passages) if _NAME.fullmatch(each.name)]
    marked = " ".join(span for each in passages for span in CODE_SPAN.findall(each.text))
    sure = {x.name for x in mentions if x.name in gone or has_name(marked, x.name)}
    mentions.sort(key=lambda each: (each.name not in gone, each.name not in sure))
    claims: dict[str, Claim] = {}
    worths: dict[str, int] = {}
    for passage, whole in statements(passages):
        if passage.part in ("context", "alternative") or len(whole) < _SHORTEST or whole[-1] == "?":
            continue
        sentence = clip(whole, _LONGEST)
        names = [each for each in mentions if has_name(sentence, each.name)][:_NAMES_A_CLAIM]
        certain = [each.name for each in names if each.name in sure]
        worth = 3 * (passage.part == "decision") + 2 * bool(RULE_WORDS.search(sentence))
        worth += 3 * bool(certain) + 5 * any(name in gone for name in certain)
        if worth >= _LEAST_WORTH and sentence not in claims:
            claims[sentence] = Claim(passage.line, sentence, names, certain)
            worths[sentence] = worth
    best = sorted(worths, key=lambda sentence: -worths[sentence])[:most]
    return [claim for sentence, claim in claims.items() if sentence in best]
