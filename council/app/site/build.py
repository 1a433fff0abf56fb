"""Builds the whole log as a static site. Every file is rendered, and written if it differs."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from council.app.log.read import Log, read_log
from council.app.log.stats import score_seats
from council.app.site import output
from council.app.site.page_data import PageLoader, describe_project
from council.app.site.staleness import check_staleness
from council.app.workspace import Workspace
from council.model.entry import UnreadableEntry
from council.model.errors import CouncilError
from council.model.scoreboard import SeatScore
from council.render.escape import visible
from council.render.html import log as log_pages
from council.render.html.decision import decision_html
from council.render.html.links import page_name
from council.render.html.page_data import DecisionPageData, DueRow, Project
from council.render.html.shell import site_assets
from council.store.index import searchable_text

_SUBFOLDERS = ("assets", "decisions", "search")
_PAGES_PER_TEXT_FILE = 64  # roughly: the number of files is a power of two
_MOST_TEXT_FILES = 32


@dataclass(frozen=True)
class BuiltSite:
    index: Path
    decisions: int
    written: int  # files
    damage: list[UnreadableEntry]


def build_site(workspace: Workspace, folder: Path | None = None) -> BuiltSite:
    """Builds the site in `folder`, or else under the git directory, where nothing is committed."""
    top = (
        output.destination(workspace, folder) if folder else workspace.repo.worktree_cache / "site"
    )
    _check_folders(top)
    log = read_log(workspace)
    staleness = check_staleness(workspace, log)
    project = describe_project(workspace, staleness.caveat)
    decisions = {f"decisions/{page_name(each.id)}": each for each in log.decisions}
    text_files = _text_files(list(decisions))
    shared = _shared_files(
        log, project, staleness.due, score_seats(workspace, log), list(text_files)
    )
    wanted = {top / name for name in (*decisions, *text_files, *shared)}
    if folder:
        output.refuse_foreign(sorted(wanted))
    for name in _SUBFOLDERS:
        (top / name).mkdir(parents=True, exist_ok=True)

    loader = PageLoader(workspace, log, project, staleness.health, in_site=True)
    written, damage = 0, list(log.damage)
    for text_file, names in text_files.items():
        texts = {}
        for name in names:
            page = loader.load(decisions[name])
            written += output.write(top / name, decision_html(page, project, in_site=True), "site")
            texts[name] = _search_text(page)
            damage += page.damage
        written += output.write(top / text_file, log_pages.data_script("texts", texts), "site")
    written += sum(output.write(top / name, text, "site") for name, text in shared.items())
    _remove_outdated(top, wanted)
    return BuiltSite(top / "index.html", len(decisions), written, list(dict.fromkeys(damage)))


def _check_folders(top: Path) -> None:
    """Fails if a file or a link stands where the site needs a folder. `top` may be a link."""
    for folder in (top, *(top / name for name in _SUBFOLDERS)):
        if (folder != top and folder.is_symlink()) or (folder.exists() and not folder.is_dir()):
            problem = f"{folder} is {'a link' if folder.is_symlink() else 'a file'}."
            raise CouncilError(problem, "For the whole log, --output names a folder.")


def _text_files(pages: list[str]) -> dict[str, list[str]]:
    """Spreads the search text over files, so that one changed page rewrites only one of them."""
    count = min(_MOST_TEXT_FILES, 1 << (len(pages) // _PAGES_PER_TEXT_FILE).bit_length())
    files = defaultdict(list)
    for name in sorted(pages):
        files[f"search/text-{crc32(name.encode()) % count}-of-{count}.js"].append(name)
    return files


def _shared_files(
    log: Log, project: Project, due: list[DueRow], scores: list[SeatScore], text_files: list[str]
) -> dict[str, str]:
    """Returns, by name, the text of each file that covers the whole log."""
    rows = log_pages.list_rows(log.decisions, {each.id for each in due})
    events = log_pages.timeline_events(log.decisions)
    return {
        **log_pages.index_pages(project, rows, events, due, scores, log.damage),
        **site_assets(),
        "search/catalog.js": log_pages.catalog_script(rows, text_files),
    }


def _search_text(page: DecisionPageData) -> str:
    """Joins all that the search can find a decision by, without repeated lines."""
    texts = []
    for entry in page.entries:
        texts += [searchable_text(entry), *(review.challenge for review in entry.reviews)]
        for opinion in entry.opinions:
            texts += [opinion.recommendation, *(reason.text for reason in opinion.reasons)]
            texts += [opinion.would_change_mind, *opinion.tradeoffs, *opinion.assumptions]
    lines = dict.fromkeys("\n".join([*texts, page.adr_text, page.decision.id]).split("\n"))
    return visible(" ".join(filter(None, lines)).replace("`", ""))


def _remove_outdated(top: Path, wanted: Container[Path]) -> None:
    """Removes the unedited files of an earlier build that the site no longer has."""
    for file in [file for name in ("", *_SUBFOLDERS) for file in (top / name).iterdir()]:
        outdated = file not in wanted and file.suffix in (".html", ".js", ".css")
        if outdated and output.written_as(file) == "site":
            file.unlink(missing_ok=True)
