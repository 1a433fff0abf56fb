"""The whole log as a static site. A build redoes only the files whose sources have changed."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from zlib import crc32

from council.adrs.sources import stamps_of
from council.app.log.read import Log
from council.app.site import output
from council.app.site.folder import SiteFolder
from council.app.site.page_data import PageSummary, describe_project, summaries
from council.app.site.page_writer import PageWriter
from council.app.site.staleness import StalenessReport, check_staleness
from council.app.workspace import Workspace
from council.model.entry import UnreadableEntry
from council.model.scoreboard import scoreboard
from council.model.state import Decision
from council.privacy.ignore import IGNORE_FILE
from council.render.html import log as listings
from council.render.html.links import page_name
from council.render.html.shell import design_stamp, load_templates, site_assets
from council.store.scan import reply_stamps

_PAGES_PER_TEXT_FILE = 64  # roughly: the number of files is a power of two
_MOST_TEXT_FILES = 32


@dataclass(frozen=True)
class BuiltSite:
    index: Path
    decisions: int
    written: int  # files
    damage: list[UnreadableEntry]


def build_site(workspace: Workspace, folder: Path | None = None) -> BuiltSite:
    place = folder and output.destination(workspace, folder)
    with check_staleness(workspace) as (read, checked):
        load_templates()
        build = _Build(workspace, SiteFolder(workspace.repo, place), read(), checked)
    return build.run()


class _Build:
    def __init__(
        self,
        workspace: Workspace,
        folder: SiteFolder,
        log: Log,
        checked: Callable[[], StalenessReport],
    ) -> None:
        self._workspace, self._log, self._folder = workspace, log, folder
        files = {each.id: _record_stamps(workspace, log, each) for each in log.decisions}
        self._scores = scoreboard(log.decisions, log.index.tallies())
        self._happenings = listings.timeline_events(log.decisions)
        self._rows = listings.rows_of(log.decisions)
        project = describe_project(workspace)
        self._checkup = checkup = checked()
        self._project = replace(project, caveat=checkup.caveat)
        # Text is screened as a page is made, so a new key or rule can change any page.
        screening = [vars(workspace.redact), stamps_of(workspace.repo, [IGNORE_FILE])]
        self._design = f"{design_stamp()}{self._project}{screening}"
        self._ids = {each.id for each in log.decisions}
        self._sketches = {
            f"decisions/{page_name(each.decision.id)}": each
            for each in summaries(log, log.decisions, checkup.health)
        }
        self._own_stamps = {
            name: self._own_stamp(each, files[each.decision.id])
            for name, each in self._sketches.items()
        }
        self._stamps = {name: self._page_stamp(name) for name in self._sketches}
        self._text_files = _text_files(list(self._sketches))

    def run(self) -> BuiltSite:
        folder = self._folder
        shared = self._shared_files()
        wanted = {*self._sketches, *self._text_files, *shared}
        folder.claim(sorted(wanted))
        damage = self._write_decisions()
        for name, (stamp, text) in shared.items():
            if not folder.is_current(name, stamp):
                folder.write(name, text())
                folder.note(name, stamp)
        folder.finish(wanted)
        index = folder.path / "index.html"
        return BuiltSite(index, len(self._sketches), folder.written, self._log.damage + damage)

    def _write_decisions(self) -> list[UnreadableEntry]:
        folder = self._folder
        stale = []
        for text_file, names in self._text_files.items():
            lost = not folder.is_intact(text_file)
            stale += [n for n in names if lost or not folder.is_current(n, self._stamps[n])]
        press = PageWriter(self._workspace, self._project, folder, self._ids)
        pages = press.print_all([self._sketches[name] for name in stale])
        for name, page in zip(stale, pages, strict=True):
            if page.sources:
                folder.sources[name] = page.sources[1:]
                self._stamps[name] = self._page_stamp(name)
            # A damaged page is never current, so that every build names the damage.
            folder.note(name, "damaged" if page.damage else self._stamps[name])
        self._write_texts({name: page.text for name, page in zip(stale, pages, strict=True)})
        return [each for page in pages for each in page.damage]

    def _write_texts(self, fresh: dict[str, str]) -> None:
        folder = self._folder
        for text_file, names in self._text_files.items():
            stamp = self._stamp([(name, self._stamps[name]) for name in names])
            if folder.is_current(text_file, stamp):
                continue
            old = not fresh.keys() >= set(names) and output.sealed(folder.path / text_file)
            texts = (listings.script_data(old[1]) if old else {}) | fresh
            folder.write(text_file, listings.data_script("texts", {n: texts[n] for n in names}))
            folder.note(text_file, stamp)

    def _shared_files(self) -> dict[str, tuple[str, Callable[[], str]]]:
        """By name, each file's stamp and a function that gives its text."""
        log, due = self._log, self._checkup.due
        flagged = {page_name(each.id) for each in due}
        rows = [row._replace(due=True) if row.page in flagged else row for row in self._rows]
        files: dict[str, tuple[str, Callable[[], str]]] = {
            sheet.name: (self._stamp(sheet.context), partial(sheet.html, self._project))
            for sheet in listings.sheets(rows, self._happenings, due, self._scores, log.damage)
        }
        catalog = listings.catalog_script(rows, list(self._text_files))
        for name, text in {**site_assets(), "search/catalog.js": catalog}.items():
            files[name] = (self._stamp(text), partial(str, text))
        return files

    def _own_stamp(self, summary: PageSummary, files: list[object]) -> str:
        decision = summary.decision
        state = [decision.status, decision.why_status, decision.adr, summary.health]
        return self._stamp([state, summary.relatives, summary.damage, files])

    def _page_stamp(self, name: str) -> str:
        """An ADR's page also depends on the files that it named when it was last read."""
        if not (named := self._folder.sources.get(name)):
            return self._own_stamps[name]
        linked = [path in self._ids for path in named]
        return self._stamp([self._own_stamps[name], stamps_of(self._workspace.repo, named), linked])

    def _stamp(self, sources: object) -> str:
        return sha256(f"{self._design}{sources}".encode(errors="replace")).hexdigest()[:20]


def _record_stamps(workspace: Workspace, log: Log, decision: Decision) -> list[object]:
    stamps: list[object] = [path for path in decision.paths if workspace.screen.ignored(path)]
    if decision.adr:
        stamps.append(stamps_of(workspace.repo, [decision.path]))
    for entry in decision.entries:
        # Text removed from an opinion must leave the site too.
        replies = reply_stamps(workspace.repo.root, entry.path, entry.seats)
        stamps += [entry.path, log.index.stamps.get(entry.path), hash(tuple(replies))]
    return stamps


def _text_files(pages: list[str]) -> dict[str, list[str]]:
    """Spreads the search text over files, so that one changed page rewrites only one of them."""
    count = min(_MOST_TEXT_FILES, 1 << (len(pages) // _PAGES_PER_TEXT_FILE).bit_length())
    files = defaultdict(list)
    for name in sorted(pages):
        files[f"search/text-{crc32(name.encode()) % count}-of-{count}.js"].append(name)
    return files
