"""The diff as evidence: one item a file, with line numbers a seat can cite."""

from council.evidence.kinds import is_source
from council.model.evidence import Evidence, Omission, numbered
from council.repo.diff import FileChange

_LINK, _SUBMODULE = "120000", "160000"


def diff_item(change: FileChange) -> Evidence:
    hunks = [] if _SUBMODULE in (change.old_mode, change.new_mode) else change.hunks
    body = [f"@@ {hunk.heading}".rstrip() + f"\n{numbered(hunk.lines)}" for hunk in hunks]
    return Evidence(
        kind="diff",
        title=f"{change.path} ({describe(change)})",
        why="part of the change",
        path=change.path,
        blob=change.after,
        text="\n".join(body) or describe(change),
    )


def unreadable(change: FileChange) -> Omission | None:
    """Source that git treats as binary, as an attribute can make it, must not pass unseen."""
    if change.binary and change.after and is_source(change.path):
        return Omission(what=change.path, reason="git treats it as binary", unread="diff")
    return None


def describe(change: FileChange) -> str:
    if _SUBMODULE in (change.old_mode, change.new_mode):
        return (
            f"submodule, from {(change.before or 'none')[:10]} to {(change.after or 'none')[:10]}"
        )
    modes = (change.old_mode, change.new_mode)
    traits = {
        "new file": change.before is None,
        "deleted": change.after is None,
        f"renamed from {change.old_path}": change.old_path is not None,
        "symbolic link": change.new_mode == _LINK,
        f"mode {change.old_mode} to {change.new_mode}": all(modes) and modes[0] != modes[1],
        "binary": change.binary,
        f"+{len(change.changed('+'))} -{len(change.changed('-'))}": bool(change.hunks),
    }
    return ", ".join(trait for trait, applies in traits.items() if applies)
