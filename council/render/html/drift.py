"""Marks the sentences of an ADR whose code has gone or come, each with the commit that did it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from html import unescape

from council.render.html.page_data import DriftNote
from council.render.html.shell import fragment
from council.render.urls import RepositoryUrls

# These match only what nh3 has written.
_TAG = re.compile(r'(<[^"<>]*(?:"[^"]*"[^"<>]*)*>)')
_BLOCK_TAG = re.compile(r"</?(?:p|pre|h\d|[uod]l|li|d[dt]|t[dhr]|table|div|blockquote|summary)\b")
_NOTE_FOLLOWS = re.compile(r"</(?:pre|h\d)>")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(\s+)(?![a-z\s])|(?<=。)()")


@dataclass
class _Sentence:
    """A sentence, or a line of code, as places in the list of a document's tags and texts."""

    places: list[int] = field(default_factory=list)
    text: str = ""  # with the tags within it, since a link's address may hold the name
    block_end: int = -1


def with_drift(html: str, source: str, notes: Sequence[DriftNote], urls: RepositoryUrls) -> str:
    """Marks sanitized HTML. `source` is the text that the notes' line numbers count in."""
    if not notes:
        return html
    pieces, sentences = _split(html)
    lines = dict(enumerate(source.split("\n"), 1))
    marked: set[int] = set()
    by_block: dict[int, list[DriftNote]] = defaultdict(list)
    for note in notes:
        if sentence := _sentence_of(note.name, lines.get(note.line or 0, ""), sentences):
            marked.update(sentence.places)
            by_block[sentence.block_end].append(note)
    first = min(marked, default=None)
    for place in marked:
        anchor = ' id="drift"' if place == first else ""
        pieces[place] = f'<mark class="drift"{anchor}>{pieces[place]}</mark>'
    for end, found in by_block.items():
        said = fragment("drift.html", notes=found, urls=urls)
        pieces[end] = pieces[end] + said if _NOTE_FOLLOWS.match(pieces[end]) else said + pieces[end]
    return "".join(pieces)


def _split(html: str) -> tuple[list[str], list[_Sentence]]:
    """Cuts HTML into tags and texts, so that no text spans two sentences."""
    pieces: list[str] = []
    sentences, block, in_code = [], [_Sentence()], False
    for index, piece in enumerate([*_TAG.split(html), ""]):
        if index % 2 == 0:
            parts = re.split(r"(\n\s*)", piece) if in_code else _SENTENCE_END.split(piece)
            for number, part in enumerate(each for each in parts if each is not None):
                if number % 2:
                    block.append(_Sentence())
                elif part.strip() or (part and block[-1].places):
                    block[-1].places.append(len(pieces))
                    block[-1].text += unescape(part)
                pieces.append(part)
            continue
        if not piece or _BLOCK_TAG.match(piece):
            for sentence in block:
                sentence.block_end = len(pieces)
            sentences += [each for each in block if each.places]
            block, in_code = [_Sentence()], piece.startswith("<pre")
        elif piece.startswith("<a "):
            block[-1].text += piece
        pieces.append(piece)
    return pieces, sentences


def _sentence_of(name: str, line: str, sentences: list[_Sentence]) -> _Sentence | None:
    """Of the sentences that have the name, the one most like the line of source that has it."""
    whole = re.compile(rf"(?<!\w){re.escape(name.strip('./'))}(?!\w)")
    words = _words(line)

    def likeness(sentence: _Sentence) -> float:
        own = _words(sentence.text)
        return len(words & own) / (len(words | own) or 1)

    candidates = [each for each in sentences if whole.search(each.text)]
    if not candidates:  # the name was in the address of a link that leads nowhere
        candidates = [each for each in sentences if likeness(each) > 0.3]
    return max(candidates, key=likeness, default=None)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
