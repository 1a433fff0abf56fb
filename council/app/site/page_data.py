"""Gathers what each decision's page shows."""

from collections import defaultdict

from council.app.log.read import Log, load_timeline, read_adr_text
from council.app.site.adr import AdrResources
from council.app.site.excerpts import CitedEvidence
from council.app.workspace import Workspace
from council.model.entry import DamagedEntry, UnreadableEntry
from council.model.state import Decision
from council.render.html.document import document_html
from council.render.html.drift import with_drift
from council.render.html.page_data import DecisionPageData, Health, Project, Relative
from council.render.html.snippets import html_text
from council.render.urls import RepositoryUrls
from council.repo.listing import origin_url


def describe_project(workspace: Workspace, caveat: str = "", tree: str = "") -> Project:
    urls = RepositoryUrls.of(origin_url(workspace.repo))
    name = urls.home.removesuffix("/-").rpartition("/")[2] or workspace.repo.root.name
    head = workspace.repo.head()
    edited = bool(tree) and tree != workspace.repo.tree_of(head)
    return Project(name, urls, caveat, head, edited, tree=tree)


class PageLoader:
    """Reads the pages of one log. With `in_site`, an ADR's links lead to the other ADRs' pages."""

    def __init__(
        self,
        workspace: Workspace,
        log: Log,
        project: Project,
        health: dict[str, Health],
        in_site: bool = False,
    ) -> None:
        self._workspace, self._project, self._health = workspace, project, health
        self._pages = {each.id for each in log.decisions} if in_site else set()
        self._relatives = _relatives(log.decisions)
        self._evidence = CitedEvidence(workspace, log.decisions, project.tree or "HEAD")
        self._damage = defaultdict(list)  # by the damaged folder, and by its parent
        for item in log.damage:
            for folder in (item.path, item.path.rpartition("/")[0]):
                self._damage[folder].append(item)

    def close(self) -> None:
        self._evidence.close()

    def load(self, decision: Decision) -> DecisionPageData:
        workspace = self._workspace
        entries, damage = load_timeline(workspace, decision) if decision.entries else ([], [])
        health = self._health.get(decision.id, Health([], []))
        text = html = ""
        if adr := decision.adr:
            resources = AdrResources(workspace, adr, self._project.urls, self._pages)
            try:
                source = read_adr_text(workspace, adr)
                html = document_html(adr, source, resources.image, resources.link)
                text = html_text(html)
                html = with_drift(html, source, health.notes, self._project.urls)
            except DamagedEntry as error:
                damage.append(error.unreadable)
        return DecisionPageData(
            decision,
            entries,
            damage=self._known_damage(decision) + damage,
            health=health,
            relatives=self._relatives.get(decision.id, []),
            excerpts=self._evidence.of(entries),
            adr_text=text,
            adr_html=html,
        )

    def _known_damage(self, decision: Decision) -> list[UnreadableEntry]:
        """Returns the entries of this decision that were left out when the log was read."""
        later = (entry for entry in decision.entries if entry.id != decision.id)
        folders = {decision.path, *(entry.path.rpartition("/")[0] for entry in later)}
        return [item for folder in sorted(folders) for item in self._damage.get(folder, ())]


def _relatives(decisions: list[Decision]) -> dict[str, list[Relative]]:
    by_id, found = {each.id: each for each in decisions}, defaultdict(list)
    for each in decisions:
        if successor := by_id.get(each.superseded_by or ""):
            found[each.id].append(
                Relative("Superseded by", successor.id, successor.title, successor.label)
            )
            found[successor.id].append(Relative("Supersedes", each.id, each.title, each.label))
        if each.status == "proposed":
            named = dict.fromkeys(key for entry in each.entries for key in entry.supersedes)
            found[each.id] += [
                Relative("Would supersede", key, by_id[key].title) for key in named if key in by_id
            ]
    return found
