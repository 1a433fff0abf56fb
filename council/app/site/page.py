"""One decision as a page that needs no other file."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from council.app.log.read import read_log
from council.app.site import output
from council.app.site.page_data import PageLoader, describe_project
from council.app.site.staleness import StalenessReport, check_staleness
from council.app.workspace import Workspace
from council.model.entry import UnreadableEntry
from council.model.errors import CouncilError
from council.render.html.decision import decision_html
from council.render.html.links import page_name

_NOT_CHECKED = StalenessReport(caveat="Today's code was not checked. `council view` does that.")


@dataclass(frozen=True)
class Page:
    id: str
    html: str
    damage: list[UnreadableEntry]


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
    staleness = check_staleness(workspace, log, only=decision) if check_code else _NOT_CHECKED
    project = describe_project(workspace, staleness.caveat, staleness.tree)
    with closing(PageLoader(workspace, log, project, staleness.health)) as loader:
        page = loader.load(decision)
    return Page(decision.id, decision_html(page, project), page.damage)
