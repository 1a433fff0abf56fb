"""Gathers what each decision's page shows."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from typing import TYPE_CHECKING

from council.app.log.read import Log, load_timeline
from council.app.workspace import Workspace
from council.model.entry import DamagedEntry, UnreadableEntry
from council.model.state import Decision
from council.render.html.page_data import DecisionPageData, Health, Project, Relative
from council.render.urls import RepositoryUrls

if TYPE_CHECKING:
    from council.app.site.adr import AdrDocument


@dataclass(frozen=True)
class PageSummary:
    """What is known of a decision before any of its files is read."""

    decision: Decision
    health: Health
    relatives: list[Relative]
    damage: list[UnreadableEntry]


def describe_project(workspace: Workspace) -> Project:
    repo = workspace.repo
    urls = RepositoryUrls.of(repo.text("config", "--get", "remote.origin.url", allow=(1,)))
    name = urls.home.removesuffix("/-").rpartition("/")[2] or repo.root.name
    return Project(name, urls)


def summaries(log: Log, wanted: list[Decision], health: dict[str, Health]) -> list[PageSummary]:
    relatives, unchecked = _relatives(log.decisions), Health([], [])
    damage = defaultdict(list)
    for item in log.damage:
        for folder in (item.path, item.path.rpartition("/")[0]):
            damage[folder].append(item)
    found = []
    for each in wanted:
        folders = {each.path, *(e.path.rpartition("/")[0] for e in each.entries if e.id != each.id)}
        damaged = [item for folder in sorted(folders) for item in damage.get(folder, ())]
        found.append(
            PageSummary(each, health.get(each.id, unchecked), relatives.get(each.id, []), damaged)
        )
    return found


def load_page_data(
    workspace: Workspace, summary: PageSummary, project: Project, pages: Container[str] = ()
) -> "tuple[DecisionPageData, AdrDocument | None]":
    decision, document = summary.decision, None
    entries, damage = load_timeline(workspace, decision) if decision.entries else ([], [])
    if decision.adr:
        from council.app.site.adr import AdrDocument

        try:
            document = AdrDocument(workspace, decision.adr, project.urls, pages)
        except DamagedEntry as error:
            damage.append(error.unreadable)
    html = document.html if document else ""
    damage = summary.damage + damage
    return DecisionPageData(
        decision, entries, damage, summary.health, summary.relatives, html
    ), document


def _relatives(decisions: list[Decision]) -> dict[str, list[Relative]]:
    by_id, found = {each.id: each for each in decisions}, defaultdict(list)
    for each in decisions:
        if successor := by_id.get(each.superseded_by or ""):
            found[each.id].append(Relative("Superseded by", successor.id, successor.title))
            found[successor.id].append(Relative("Supersedes", each.id, each.title))
        if each.status == "proposed":
            named = dict.fromkeys(key for entry in each.entries for key in entry.supersedes)
            found[each.id] += [
                Relative("Would supersede", key, by_id[key].title) for key in named if key in by_id
            ]
    return found
