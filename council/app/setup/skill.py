"""Installs the Agent Skill that teaches a coding agent to use council."""

import os
import re
from importlib.resources import files
from pathlib import Path

from council.model.base import digest
from council.model.errors import CouncilError
from council.model.seal import Seal
from council.repo.files import is_inside

_SKILL = "skills/council/SKILL.md"
_SEAL = Seal(
    "\n\n<!-- `council init` updates this file until you edit it. Checksum: {checksum} -->\n",
    re.compile(r"\n\n<!-- [^\n]* Checksum: (?P<checksum>\w+) -->\s*\Z"),
    digest,
)


def skill_text() -> str:
    return files("council.templates").joinpath("skill/SKILL.md").read_text("utf-8").strip()


def install_skill(root: Path | None, user: bool) -> list[str]:
    """Install into the repository or, with `user`, the home folder. Return a line per copy."""
    if user:
        home = Path.home()
        places = [(home, f"{folder}/{_SKILL}", "~/") for folder in (".agents", ".claude")]
        if moved := os.environ.get("CLAUDE_CONFIG_DIR"):
            places[1] = (Path(moved), _SKILL, f"{moved}/")
    elif root:
        places = [(root, f"{folder}/{_SKILL}", "") for folder in (".agents", ".claude")]
    else:
        remedy = "Run this inside one, or install the skill for the user."
        raise CouncilError("A project's skill needs a git repository.", remedy)
    return [_install(top.resolve(), path, prefix + path) for top, path, prefix in places]


def _install(top: Path, path: str, name: str) -> str:
    target = Path(os.path.realpath(top / path))
    if not is_inside(top, target) or is_inside(top / ".git", target):
        return f"Skipped {name}: a link leads it elsewhere, to {target}."
    text = skill_text()
    try:
        existed = target.exists()
        if existed:
            installed = _SEAL.read(target.read_text("utf-8-sig", errors="replace"))
            if installed is None or installed.edited:
                return f"Kept your edited {name}. Delete it to get council's version."
            if installed.text == text:
                return f"{name} is up to date."
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(_SEAL.add(text), "utf-8", newline="\n")
    except OSError as error:
        return f"Skipped {name}: {error.strerror}."
    return f"{'Updated' if existed else 'Installed'} {name}."
