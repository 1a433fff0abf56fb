"""Makes each decision's page, for the site or as a file that needs no other."""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from council.app.log.read import Log, load_timeline, read_adr_text, read_log
from council.app.site import output
from council.app.site.adr import AdrResources
from council.app.site.excerpts import CitedEvidence
from council.app.site.staleness import NOT_CHECKED, check_staleness
from council.app.workspace import Workspace
from council.model.entry import DamagedEntry, Entry, UnreadableEntry
from council.model.errors import CouncilError
from council.model.state import Decision
from council.render.html.decision import decision_html
from council.render.html.document import document_html
from council.render.html.drift import with_drift
from council.render.html.page_data import Project, StalenessReport, page_name
from council.render.urls import RepositoryUrls
from council.repo.file_versions import FileVersions
from council.repo.listing import origin_url
from council.repo.objects import ReadBlob, blob_reader


class Page(NamedTuple):
    id: str
    html: str
    damage: list[UnreadableEntry]
    entries: list[Entry]
    adr_html: str  # an existing ADR's own text, or empty


def decision_page(workspace: Workspace, reference: str, check_code: bool = True) -> str:
    return _page(workspace, reference, check_code).html


def pages_folder(workspace: Workspace) -> Path:
    return workspace.repo.worktree_cache / "pages"


def write_page(workspace: Workspace, reference: str, file: Path | None = None) -> tuple[Page, Path]:
    """Writes the page to `file`, or else under the git directory, where nothing is committed."""
    target = file and output.destination(workspace, file)
    if target and target.is_dir():
        raise CouncilError(f"{file} is a folder.", "For one decision, --output names a file.")
    page = _page(workspace, reference)
    if target:
        output.refuse_foreign([target])
    target = target or pages_folder(workspace) / page_name(page.id)
    target.parent.mkdir(parents=True, exist_ok=True)
    output.write(target, page.html, "page")
    return page, target


def _page(workspace: Workspace, reference: str, check_code: bool = True) -> Page:
    log = read_log(workspace)
    decision = log.find(reference)
    staleness = check_staleness(workspace, log, only=decision) if check_code else NOT_CHECKED
    with blob_reader(workspace.repo) as read:
        return PageMaker(workspace, log, staleness, read, only=decision).page(decision)


def describe_project(workspace: Workspace, staleness: StalenessReport = NOT_CHECKED) -> Project:
    repo = workspace.repo
    urls, head = RepositoryUrls.of(origin_url(repo)), repo.head()
    name = urls.home.removesuffix("/-").rpartition("/")[2] or repo.root.name
    edited = staleness.tree not in ("HEAD", repo.tree_of(head))
    return Project(name, urls, staleness.caveat, head, edited)


class PageMaker:
    """Makes the pages of a site, which link to each other, or else the page of the `only` one."""

    def __init__(
        self,
        workspace: Workspace,
        log: Log,
        staleness: StalenessReport,
        read: ReadBlob,
        only: Decision | None = None,
    ) -> None:
        self._workspace, self._log, self._staleness = workspace, log, staleness
        self._in_site = set() if only else {each.id for each in log.decisions}
        self._relatives = _relatives(log.decisions)
        self.project = describe_project(workspace, staleness)
        entries = [entry for each in ([only] if only else log.decisions) for entry in each.entries]
        if log.decisions and not only and not any(entry.seats for entry in entries):
            self.project = self.project._replace(shows_seats=False)
        since = min((entry.time for entry in entries), default=datetime.now(UTC))
        records = workspace.settings.records
        versions = FileVersions(workspace.repo, read, staleness.tree, since, records)
        self._evidence = CitedEvidence(workspace, log, read, versions)

    def page(self, decision: Decision) -> Page:
        workspace, urls = self._workspace, self.project.urls
        entries, unread = load_timeline(workspace, decision) if decision.entries else ([], [])
        damage = self._known_damage(decision) + unread
        health = self._staleness.of(decision)
        source = adr_html = ""
        if adr := decision.adr:
            resources = AdrResources(workspace, adr, urls, self._in_site)
            try:
                source = read_adr_text(workspace, adr)
                adr_html = document_html(adr, source, resources.image, resources.link)
            except DamagedEntry as error:
                damage.append(error.unreadable)
        html = decision_html(
            decision,
            entries,
            self._evidence.of(entries),
            self.project,
            health,
            in_site=bool(self._in_site),
            damage=damage,
            relatives=self._relatives.get(decision.id, []),
            adr_html=with_drift(adr_html, source, health.notes, urls),
        )
        return Page(decision.id, html, damage, entries, adr_html)

    def _known_damage(self, decision: Decision) -> list[UnreadableEntry]:
        """Returns the entries of this decision that were left out when the log was read."""
        later = (entry for entry in decision.entries if entry.id != decision.id)
        folders = {decision.path, *(entry.path.rpartition("/")[0] for entry in later)}
        return [x for x in self._log.damage if folders & {x.path, x.path.rpartition("/")[0]}]


def _relatives(decisions: list[Decision]) -> dict[str, list[tuple[str, Decision]]]:
    """The decisions that each one supersedes or is superseded by, with the words for that."""
    by_id, found = {each.id: each for each in decisions}, defaultdict(list)
    for each in decisions:
        if successor := by_id.get(each.superseded_by or ""):
            found[each.id].append(("Superseded by", successor))
            found[successor.id].append(("Supersedes", each))
        if each.status == "proposed":
            named = dict.fromkeys(key for entry in each.entries for key in entry.supersedes)
            found[each.id] += [("Would supersede", by_id[key]) for key in named if key in by_id]
    return found
