"""Applies the ignore rules and the redactor to a whole value, however deeply it is nested.

Whatever is sent to seats, stored, or read back to be shown passes through it. Other code redacts
only text that it is about to shorten, or that needs its whole file to be recognised as a secret.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from typing import Any, TypeVar

from council.model.adr import Adr
from council.model.deliberation import DeliberationInput
from council.model.entry import Entry
from council.model.evidence import Evidence, Omission
from council.model.state import EntrySummary
from council.model.synthesis import Tripwire
from council.model.walk import placed_texts, rewritten
from council.privacy.redaction import Redactor

T = TypeVar("T")

WITHHELD = "Withheld by .councilignore"
QUOTING_FIELDS = ("quote", "quoted", "excerpt")


@dataclass(frozen=True)
class Screen:
    redact: Redactor
    ignored: Callable[[str], bool]

    def __call__(self, value: T) -> T:
        """The value without secrets, and without quotations from ignored files."""
        redact_once = cache(self.redact)  # half the texts of an entry are repeats
        return rewritten(value, partial(self._text, redact_once))

    def stored(self, entry: Entry) -> Entry:
        """Screens an entry that was read back. Most are clean, which one search can tell."""
        placed = placed_texts(entry)
        quoting = [holder for _, holder, field in placed if field in QUOTING_FIELDS]
        joined = "\n\n".join({text: None for text, _, _ in placed})
        is_clean = self.redact(joined) == joined and not any(map(self._is_of_ignored_file, quoting))
        return entry if is_clean else self(entry)

    def inputs(self, inputs: DeliberationInput) -> DeliberationInput:
        """Items from ignored files are taken out, and listed as omitted."""
        items, omitted = [], list(inputs.pack.omitted)
        for item in inputs.pack.items:
            if item.path and self.ignored(item.path):
                unread = item.kind == "diff" and inputs.ballot == "change"
                reason = "kept from the seats"
                omitted.append(
                    Omission(what=item.path, reason=reason, unread="diff" if unread else None)
                )
            else:
                items.append(item)
        pack = inputs.pack.model_copy(update={"items": items, "omitted": omitted})
        return self(replace(inputs, pack=pack))

    def summaries(self, summaries: Sequence[EntrySummary]) -> list[EntrySummary]:
        suspect = self._hold_secrets(list(map(_prose, summaries)))
        pairs = zip(summaries, suspect, strict=True)
        return [_redacted(each, self.redact) if found else each for each, found in pairs]

    def indexed_summaries(self, summaries: Sequence[EntrySummary]) -> list[EntrySummary]:
        """Hides this environment's keys in summaries that `for_index` has already redacted."""
        holds_key = self.redact.holds_key
        return [_redacted(x, self.redact) if holds_key(_prose(x)) else x for x in summaries]

    def adrs(self, adrs: list[Adr]) -> list[Adr]:
        """An ignored ADR keeps its status and its paths, and loses its words."""
        wordless = {"title": WITHHELD, "summary": "", "status_text": "", "withheld": True}
        adrs = [adr.model_copy(update=wordless) if self.ignored(adr.path) else adr for adr in adrs]
        suspect = self._hold_secrets([f"{x.title}\n{x.summary}\n{x.status_text}" for x in adrs])
        return [self(adr) if found else adr for adr, found in zip(adrs, suspect, strict=True)]

    def _hold_secrets(self, texts: list[str]) -> list[bool]:
        """Whether each text holds a secret. One search of them all is far quicker than many."""
        lines = iter(self.redact("\n".join(texts)).split("\n"))
        return [text != "\n".join(islice(lines, text.count("\n") + 1)) for text in texts]

    def _text(self, redact: Callable[..., str], text: str, holder: Any, field: str) -> str:
        if field in QUOTING_FIELDS and self._is_of_ignored_file(holder):
            return ""
        is_content = field == "text" and isinstance(holder, Evidence)
        return redact(text, holder.path if is_content else None)

    def _is_of_ignored_file(self, holder: Any) -> bool:
        """Whether it names an ignored file. A seat may misname one, so its citation counts too."""
        fields = vars(holder)
        paths = (fields.get("path"), getattr(fields.get("citation"), "path", None))
        return any(map(self.ignored, filter(None, paths)))


def for_index(summaries: Sequence[EntrySummary]) -> list[EntrySummary]:
    """Redacts summaries by pattern alone, since an index serves every environment."""
    return Screen(Redactor({}), lambda path: False).summaries(summaries)


def _redacted(summary: EntrySummary, redact: Redactor) -> EntrySummary:
    """Redacts all but the tripwires, which are searched for in the code as written."""

    def text_unless_searched(text: str, holder: Any, field: str) -> str:
        return text if isinstance(holder, Tripwire) else redact(text)

    return rewritten(summary, text_unless_searched)


def _prose(summary: EntrySummary) -> str:
    """Joins a summary's free text. Walking every field of a long log would be too slow."""
    texts = [summary.title, summary.author, summary.question, summary.text, summary.recommendation]
    texts += [summary.verdict or "", summary.anchor.branch or ""]
    return "\n".join([*texts, *(each.text for each in summary.assumptions)])
