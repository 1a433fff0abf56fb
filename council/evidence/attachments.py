"""Material the user adds: files, notes and unrecorded context."""

import os
from pathlib import Path

from council.evidence.context import EvidenceContext
from council.evidence.diff.items import numbered_without_data
from council.model.errors import CouncilError
from council.model.evidence import Evidence, file_lines
from council.model.limits import MAX_ADDED_BYTES
from council.model.text import clip
from council.model.text_files import read_text
from council.privacy.ignore import IGNORE_FILE
from council.repo.files import is_inside
from council.repo.objects import worktree_blob
from council.repo.repository import decode, to_os_path
from council.source.kinds import suffix_of
from council.source.notebooks import notebook_lines


def added_items(context: EvidenceContext) -> list[Evidence]:
    attached = context.request.attachments
    items = [
        Evidence(
            kind="note", title=clip(note, 80), why="given with --note", text=note, excerpt=note
        )
        for note in map(context.redact, attached.notes)
    ]
    items += [_named_file(context, path) for path in dict.fromkeys(attached.files)]
    if attached.context.strip():
        why = "given with --context; not recorded"
        items.append(Evidence(kind="context", title="Context", why=why, text=attached.context))
    return items


def _named_file(context: EvidenceContext, path: str) -> Evidence:
    root = context.repo.root.resolve()
    location = Path(os.path.realpath(root / to_os_path(path)))
    if not is_inside(root, location) or ".git" in location.relative_to(root).parts:
        remedy = "Send outside text with --context."
        raise CouncilError(f"{path} is outside the repository's files, or links out.", remedy)
    target = decode(os.fsencode(location.relative_to(root).as_posix()))
    if context.ignored(path) or context.ignored(target):
        remedy = "Remove the rule, or send an excerpt with --context."
        raise CouncilError(f"{path} is kept from the seats by {IGNORE_FILE}.", remedy)
    if location.exists() and not location.is_file():
        raise CouncilError(f"{path} is not a file.", "Name each file with its own --file.")
    # Redacted by its real name, since a link can give a credentials file a harmless one.
    content = read_text(location, path, MAX_ADDED_BYTES)
    cells = notebook_lines(content) if suffix_of(target) == "ipynb" else None
    text = numbered_without_data(cells or file_lines(context.redact(content, target)))
    blob = worktree_blob(context.repo, target)
    return Evidence(
        kind="file", title=path, why="named with --file", path=path, blob=blob, text=text
    )
