"""One decision as a page that needs no other file."""

from dataclasses import dataclass, replace
from pathlib import Path

from council.app.site import output
from council.app.site.page_data import describe_project, load_page_data, summaries
from council.app.site.staleness import check_staleness
from council.app.workspace import Workspace
from council.model.entry import UnreadableEntry
from council.model.errors import CouncilError
from council.render.html.links import page_name
from council.render.html.shell import load_templates


@dataclass(frozen=True)
class Page:
    id: str
    html: str
    damage: list[UnreadableEntry]


def decision_page(workspace: Workspace, reference: str) -> str:
    return _page(workspace, reference).html


def write_page(workspace: Workspace, reference: str, file: Path | None = None) -> tuple[Page, Path]:
    """By default it goes under the git directory, where nothing is ever committed."""
    target = file and output.destination(workspace, file)
    if target and target.is_dir():
        raise CouncilError(f"{file} is a folder.", "For one decision, --output names a file.")
    page = _page(workspace, reference)
    if target:
        output.refuse_foreign([target])
    target = target or workspace.repo.worktree_cache / "pages" / page_name(page.id)
    target.parent.mkdir(parents=True, exist_ok=True)
    output.write(target, page.html, "page")
    return page, target


def _page(workspace: Workspace, reference: str) -> Page:
    with check_staleness(workspace, reference) as (read, checked):
        from council.render.html.decision import decision_html

        load_templates()
        log, project, checkup = read(), describe_project(workspace), checked()
    # A wrong id is named only now: stopping the checkup midway would strand its scratch files.
    decision = log.find(reference)
    project = replace(project, caveat=checkup.caveat)
    [summary] = summaries(log, [decision], checkup.health)
    page_data, _ = load_page_data(workspace, summary, project)
    return Page(decision.id, decision_html(page_data, project), page_data.damage)
