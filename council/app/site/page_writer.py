"""Prints many decisions' pages, on several cores."""

import math
from collections.abc import Callable, Container, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from council.app.aside import aside, cores
from council.app.site.folder import SiteFolder
from council.app.site.page_data import PageSummary, load_page_data
from council.app.workspace import Workspace
from council.model.entry import Entry, UnreadableEntry
from council.render.escape import visible
from council.render.html.links import page_name
from council.render.html.page_data import Project
from council.store.index import searchable_text

_FEWEST_PAGES = 20  # that repay starting a process
_MOST_PROCESSES = 4


@dataclass(frozen=True)
class Printed:
    text: str  # for the search
    sources: list[str]
    damage: list[UnreadableEntry]


@dataclass(frozen=True)
class PageWriter:
    workspace: Workspace
    project: Project
    folder: SiteFolder
    pages: Container[str]

    def print_all(self, summaries: Sequence[PageSummary]) -> list[Printed]:
        size = max(_FEWEST_PAGES, math.ceil(len(summaries) / min(cores(), _MOST_PROCESSES)))
        shares = [summaries[start : start + size] for start in range(0, len(summaries), size)]
        with ExitStack() as running:
            jobs: list[Callable[[], list[Printed]]] = [
                partial(self._print_share, share) for share in shares
            ]
            results = [*jobs[:1], *(running.enter_context(aside(job)) for job in jobs[1:])]
            return [page for result in results for page in result()]

    def _print_share(self, summaries: Sequence[PageSummary]) -> list[Printed]:
        return [self._print(each) for each in summaries]

    def _print(self, summary: PageSummary) -> Printed:
        from council.render.html.decision import decision_html

        page_data, document = load_page_data(self.workspace, summary, self.project, self.pages)
        name = f"decisions/{page_name(summary.decision.id)}"
        self.folder.write(name, decision_html(page_data, self.project, in_site=True))
        texts = [_text(each) for each in page_data.entries]
        texts += [document.text] if document else []
        lines = dict.fromkeys("\n".join([*texts, summary.decision.id]).split("\n"))
        text = visible(" ".join(filter(None, lines)).replace("`", ""))
        damage = page_data.damage[len(summary.damage) :]
        return Printed(text, document.files if document else [], damage)


def _text(entry: Entry) -> str:
    texts = [searchable_text(entry), *(review.challenge for review in entry.reviews)]
    for opinion in entry.opinions:
        texts += [opinion.recommendation, *(reason.text for reason in opinion.reasons)]
        texts += [opinion.would_change_mind, *opinion.tradeoffs, *opinion.assumptions]
    return "\n".join(texts)
