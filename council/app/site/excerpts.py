"""Rebuilds from git the evidence that a decision's verdicts cite, and names what is gone."""

import re
from collections import defaultdict
from collections.abc import Sequence

from council.app.log.read import Log
from council.app.workspace import Workspace
from council.evidence.diff.blocks import diff_blocks
from council.evidence.diff.views import readable
from council.history.messages import split
from council.model.entry import Entry
from council.model.evidence import AnchoredFile, EvidenceRef, Line, file_lines
from council.model.text import clip, count
from council.model.walk import texts_in
from council.privacy.copies import CredentialFiles
from council.privacy.screen import WITHHELD
from council.render.html.page_data import Excerpt
from council.repo.diff import FileChange
from council.repo.file_versions import FileVersions
from council.repo.objects import ReadBlob
from council.repo.repository import decode
from council.source.embedded import without_embedded_data

_EVIDENCE_ID = re.compile(r"E(?<!\wE)\d+\b")  # a literal start makes the search quick
_LARGEST_FILE = 1_000_000
_MOST_LINES = 300
_WIDEST_LINE = 500
_LONGEST_MESSAGE = 3_000
_NEVER_RECORDED = ("context", "description")


class _Unavailable(Exception):
    """An item cannot be shown, for the reason given."""


class CitedEvidence:
    """`versions` says which blobs may be shown under which paths."""

    def __init__(
        self, workspace: Workspace, log: Log, read: ReadBlob, versions: FileVersions
    ) -> None:
        self._workspace, self._read, self._versions = workspace, read, versions
        self._decisions = {each.path: each for each in log.decisions}
        self._credentials = CredentialFiles(workspace.repo, read, workspace.settings.records)

    def of(self, timeline: Sequence[Entry]) -> dict[str, dict[str, Excerpt]]:
        """The excerpts by the entry's id, and then by the item's."""
        return {
            entry.meta.id: {
                ref.id: self._excerpt(ref, timeline[: index + 1]) for ref in _cited(entry)
            }
            for index, entry in enumerate(timeline)
        }

    def _excerpt(self, ref: EvidenceRef, so_far: Sequence[Entry]) -> Excerpt:
        try:
            self._refuse_ignored(ref.path)
            if ref.excerpt:
                return Excerpt()  # the record holds it
            if ref.path and ref.kind.endswith("diff"):
                return _shortened(self._diff(ref, ref.path, so_far), ref, so_far[-1])
            if ref.path and ref.blob:
                lines = self._lines(ref.blob, ref.path, so_far)
                blocks = [lines[max(first, 1) - 1 : last] for first, last in ref.spans]
                return _shortened(Excerpt(blocks or [lines]), ref, so_far[-1])
            return self._words(ref, so_far[-1])
        except _Unavailable as reason:
            return Excerpt(note=str(reason))

    def _diff(self, ref: EvidenceRef, path: str, so_far: Sequence[Entry]) -> Excerpt:
        file = _compared(ref, path, so_far)
        self._refuse_ignored(file.old_path)
        sides = {file.before: file.old_path or path, file.after: path}
        lines = {blob: self._lines(blob, name, so_far) for blob, name in sides.items()}
        blocks = diff_blocks(lines[file.before], lines[file.after], ref.spans)
        # Seats read a notebook as cells, and a lock file as packages.
        change = FileChange(path, file.old_path, None, None, file.before, file.after)
        change.too_large = True  # so that the view is made from the files, and not from hunks
        view = readable(change, lambda blob: "\n".join(x.text for x in lines[blob]).encode())
        if view.view:
            blocks = [hunk.lines for hunk in view.hunks]
        return Excerpt(blocks, note="" if blocks else "No line changed, apart from any secret.")

    def _lines(self, blob: str | None, path: str, so_far: Sequence[Entry]) -> list[Line]:
        """One version of a file. It is redacted whole, as half a secret is not recognised."""
        if blob is None:
            return []
        if (content := self._read(blob)) is None:
            raise _Unavailable(f"This version of {path} ({blob[:10]}) is not in this clone's git.")
        anchors = [entry.meta.anchor for entry in so_far]
        # The ignore rules and the redactor go by the path, so it must be the blob's own.
        if not self._versions.has(path, blob, [x for a in anchors for x in (a.head, a.base)]):
            raise _Unavailable(f"This version of {path} ({blob[:10]}) is in no known commit.")
        if b"\0" in content or len(content) > _LARGEST_FILE:
            raise _Unavailable(f"{path} is binary or too large to show here.")
        text = decode(content).removeprefix("\ufeff")
        copied = self._credentials.copied_secrets(text, path, anchors)
        text = self._workspace.redact(text, path, also=copied)
        return file_lines(text) if text else []

    def _words(self, ref: EvidenceRef, entry: Entry) -> Excerpt:
        """An item that is not code."""
        if ref.kind in _NEVER_RECORDED:
            return Excerpt(note="This was sent to the seats, but never recorded.")
        if ref.kind == "fact":
            facts = [each.text for each in entry.meta.facts if each.commit == ref.commit]
            if len(facts) == 1:
                return Excerpt(text=facts[0])
            return Excerpt(note="It is among the facts from git, above.")
        if ref.commit:
            return self._message(ref.commit)
        if decision := self._decisions.get(ref.path or ""):
            note = "The seats saw a digest of this decision. This is its summary today."
            return Excerpt(text=decision.summary or decision.title, note=note)
        return Excerpt(note="council wrote this for the run, and the record keeps only its title.")

    def _message(self, commit: str) -> Excerpt:
        if (content := self._read(f"{commit}^{{commit}}")) is None:
            raise _Unavailable(f"Commit {commit[:10]} is not in this clone's git.")
        message = decode(content).partition("\n\n")[2]
        text = self._workspace.redact("\n\n".join(split(message)).strip())
        note = "The rest of the message is in git." if len(text) > _LONGEST_MESSAGE else ""
        return Excerpt(text=text[:_LONGEST_MESSAGE], note=note)

    def _refuse_ignored(self, path: str | None) -> None:
        if path and self._workspace.screen.ignored(path):
            raise _Unavailable(f"{WITHHELD}.")


def _cited(entry: Entry) -> list[EvidenceRef]:
    if not entry.meta.evidence:
        return []
    said = texts_in([entry.synthesis, entry.opinions, entry.reviews, entry.meta.lookups])
    ids = set(_EVIDENCE_ID.findall("\n".join(said)))
    return [ref for ref in entry.meta.evidence if ref.id in ids]


def _compared(ref: EvidenceRef, path: str, so_far: Sequence[Entry]) -> AnchoredFile:
    """The two versions that a diff was of."""
    newest_first = (file for entry in reversed(so_far) for file in entry.meta.anchor.files)
    same = next((x for x in newest_first if (x.path, x.after) == (path, ref.blob)), None)
    if ref.before or ref.title.removeprefix(f"{ref.why}: {path} ").startswith("(new file"):
        old_path = same.old_path if same else None
        return AnchoredFile(path=path, old_path=old_path, before=ref.before, after=ref.blob)
    if same and ref.kind != "later-diff":
        return same
    raise _Unavailable(f"The record does not name the version of {path} that this was set against.")


def _shortened(excerpt: Excerpt, ref: EvidenceRef, entry: Entry) -> Excerpt:
    """Marks the lines that findings cite. Of a long item, it keeps the lines nearest to them."""
    citations = [finding.citation for finding in entry.verdict.findings]
    cited = {(x.line or 0, x.side == "old") for x in citations if x.evidence == ref.id}
    rows = [(block, line) for block, lines in enumerate(excerpt.blocks) for line in lines]
    kept = list(range(len(rows)))
    if len(rows) > _MOST_LINES:
        marked = [at for at, (_, x) in enumerate(rows) if (x.number, x.mark == "-") in cited]
        kept.sort(key=lambda at: min((abs(at - place) for place in marked), default=0))
        kept = sorted(kept[:_MOST_LINES])
    blocks: dict[tuple[int, int], list[Line]] = defaultdict(list)
    for shown, at in enumerate(kept):  # `at - shown` grows at each gap
        block, line = rows[at]
        blocks[block, at - shown].append(Line(line.number, line.mark, _narrowed(line.text)))
    notes = [excerpt.note]
    if ref.cut and not (ref.spans and ref.kind.endswith("diff")):
        notes.append("The seats saw only the start of this.")
    if len(rows) > len(kept):
        notes.append(f"This page leaves out {count(len(rows) - len(kept), 'more line')}.")
    return Excerpt(list(blocks.values()), cited, note=" ".join(filter(None, notes)))


def _narrowed(line: str) -> str:
    line = without_embedded_data(line)
    return clip(line, _WIDEST_LINE) if len(line) > _WIDEST_LINE else line
