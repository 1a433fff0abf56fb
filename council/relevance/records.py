"""The text by which each decision is matched with code."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from council.adrs.sources import CommitTree, Unreadable, WorkTree
from council.model.state import Decision
from council.repo.repository import Repository


@dataclass(frozen=True)
class Record:
    decision: Decision
    title: str
    text: str  # not yet redacted
    is_file: bool  # the text is an ADR's own, so its line numbers mean something

    @property
    def scope(self) -> list[str]:
        """The paths that council holds for it. Those that an ADR names are found in its text."""
        return self.decision.recorded_paths if self.is_file else self.decision.paths


def read_records(
    repo: Repository, decisions: Sequence[Decision], at: str | None
) -> dict[str, Record]:
    """Gives each decision's record by id. Of an ADR that cannot be shown, it has the summary."""
    texts = {}
    if adrs := [each.adr for each in decisions if each.adr and not each.adr.withheld]:
        source = CommitTree(repo, at) if at else WorkTree(repo)
        source.prepare({adr.path for adr in adrs}.intersection(source.files) if at else ())
        for adr in adrs:
            with suppress(Unreadable):
                texts[adr.id] = adr.own_text(source.text(adr.path))
    return {
        each.id: Record(
            each, _title_of(each), texts.get(each.id) or _text_of(each), each.id in texts
        )
        for each in decisions
    }


def _title_of(decision: Decision) -> str:
    """An embedded panel's title is its prose, which later panels are not given."""
    first = decision.entries[0] if decision.entries and not decision.adr else None
    return first.question if first and first.embedded else decision.title


def _text_of(decision: Decision) -> str:
    """The decision in the shape of an ADR, so that one reader serves both."""
    verdict = decision.operative
    assumptions = verdict.assumptions if verdict and not verdict.embedded else []
    sections = {
        "Context": [entry.question for entry in decision.entries[:1]],
        "Decision": [decision.summary],
        "Assumptions": [each.text for each in assumptions],
    }
    rows = [_title_of(decision)]
    for heading, texts in sections.items():
        rows += [f"## {heading}", *texts] if any(texts) else []
    return "\n\n".join(rows)
