"""One decision's page."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from council.model.comparison import Comparison, compare
from council.model.entry import Entry
from council.model.evidence import EvidenceRef
from council.model.opinion import Citation, Opinion, Review, Score
from council.model.state import Decision
from council.render.html.page_data import Excerpt, Health, Project
from council.render.html.prose import ProseWriter
from council.render.html.seat_names import as_displayed
from council.render.html.shell import site_page, standalone

# Pairs grow with the square. Past this many verdicts, each is set only against the one before
# it, the first and the last.
_EVERY_PAIR_UP_TO = 12
_MOST_EVIDENCE = 500


@dataclass
class VerdictSection:
    """One verdict on the page. Its anchors are numbered, so no record text gets into them."""

    number: int
    entry: Entry
    project: Project
    excerpts: dict[str, Excerpt]  # of the items that it cites, by id

    @cached_property
    def evidence(self) -> list[tuple[str, EvidenceRef]]:
        shown = self.entry.meta.evidence[:_MOST_EVIDENCE]
        return [(f"v{self.number}-e{index}", item) for index, item in enumerate(shown, 1)]

    @cached_property
    def writer(self) -> ProseWriter:
        return ProseWriter({item.id: anchor for anchor, item in self.evidence})

    @cached_property
    def opinions(self) -> dict[str, Opinion]:
        return {opinion.seat: opinion for opinion in self.entry.opinions}

    @cached_property
    def blocs(self) -> dict[str, int]:
        """Maps each seat to the number of its bloc in the vote, which sets its colour."""
        numbered = enumerate(self.entry.verdict.vote.blocs, 1)
        return {seat: number for number, bloc in numbered for seat in bloc.seats}

    @cached_property
    def finding_anchors(self) -> dict[str, str]:
        """Maps the id of each seat's finding to the anchor of the pooled finding it became."""
        return {
            key: f"v{self.number}-f{index}"
            for index, finding in enumerate(self.entry.verdict.findings, 1)
            for key in (finding.id, *finding.duplicates, *(each.id for each in finding.accounts))
        }

    def placings(self, review: Review) -> list[tuple[int | None, Score | None]]:
        """The place and the scores that one reviewer gave each opinion."""
        ranking = review.ranking if review.valid_ballot else []
        places = {label: place for place, label in enumerate(ranking, 1)}
        scores = {score.label: score for score in review.scores}
        labels = (opinion.label for opinion in self.entry.opinions)
        return [(places.get(label), scores.get(label)) for label in labels]

    def source(self, citation: Citation) -> str | None:
        """Links to the cited line on the forge, where a commit is known to hold it."""
        anchor = self.entry.meta.anchor
        head = None if anchor.uncommitted else anchor.head
        if citation.side == "old" and citation.path:
            return self.project.urls.file(
                anchor.base, anchor.path_before(citation.path), citation.line
            )
        return self.project.urls.file(head, citation.path, citation.line)


def decision_html(
    decision: Decision,
    entries: list[Entry],
    excerpts: dict[str, dict[str, Excerpt]],
    project: Project,
    health: Health,
    in_site: bool,
    **shown: object,
) -> str:
    """`excerpts` go by the entry's id and then the item's. `shown` goes to the template as is."""
    entries = as_displayed(entries)
    with_verdicts = (entry for entry in entries if entry.synthesis)
    verdicts = [
        VerdictSection(number, entry, project, excerpts[entry.meta.id])
        for number, entry in enumerate(with_verdicts, 1)
    ]
    by_id = {verdict.entry.meta.id: verdict for verdict in verdicts}
    # An existing ADR can be compared with a verdict, but is shown in its own words.
    from_panels = [x for x in verdicts if not (decision.adr and x.entry.meta.id == decision.id)]
    context = shown | {
        "decision": decision,
        "entries": entries,
        "project": project,
        "health": health,
        "verdicts": verdicts,
        "by_id": by_id,
        "wires": dict(zip((wire for _, wire in decision.wires), health.wires, strict=False)),
        "latest": from_panels[-1] if from_panels else None,
        "earlier": from_panels[-2::-1],
        "pairs": _pairs(verdicts, by_id, entries),
    }
    if in_site:
        return site_page("decision.html", "../", context)
    return standalone("decision.html", "base.css decision.css document.css", "page.js", context)


def _pairs(
    verdicts: list[VerdictSection], by_id: dict[str, VerdictSection], timeline: list[Entry]
) -> list[tuple[VerdictSection, VerdictSection, Comparison]]:
    """Lists the verdicts to compare, starting with the newest and the one that it answers."""
    last = len(verdicts) - 1
    if last < 1:
        return []
    answered = by_id.get(verdicts[last].entry.meta.earlier or "", verdicts[last - 1])
    wanted = [(min(answered.number, last) - 1, last)]
    if last < _EVERY_PAIR_UP_TO:
        wanted += combinations(range(last + 1), 2)
    else:
        wanted += [pair for n in range(1, last) for pair in ((0, n), (n - 1, n), (n, last))]
        wanted.append((0, last))
    chosen = ((verdicts[then], verdicts[now]) for then, now in dict.fromkeys(wanted))
    return [(then, now, compare(then.entry, now.entry, timeline)) for then, now in chosen]
