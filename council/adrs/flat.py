"""A folder of numbered ADR files, into which decisions are exported."""

import errno
import os
import re
from collections import Counter
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

from council.adrs.declared import declared_folders
from council.adrs.layout import Name
from council.adrs.sources import MAX_ADR_BYTES, WorkTree
from council.model.adr import Adr
from council.model.own_output import EXPORT_SEAL
from council.model.seal import SealedText
from council.model.text import slug
from council.repo.files import write_whole
from council.repo.repository import Repository, to_os_path

Action = Literal["created", "updated", "unchanged", "edited"]

_DEFAULT = "doc/adr"  # where adr-tools and adr-viewer look
_NUMBERED = re.compile(r"(\d{1,5})-.*\.md")
_DATED = re.compile(r"(?:19|20)\d\d-?\d\d-?\d\d")


def with_mark(text: str, decision: str) -> str:
    """Adds an export's last line, which names the decision that it copies and shows edits."""
    name = quote(decision).replace("--", "-%2D")  # two dashes may not appear in a comment
    return EXPORT_SEAL.add(text, name)


def default_folder(repo: Repository, adrs: list[Adr]) -> str:
    """Picks the folder that an ADR tool is set to, that was exported to, or with most ADRs."""
    declared, _ = declared_folders(tree := WorkTree(repo), [])
    folders = Counter(
        folder
        for folder, _, name in (adr.path.rpartition("/") for adr in adrs)
        if _NUMBERED.fullmatch(name) and not _DATED.match(name)
    )
    if declared:
        return min(declared, key=lambda folder: (folder.count("/"), folder))
    options = [*(folder for folder, _ in folders.most_common()), _DEFAULT]
    present = filter(tree.has_folder, options)
    return next((x for x in present if FlatFolder(repo.root / to_os_path(x)).names), options[0])


class FlatFolder:
    """Writes exports. It rewrites a file only while its checksum shows no edit."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._marks: dict[str, SealedText] = {}
        self.names: dict[str, str] = {}  # each decision's file
        self._last, self._digits = 0, 4
        for name in sorted(os.listdir(folder)) if folder.exists() else ():  # noqa: PTH208
            self._note(name)

    def _note(self, name: str) -> None:
        number = None if _DATED.match(name) else Name.of(name).number
        numbered = _NUMBERED.fullmatch(name)
        if number and number > self._last:
            self._last = number
            # Another width would sort the new files among the old ones.
            self._digits = len(numbered[1]) if numbered and name[0] == "0" else self._digits
        file = self._folder / name
        if not name.endswith(".md") or file.is_symlink() or not file.is_file():
            return
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            mark = EXPORT_SEAL.read(stream.read(MAX_ADR_BYTES))
        # An edited copy, made to start a new record, does not displace the original.
        rival = self._marks.get(decision := unquote(mark.label)) if mark else None
        if mark and (rival is None or (rival.edited and not mark.edited)):
            self._marks[decision], self.names[decision] = mark, name

    def reserve(self, decision: str, title: str) -> None:
        """Gives the decision a file name with the next number, unless it has a file already."""
        if decision not in self.names:
            self._last += 1
            self.names[decision] = f"{self._last:0{self._digits}}-{slug(title) or 'decision'}.md"

    def number(self, decision: str) -> int | None:
        return Name.of(self.names[decision]).number

    def write(self, decision: str, text: str) -> Action:
        file, content = self._folder / self.names[decision], with_mark(text, decision)
        mark = self._marks.get(decision)
        if mark and mark.edited:
            return "edited"
        if mark and mark.checksum == EXPORT_SEAL.checksum(text):
            return "unchanged"
        self._folder.mkdir(parents=True, exist_ok=True)
        if not mark and os.path.lexists(file):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), file)
        write_whole(file, content.encode())
        return "updated" if mark else "created"
