"""Checks tripwires against one tree. Churn needs history, so `rules/tripwire.py` checks that."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE, BOM_UTF32_BE
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from datetime import date

from council.model.base import digest
from council.model.due import DueReason
from council.model.own_output import is_own_output, is_page_name, may_be_own_output
from council.model.state import Decision
from council.model.synthesis import Assumption, Tripwire
from council.model.text import clip
from council.repo.objects import MissingBlob
from council.repo.source_tree import SourceTree

_LONGEST_TEXT = 200
_WIDE_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE, BOM_UTF32_BE)  # UTF-32 LE starts like UTF-16 LE


@dataclass(frozen=True)
class Trip:
    """Where a wire tripped. Both fields are None for a date, or for something that vanished."""

    path: str | None = None
    line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or ""


def well_formed(wire: Tripwire) -> bool:
    if wire.kind == "date":
        try:
            return bool(date.fromisoformat(wire.value))
        except ValueError:
            return False
    if wire.kind == "churn":
        return bool(wire.glob) and wire.value.isdecimal() and 0 < len(wire.value.lstrip("0")) < 9
    if wire.kind.startswith("text"):
        return 0 < len(wire.value.strip()) <= _LONGEST_TEXT and "\n" not in wire.value
    return bool(wire.glob)


def wire_reason(assumption: Assumption, wire: Tripwire, where: str = "") -> DueReason:
    happened = wire.description + (f", {where}" if where not in ("", f"at {wire.glob}") else "")
    assumed = clip(assumption.text, 160)
    text = f'{happened[:1].upper()}{happened[1:]}. The decision assumed: "{assumed}"'
    return DueReason("tripwire", f"tripwire:{digest(wire.kind, wire.glob, wire.value)[:12]}", text)


def see_decision(decision: Decision) -> str:
    return f'See "{clip(decision.title, 100)}" ({decision.id}).'


def unchecked_notice(decision: Decision, wire: Tripwire, cause: str) -> str:
    return f"It is unknown whether {wire.description}. {see_decision(decision)} {cause}"


def utf16_cause(path: str) -> str:
    return f"{path} holds UTF-16 text, which is not searched."


class WireChecker:
    """Finds the wires that one tree trips.

    `renamed` gives a file's present name, so that text in a moved file has not vanished.
    `proposed` holds the paths that a change under review edits.
    """

    def __init__(
        self, code: SourceTree, renamed: Callable[[str], str] = str, proposed: Container[str] = ()
    ) -> None:
        self._code, self._renamed, self._proposed = code, renamed, proposed
        self._found: dict[Tripwire, Trip | None] = {}  # where each wire's text was first found
        # The text wires that have no answer, each with the UTF-16 files that may hold its text.
        self.unchecked: dict[Tripwire, list[str]] = {}

    def tripped(self, wires: Iterable[Tripwire]) -> dict[Tripwire, Trip]:
        valid = list(filter(well_formed, wires))
        self._search({w for w in valid if w.kind.startswith("text") and w not in self._found})
        return {wire: trip for wire in valid if (trip := self._trip(wire))}

    def _trip(self, wire: Tripwire) -> Trip | None:
        if wire.kind == "churn" or wire in self.unchecked:
            return None
        if wire.kind == "date":
            return Trip() if date.fromisoformat(wire.value) < date.today() else None
        found = self._found[wire] if wire.kind.startswith("text") else self._first_file(wire)
        if wire.kind.endswith("appears"):
            return found
        return None if found else Trip()

    def _first_file(self, wire: Tripwire) -> Trip | None:
        """Finds a file that the glob matches and that council did not write."""
        files = self._code.paths.matching(wire.glob)
        if all(map(may_be_own_output, files)):
            sealed = [
                each for each, content in self._code.read(files) if is_own_output(each, content)
            ]
            own = {path for path in sealed if self._trusts_seal(wire, path)}
            return next((Trip(path) for path in files if path not in own), None)
        return next(Trip(path) for path in files if not may_be_own_output(path))

    def _trusts_seal(self, wire: Tripwire, path: str) -> bool:
        """Anyone can compute a seal and a page can run, so a change hides nothing in one.

        A forged export gains nothing: it is Markdown, and a real one quotes the wire's text too.
        """
        return not (wire.kind.endswith("appears") and path in self._proposed and is_page_name(path))

    def _search(self, wires: set[Tripwire]) -> None:
        """Looks for the text of each wire, reading every file once."""
        pending: dict[str, dict[Tripwire, bytes]] = defaultdict(dict)  # by glob
        for wire in wires:
            pending[wire.glob][wire] = wire.value.encode()
        globs_of = defaultdict(list)
        for glob in pending:
            for path in self._code.paths.matching(self._renamed(glob)):
                if self._code.files[path].regular:
                    globs_of[path].append(glob)
        self._found |= dict.fromkeys(wires)
        for path, content in self._code.read(sorted(globs_of)):
            for glob in globs_of.pop(path):
                self._search_file(path, content, pending[glob])
        for path, globs in globs_of.items():  # the files that git could not read
            if any(pending[glob] for glob in globs):
                raise MissingBlob(self._code.files[path].blob)

    def _search_file(self, path: str, content: bytes, pending: dict[Tripwire, bytes]) -> None:
        """Notes where each pending text is found, and removes its wire from `pending`."""
        sealed = is_own_output(path, content)
        may_be_wide = content.startswith(_WIDE_MARKS) or b"\0" in content
        for wire, text in list(pending.items()):
            if sealed and self._trusts_seal(wire, path):
                continue
            if (offset := content.find(text)) >= 0:
                self._found[wire] = Trip(path, content.count(b"\n", 0, offset) + 1)
                self.unchecked.pop(wire, None)
                del pending[wire]
            elif may_be_wide and _may_hide(content, wire):
                self.unchecked.setdefault(wire, []).append(path)


def _may_hide(content: bytes, wire: Tripwire) -> bool:
    """Whether a file may hold the wire's text as UTF-16, with or without a byte order mark.

    A mark alone does not count for `text_vanishes`, or any such file would stop it tripping.
    """
    if wire.kind == "text_appears" and content.startswith(_WIDE_MARKS):
        return True
    return any(wire.value.encode(order) in content for order in ("utf-16-le", "utf-16-be"))
