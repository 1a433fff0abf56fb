"""Tells from names alone which files may be records, and how much their text has to prove."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache

from council.adrs.markup import SYNTAXES
from council.adrs.words import any_of, fold
from council.model.adr import adr_id

SUFFIXES = (*SYNTAXES, ".txt")

# Left uncompiled, since a repository without ADRs needs few of them.
_ADR_FOLDER = (
    r"(?:.*-)?(?:m?adrs?|(?:architectur(?:e|al)|arch|design|technical|tech)-?decisions?"
    r"|decisions?-?(?:records?|logs?)|architecture-?decision-?(?:records?|logs?))"
    r"|adrs?-(?:docs?|logs?|records?)"
)
_DECISIONS_FOLDER = (
    "(?:.*-)?"
    + any_of("decisions?, decisiones, decisoes, decisioni, .*entscheidungen, beslut, besluiten")
    + "|rfcs|peps|keps"
)
_LOG_FILE = (
    r"(?:(?:architectur(?:e|al)|design|technical|tech|project)-)?"
    r"(?:decisions|decisions?-?(?:log|records))|adrs?"
)
_DESIGN_FOLDER = r"docs?|documentation|.*architectur.*|arch|design.*|records"
_FOREIGN_FOLDER = any_of(
    "node-modules, bower-components, vendor, vendored, third-?party, 3rd-?party, site-packages,"
    "v?env, pods, tests?, testdata, test-data, (?:test-?)?fixtures?, snapshots, mocks,"
    "(?:integration|e2e|unit)-tests?, versioned-docs, i18n"
)
_FOREIGN_INSIDE = ("node-modules", "site-packages")
_ASSETS_FOLDER = r"assets?|images?|img|attachments?|diagrams?|templates?|includes?"
_INDEX = r"(?:0+-)?(?:readme|index|toc|summary|contents|sidebar)(?:-[a-z]{2}){0,2}"
_ABOUT_RECORDS = r"contributing|changelog|licen[cs]e|process|agents|claude|adrs"
_TEMPLATE = any_of("templates?, tpl, vorlage, plantilla, modele, gabarit, skeleton")
_TEMPLATE_NAME = (
    rf"(?:(?:m?adr|architecture|decision|record)-)*{_TEMPLATE}(?:-(?:m?adr|bare|minimal|full))*"
)
_PLACEHOLDER_NAME = rf"(?:^|-)(?:{_TEMPLATE}|x{{3,}}|n{{3,}}|yyyy(?:mmdd)?)(?:-|$)"
_ADR_NUMBER = r"(?:^|-)adr-?(?:[a-z]+-)?(\d{1,14})(?!\d)"
_LEADING_NUMBER = r"(\d{1,14})(?!\d)(?=[a-z]?(?:-|$))|[a-z]{1,5}-?(\d{3,5})(?=-|$)"
_SERIAL = r"\d{3,5}-(?!\d\d-)"
_WORTH_A_LOOK = r"(?i)^\d{3}|adr"


class Proof(Enum):
    """What a file's text must hold for it to count as a record."""

    NOTHING = auto()
    EITHER = auto()  # a status or a decision section
    BOTH = auto()


@dataclass(frozen=True)
class Name:
    """A record's file name, or its folder's where the file is a README."""

    text: str
    key: str  # folded, with dashes for punctuation
    number: int | None
    words: str  # the key after its number

    @classmethod
    def of(cls, text: str) -> "Name":
        key = _key(text)
        found = re.match(_LEADING_NUMBER, key) or re.search(_ADR_NUMBER, key)
        if not found:
            return cls(text, key, None, key)
        return cls(text, key, int(found[found.lastindex or 1]), key[found.end() :].strip("-"))

    @property
    def is_template(self) -> bool:
        """`0007-use-jinja-templates` is a record; `0000-template` and `xxxx-title` are not."""
        if self.number:
            return bool(re.fullmatch(_TEMPLATE_NAME, self.words))
        return bool(re.search(_PLACEHOLDER_NAME, self.words))


@dataclass(frozen=True)
class Candidate:
    path: str
    name: Name
    home: str  # the folder of records that it belongs to
    proof: Proof
    is_log: bool = False  # the file may hold many records
    anchor: str = ""  # which of them this is

    @property
    def id(self) -> str:
        return adr_id(self.path, self.anchor)

    @property
    def in_series(self) -> bool:
        """Tells whether the file is numbered and lies directly in its folder of records."""
        beside = posixpath.dirname(self.identity) == self.home and not self.path.endswith(".txt")
        return beside and bool(self.name.number)

    @property
    def identity(self) -> str:
        """Shared by a record folder's README.md and index.md, which are one record."""
        folder, _, file = self.path.rpartition("/")
        return folder if file.lower().startswith(("readme.", "index.")) else self.path


@dataclass(frozen=True)
class _FolderRole:
    home: str | None  # None outside any folder of records
    certain: bool = False  # the folder can hold nothing but records
    foreign: bool = False


def candidates(
    files: Iterable[str], records: str, declared: set[str], dedicated: bool
) -> list[Candidate]:
    @cache
    def place(folder: str) -> _FolderRole:
        if folder == records:
            return _FolderRole(None, foreign=True)
        if folder in declared:
            return _FolderRole(folder, certain=bool(folder))
        if not folder:
            return _FolderRole(None)
        parent, _, name = folder.rpartition("/")
        return _descend(place(parent), folder, _key(name))

    found: list[Candidate | None] = []
    for path in files:
        if path.lower().endswith(SUFFIXES):
            folder, _, file = path.rpartition("/")
            where = place(folder)
            if where.foreign or file.startswith("."):
                continue
            if re.fullmatch(_LOG_FILE, key := _key(file.rpartition(".")[0])) and not where.home:
                found.append(Candidate(path, Name.of(key), path, Proof.NOTHING, is_log=True))
            elif where.home is not None:
                found.append(_in_records_folder(path, where.home, where.certain))
            else:
                found.append(_outside_records_folder(path, dedicated))
    return _without_attachments(filter(None, found))


def is_foreign(folder: str) -> bool:
    """Tells whether a folder holds vendored code or test fixtures, whose ADRs are not ours."""
    return any(re.fullmatch(_FOREIGN_FOLDER, _key(part)) for part in folder.split("/"))


def names_records(folder: str) -> bool:
    return bool(re.fullmatch(_ADR_FOLDER, _key(posixpath.basename(folder))))


def _descend(parent: _FolderRole, folder: str, key: str) -> _FolderRole:
    if parent.foreign or key in _FOREIGN_INSIDE:
        return _FolderRole(None, foreign=True)
    if parent.home:  # any name can be a category, even `tests`
        return parent
    if "{{" in folder or re.fullmatch(_FOREIGN_FOLDER, key):
        return _FolderRole(None, foreign=True)
    if re.fullmatch(_ADR_FOLDER, key):
        return _FolderRole(folder, certain=True)
    return _FolderRole(folder) if re.fullmatch(_DECISIONS_FOLDER, key) else parent


def _in_records_folder(path: str, home: str, certain: bool) -> Candidate | None:
    *below, file = path.removeprefix(home).lstrip("/").split("/")
    name = Name.of(file.rpartition(".")[0])
    folder = Name.of(below[-1]) if below else None
    if name.is_template or re.fullmatch(_ABOUT_RECORDS, name.key):
        return None
    if re.fullmatch(_INDEX, name.key) or (folder and name.key in ("adr", "decision", "record")):
        if folder is None or folder.is_template:
            return None
        own_folder = folder.number is not None and (folder.words or folder.key[:2] != "20")
        return Candidate(path, folder, home, Proof.NOTHING if own_folder else Proof.BOTH)
    if path.lower().endswith(".txt") or any(re.fullmatch(_ASSETS_FOLDER, _key(p)) for p in below):
        return Candidate(path, name, home, Proof.BOTH) if name.number else None
    if name.number is not None:
        return Candidate(path, name, home, Proof.NOTHING)
    if folder and folder.is_template:
        return None
    return Candidate(path, name, home, Proof.EITHER if certain else Proof.BOTH)


def _outside_records_folder(path: str, dedicated: bool) -> Candidate | None:
    """Accepts a name like `adr-012-queues.md` anywhere, and `0012-queues.md` among docs."""
    folder, _, file = path.rpartition("/")
    stem = file.rpartition(".")[0]
    if stem.lower() in ("readme", "index"):
        folder, _, stem = folder.rpartition("/")
        stem = "" if re.fullmatch(_DESIGN_FOLDER, stem) and "-" not in stem else stem
    if not stem or not (dedicated or re.search(_WORTH_A_LOOK, stem)):
        return None
    name = Name.of(stem)
    if name.is_template or "template" in folder.lower() or re.fullmatch(_ABOUT_RECORDS, name.key):
        return None
    if re.match(_ADR_NUMBER, name.key) or (dedicated and re.match(_SERIAL, name.key)):
        return Candidate(path, name, folder, Proof.NOTHING)
    if re.search(_ADR_NUMBER, name.key):
        return Candidate(path, name, folder, Proof.EITHER)
    among_docs = not folder or re.fullmatch(_DESIGN_FOLDER, _key(posixpath.basename(folder)))
    if dedicated or (among_docs and re.match(_SERIAL, name.key)):
        return Candidate(path, name, folder, Proof.BOTH)
    return None


def _without_attachments(found: Iterable[Candidate]) -> list[Candidate]:
    """Treats a numbered folder as one record with attachments, or as a category of records."""
    by_folder: dict[str, list[Candidate]] = {}
    for each in found:
        by_folder.setdefault(posixpath.dirname(each.path), []).append(each)
    kept = []
    for folder, members in by_folder.items():
        name = Name.of(posixpath.basename(folder))
        main = [each for each in members if each.name.key == name.key]
        others = [each for each in members if each.name.key != name.key]
        if folder == members[0].home or members[0].is_log or name.number is None:
            kept += members
        elif any(each.name.number is not None for each in others):
            kept += others + [replace(each, proof=Proof.BOTH) for each in main]
        elif main:
            kept += main + [replace(each, proof=Proof.BOTH) for each in others]
        elif len(members) == 1 and name.words:
            kept.append(replace(members[0], name=name, proof=Proof.NOTHING))
        else:
            kept += members
    return kept


def _key(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", fold(name)))
