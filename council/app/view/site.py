"""The whole log as a static site. A build redoes only the files whose sources have changed."""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from zlib import crc32

from council.app.log import Log, read_log
from council.app.view import output
from council.app.view.folder import SiteFolder, file_stamp
from council.app.view.health import Checkup, check_up
from council.app.view.press import Press
from council.app.view.shelf import Subject, describe_project, redacted, subjects
from council.app.workspace import Workspace
from council.model.entry import Damage
from council.model.scoreboard import scoreboard
from council.render.html import log as listings
from council.render.html.links import page_name
from council.render.html.shell import design_stamp, site_assets
from council.store.adrs.sources import stamps_of

_PAGES_PER_TEXT_FILE = 64  # roughly: the number of files is a power of two
_MOST_TEXT_FILES = 32


@dataclass(frozen=True)
class Site:
    index: Path
    decisions: int
    written: int  # files
    damage: list[Damage]


def build_site(workspace: Workspace, folder: Path | None = None) -> Site:
    """By default it goes under the git directory, where nothing is ever committed."""
    default = workspace.repo.git_dir / "council" / "site"
    target = SiteFolder(
        workspace.repo, output.destination(workspace, folder) if folder else default
    )
    log = redacted(workspace, read_log(workspace))
    return _Build(workspace, log, check_up(workspace, log), target).run()


class _Build:
    def __init__(
        self, workspace: Workspace, log: Log, checkup: Checkup, folder: SiteFolder
    ) -> None:
        self._workspace, self._log, self._checkup, self._folder = workspace, log, checkup, folder
        self._project = describe_project(workspace, checkup.caveat)
        self._design = f"{design_stamp()}{self._project}"
        self._ids = {each.id for each in log.decisions}
        self._subjects = {
            f"decisions/{page_name(each.decision.id)}": each
            for each in subjects(log, log.decisions, checkup.health)
        }
        self._own_stamps = {name: self._own_stamp(each) for name, each in self._subjects.items()}
        self._stamps = {name: self._page_stamp(name) for name in self._subjects}
        self._text_files = _text_files(list(self._subjects))

    def run(self) -> Site:
        folder = self._folder
        shared = self._shared_files()
        wanted = {*self._subjects, *self._text_files, *shared}
        folder.claim(sorted(wanted))
        damage = self._write_decisions()
        for name, (stamp, text) in shared.items():
            if not folder.is_current(name, stamp):
                folder.write(name, text())
                folder.note(name, stamp)
        folder.finish(wanted)
        index = folder.path / "index.html"
        return Site(index, len(self._subjects), folder.written, self._log.damage + damage)

    def _write_decisions(self) -> list[Damage]:
        folder = self._folder
        stale = [
            name
            for text_file, names in self._text_files.items()
            for lost in [not folder.is_intact(text_file)]
            for name in names
            if lost or not folder.is_current(name, self._stamps[name])
        ]
        press = Press(self._workspace, self._project, folder, self._ids)
        pages = press.print_all([self._subjects[name] for name in stale])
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
        rows = listings.rows_of(log.decisions, {each.decision.id for each in due})
        due_rows = [
            listings.DueRow(
                page_name(each.decision.id) if each.decision.id in self._ids else None,
                each.decision.title,
                each.decision.status,
                each.reasons,
            )
            for each in due
        ]
        scores = scoreboard(log.decisions, log.index.tallies())
        happenings = listings.happenings_of(log.decisions)
        files: dict[str, tuple[str, Callable[[], str]]] = {
            sheet.name: (self._stamp(sheet.context), partial(sheet.html, self._project))
            for sheet in listings.sheets(rows, happenings, due_rows, scores, log.damage)
        }
        catalog = listings.catalog_script(rows, list(self._text_files))
        for name, text in {**site_assets(), "search/catalog.js": catalog}.items():
            files[name] = (self._stamp(text), partial(str, text))
        return files

    def _own_stamp(self, subject: Subject) -> str:
        decision, health, root = subject.decision, subject.health, self._workspace.repo.root
        sources: list[object] = [decision.status, decision.why_status, decision.adr]
        sources += [health.reasons, [*health.wires.values()], subject.relatives, subject.damage]
        for entry in decision.entries:
            sources += [entry.path, self._log.index.stamps.get(entry.path)]
            # The index does not watch these, but text removed from one must leave the site too.
            for group in ("opinions", "reviews") if entry.seats else ():
                with suppress(OSError), os.scandir(f"{root}/{entry.path}/{group}") as files:
                    sources += sorted(file_stamp(file.stat()) for file in files)
        if decision.adr:
            sources.append(stamps_of(self._workspace.repo, [decision.path]))
        return self._stamp(sources)

    def _page_stamp(self, name: str) -> str:
        """An ADR's page also depends on the files that it named when it was last read."""
        if not (named := self._folder.sources.get(name)):
            return self._own_stamps[name]
        linked = [path in self._ids for path in named]
        return self._stamp([self._own_stamps[name], stamps_of(self._workspace.repo, named), linked])

    def _stamp(self, sources: object) -> str:
        return sha256(f"{self._design}{sources}".encode(errors="replace")).hexdigest()[:20]


def _text_files(pages: list[str]) -> dict[str, list[str]]:
    """Spreads the search text over files, so that one changed page rewrites only one of them."""
    count = min(_MOST_TEXT_FILES, 1 << (len(pages) // _PAGES_PER_TEXT_FILE).bit_length())
    files = defaultdict(list)
    for name in sorted(pages):
        files[f"search/text-{crc32(name.encode()) % count}-of-{count}.js"].append(name)
    return files
