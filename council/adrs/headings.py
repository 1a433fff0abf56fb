"""Recognises the headings of a record's main parts. Patterns apply to `heading_key`."""

import re
from functools import lru_cache

from council.adrs.markup import plain
from council.adrs.words import any_of, fold

DECISION = re.compile(
    any_of(
        "(?:the |proposed |final |our |architectur(?:e|al) )?decisions?(?: outcomes?| made| taken)?"
        "(?: (?:and|&|et) .*| ?[:(/-].*)?, outcome, chosen (?:option|solution),"
        "recommendation, resolution,"
        "entscheidung(?:sergebnis)?, ergebnis(?: der entscheidung)?, decisao, decisione,"
        "beslissing, besluit, beslut(?:ning)?, decyzja, resultado d[ea] (?:la )?decis.*,"
        "resultat de la decision,"
        "решение, 決定(?:事項|内容|結果)?, 决策(?:结果)?, 决定, 결정(?: 사항)?"
    )
)
GIST = re.compile(
    any_of(
        "tl;? ?dr, summary, abstract, what, (?:proposed )?solution, proposal, conclusion, resume"
    )
)
CONTEXT = re.compile(
    any_of("context[eo]?(?: .*)?, kontext.*, background, problem.*, consequences, options, 背景")
)
_DECORATION = re.compile(r"^[\W\d_]+")


@lru_cache(maxsize=512)  # records share their headings
def heading_key(text: str) -> str:
    """Returns the heading in lower case, without accents, markup, numbering or emoji."""
    return _DECORATION.sub("", fold(plain(text[:200]))).rstrip(" :*_?\uff1a")
