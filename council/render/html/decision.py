"""One decision's page."""

from itertools import combinations

from council.model.comparison import Comparison, compare
from council.model.entry import Entry
from council.model.opinion import Citation, Review, Score
from council.model.state import Decision
from council.model.synthesis import Standing
from council.render.html.page_data import Excerpt, Health, Project
from council.render.html.prose import ProseWriter
from council.render.html.seat_names import as_displayed
from council.render.html.shell import site_page, standalone
from council.render.urls import RepositoryUrls

# Pairs grow with the square. Past this many verdicts, each is set only against the one before
# it, the first and the last.
_EVERY_PAIR_UP_TO = 12
_MOST_EVIDENCE = 500


class VerdictSection:
    """One verdict on the page. Its anchors are numbered, so no record text gets into them."""

    def __init__(
        self, number: int, entry: Entry, urls: RepositoryUrls, excerpts: dict[str, Excerpt]
    ) -> None:
        self.number, self.entry, self._urls = number, entry, urls
        shown = enumerate(entry.meta.evidence[:_MOST_EVIDENCE], 1)
        self.evidence = [(f"v{number}-e{n}", item, excerpts.get(item.id)) for n, item in shown]
        self.writer = ProseWriter({item.id: anchor for anchor, item, _ in self.evidence})
        self.opinions = {opinion.seat: opinion for opinion in entry.opinions}
        self.challenges = [review for review in entry.reviews if review.challenge]
        self.fallen = [finding for finding in entry.verdict.findings if not finding.stands]
        # The number of a seat's bloc in the vote sets its colour.
        blocs = enumerate(entry.verdict.vote.blocs, 1)
        self.blocs = {seat: n for n, bloc in blocs for seat in bloc.seats}
        voted = {*self.blocs, *entry.verdict.vote.abstained}
        self.absent = [seat.name for seat in entry.meta.panel if seat.name not in voted]
        # Each seat's own finding leads to the pooled finding that it became.
        self.finding_anchors = {
            key: f"v{number}-f{n}"
            for n, finding in enumerate(entry.verdict.findings, 1)
            for key in (finding.id, *finding.duplicates, *(each.id for each in finding.accounts))
        }

    def placings(self, review: Review) -> list[tuple[str, int | None, Score | None]]:
        """Each opinion's seat, with the place and the scores that one reviewer gave it."""
        ranking = review.ranking if review.valid_ballot else []
        places = {label: place for place, label in enumerate(ranking, 1)}
        scores = {score.label: score for score in review.scores}
        return [(x.seat, places.get(x.label), scores.get(x.label)) for x in self.entry.opinions]

    def rank(self, standing: Standing) -> str:
        ranks = [each.rank for each in self.entry.verdict.ranking]
        return f"{standing.rank} (tied)" if ranks.count(standing.rank) > 1 else str(standing.rank)

    def source(self, citation: Citation) -> str | None:
        """Links to the cited line on the forge, where a commit is known to hold it."""
        anchor = self.entry.meta.anchor
        head = None if anchor.uncommitted else anchor.head
        if citation.side == "old" and citation.path:
            return self._urls.file(anchor.base, anchor.path_before(citation.path), citation.line)
        return self._urls.file(head, citation.path, citation.line)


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
        VerdictSection(number, entry, project.urls, excerpts[entry.meta.id])
        for number, entry in enumerate(with_verdicts, 1)
    ]
    by_id = {verdict.entry.meta.id: verdict for verdict in verdicts}
    # An existing ADR can be compared with a verdict, but is shown in its own words.
    from_panels = [x for x in verdicts if not (decision.adr and x.entry.meta.id == decision.id)]
    context = shown | {
        "tab": None,
        "decision": decision,
        "entries": entries,
        "project": project,
        "health": health,
        "verdicts": verdicts,
        "by_id": by_id,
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
