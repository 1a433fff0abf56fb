"""Rewrites the diff of a notebook or a lock file into a form that a reader can take in."""

from dataclasses import replace
from difflib import SequenceMatcher

from council.evidence.diff.locks import lock_summary
from council.model.evidence import Line
from council.model.limits import MAX_PATCH_BYTES
from council.repo.diff import FileChange, Hunk
from council.repo.objects import ReadBlob
from council.repo.repository import decode
from council.source.kinds import generated_kind, suffix_of
from council.source.lock_files import locked_packages
from council.source.notebooks import notebook_lines

_CONTEXT = 5
_SHORT_LOCK_DIFF = 3_000  # characters; a diff this short is shown above its summary


def readable(change: FileChange, read_blob: ReadBlob) -> FileChange:
    """Shows a notebook as cells and a lock file as packages, if they parse."""
    notebook = suffix_of(change.path) == "ipynb"
    if not (notebook or generated_kind(change.path) == "lock file"):
        return change
    if not (change.hunks or change.too_large) or change.size > MAX_PATCH_BYTES:
        return change
    old, new = (
        decode(read_blob(blob) or b"").removeprefix("\ufeff") if blob else ""
        for blob in (change.before, change.after)
    )
    return _as_cells(change, old, new) if notebook else _as_packages(change, old, new)


def _as_packages(change: FileChange, old_text: str, new_text: str) -> FileChange:
    old = locked_packages(change.old_path or change.path, old_text)
    new = locked_packages(change.path, new_text)
    if old is None or new is None:
        return change
    hunks = change.hunks if change.changed_characters <= _SHORT_LOCK_DIFF else []
    summary = Hunk(0, 0, "", lock_summary(change, old, new))
    return _shown(change, [*hunks, summary], "lock file, with its packages summarised by council")


def _as_cells(change: FileChange, old_text: str, new_text: str) -> FileChange:
    old, new = (notebook_lines(text) if text else [] for text in (old_text, new_text))
    if old is None or new is None:
        return change
    matcher = SequenceMatcher(None, [x.text for x in old], [x.text for x in new])
    hunks = []
    for edits in matcher.get_grouped_opcodes(_CONTEXT):
        lines: list[Line] = []
        for kind, old_start, old_end, new_start, new_end in edits:
            if kind == "equal":
                lines += new[new_start:new_end]
            else:
                lines += [line._replace(mark="-") for line in old[old_start:old_end]]
                lines += [line._replace(mark="+") for line in new[new_start:new_end]]
        hunks.append(Hunk(edits[0][1] + 1, edits[0][3] + 1, "", lines))
    unchanged = "notebook whose cells are unchanged; outputs and metadata left out"
    return _shown(change, hunks, "notebook, shown as its cells" if hunks else unchanged)


def _shown(change: FileChange, hunks: list[Hunk], view: str) -> FileChange:
    return replace(change, hunks=hunks, view=view, binary=False, too_large=False)
