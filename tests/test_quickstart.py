"""Runs the commands of docs/quickstart.md, and compares their output with the page's."""

import re
import shlex
import subprocess
from pathlib import Path

from tests.support.project import COUNCIL
from tests.support.scripts import Script, finding

PAGE = (Path(__file__).parent.parent / "docs/quickstart.md").read_text(encoding="utf-8")
TITLE = "Cache prices in memory"


def first_panel():
    wire = {"kind": "text_appears", "glob": "Procfile", "value": "--workers"}
    synthesis = {
        "title": TITLE,
        "recommendation": "Merge it. The cache is safe while one process serves the shop,"
        " because set_price clears it.",
        "assumptions": [{"text": "One process serves the shop.", "tripwires": [wire]}],
    }
    place = {"path": "prices.py", "line": 4, "quote": "@functools.cache"}
    unbounded = finding("The cache has no size limit", "minor", **place)
    return {"a": Script(synthesis=synthesis), "b": Script(findings=[unbounded]), "c": Script()}


def second_panel():
    broken = {"number": 1, "reason": "Four workers.", "evidence": ["E4"], "state": "broken"}
    synthesis = {
        "title": TITLE,
        "recommendation": "Remove the cache."
        " With four workers, a new price reaches only one of them.",
        "assumption_checks": [broken],
        "ruling": "reversed",
    }
    place = {"path": "prices.py", "line": 10, "quote": "price.cache_clear()"}
    stale = finding("Three of four workers keep the old price", **place)
    expire = {"recommendation": "Let entries expire after a few seconds."}
    return {
        "a": Script("undo", [stale], synthesis=synthesis),
        "b": Script("undo"),
        "c": Script("amend", opinion=expire),
    }


def steps():
    """Each shell script or `$` command of the page, with the output shown under it."""
    for language, block in re.findall(r"```(sh|console)\n(.*?)```", PAGE, re.DOTALL):
        if language == "sh":
            yield block, ""
        else:
            yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)


def fits(shown, printed):
    """Whether the output is what the page shows, where `…` is any text and spacing is free."""
    parts = [re.escape(" ".join(part.split())) for part in shown.split("…")]
    return re.fullmatch(".*".join(parts), " ".join(printed.split()))


def test_the_quickstart_runs_as_shown(seat, tmp_path):
    server = seat('chair = "a"', **first_panel())
    folder, ran = tmp_path, []
    for script, shown in steps():
        if script.startswith("council revisit"):
            server.scripts = second_panel()
        program = f'council() {{ {shlex.join(COUNCIL)} "$@"; }}\n{script}'
        done = subprocess.run(
            ["sh", "-ec", program], cwd=folder, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, f"{script}\n{done.stderr}"
        assert fits(shown, done.stdout), f"{script}\n{done.stdout}"
        folder = tmp_path / "shop"
        ran += re.findall(r"^council (\w+)", script)
    assert ran == ["decide", "check", "due", "revisit", "outcome", "why"]
