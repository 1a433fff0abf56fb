"""Builds the whole log as a static site. Every file is rendered, and written if it differs."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from council.app.log.read import read_log
from council.app.log.stats import score_seats
from council.app.site import output
from council.app.site.page import Page, PageMaker
from council.app.site.staleness import check_staleness
from council.app.workspace import Workspace
from council.model.entry import UnreadableEntry
from council.model.errors import CouncilError
from council.render.escape import visible
from council.render.html.log import ListRow, data_script, log_pages
from council.render.html.page_data import page_address
from council.render.html.shell import site_assets, site_page, versioned
from council.render.html.snippets import html_text, markdown_text
from council.repo.objects import blob_reader
from council.store.index import searchable_text

_SUBFOLDERS = ("assets", "decisions", "search")
_CATALOG = "search/catalog.js"
_PAGES_PER_TEXT_FILE = 200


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
    decisions = {page_address(each): each for each in log.decisions}
    text_files = _text_files(list(decisions))
    written, damage, text_addresses = 0, list(log.damage), []
    with blob_reader(workspace.repo) as read:
        maker = PageMaker(workspace, log, staleness, read)
        scores = score_seats(workspace, log) if maker.project.shows_seats else None
        lists, rows = log_pages(log.decisions, staleness, scores, log.damage)
        wanted = {*decisions, *text_files, *lists, *site_assets(), _CATALOG}
        if folder:
            output.refuse_foreign(top / name for name in sorted(wanted))
        for name in _SUBFOLDERS:
            (top / name).mkdir(parents=True, exist_ok=True)
        for text_file, pages in text_files.items():
            texts = {}
            for name in pages:
                page = maker.page(decisions[name])
                written += output.write(top / name, page.html, "site")
                texts[name] = _search_text(page)
                damage += page.damage
            script = data_script("texts", texts)
            written += output.write(top / text_file, script, "site")
            text_addresses.append(versioned(text_file, script))
    listed = {"fields": ListRow._fields, "rows": rows, "texts": text_addresses}
    shared = {**site_assets(), _CATALOG: data_script("catalog", listed)}
    on_every_page = {"project": maker.project, "catalog": versioned(_CATALOG, shared[_CATALOG])}
    # The pages come last, so that none names a version of a file that is not there yet.
    for name, context in lists.items():
        shared[name] = site_page(f"{context['tab']}.html", "", context | on_every_page)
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
    """Spreads the search text over files, so that no one of them holds up the browser.

    A page's name picks its file, so a new decision changes few files of a committed site.
    """
    count = len(pages) // _PAGES_PER_TEXT_FILE + 1
    shares: list[list[str]] = [[] for _ in range(count)]
    for page in pages:
        shares[crc32(page.encode()) % count].append(page)
    return {f"search/text-{n}-of-{count}.js": share for n, share in enumerate(shares)}


def _search_text(page: Page) -> str:
    """Joins all that the search can find a decision by, without repeated lines."""
    texts = []
    for entry in page.entries:
        texts += [searchable_text(entry), *(review.challenge for review in entry.reviews)]
        for opinion in entry.opinions:
            texts += [opinion.recommendation, *(reason.text for reason in opinion.reasons)]
            texts += [opinion.would_change_mind, *opinion.tradeoffs, *opinion.assumptions]
    words = markdown_text("\n".join(dict.fromkeys("\n".join(texts).split("\n"))))
    adr_words = page.adr_html and html_text(page.adr_html)
    return visible(" ".join(filter(None, [adr_words, words, page.id])))


def _remove_outdated(top: Path, wanted: Container[str]) -> None:
    """Removes the unedited files of an earlier build that the site no longer has."""
    for folder in ("", *(f"{name}/" for name in _SUBFOLDERS)):
        for file in list((top / folder).iterdir()):
            outdated = folder + file.name not in wanted and file.suffix in (".html", ".js", ".css")
            if outdated and output.written_as(file) == "site":
                file.unlink(missing_ok=True)
