"""How often definitions and callers reach the prompt: `python -m benchmarks.code_context REPO...`.

The cases are each repository's newest commits that edit code in its main language, other than
tests and vendor/, and change at most 400 lines. An oracle says what each needs, and
`council context` is run on it.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from benchmarks.code_context.oracles import ORACLES, TEST, Edits, Truth
from benchmarks.harness import COUNCIL, report, scratch_home

_MOST_LINES = 400
_TARGET = 0.9
_TAGS = 80  # characters around an item in the prompt, less its path and title
_SEAT = '[seats.one]\nprovider = "command"\ncommand = ["cat"]\nwindow = 128000\n'  # never asked
_NEW_LINE = re.compile(r"^ *(\d+) [+|]", re.MULTILINE)
_HUNK = re.compile(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


def git(root: Path, *arguments: str) -> str:
    command = ["git", "-c", "core.quotePath=false", *arguments]
    return subprocess.check_output(command, cwd=root, text=True, errors="replace")


def judged_commits(root: Path, size: int) -> dict[str, Truth]:
    files = git(root, "ls-tree", "-r", "--name-only", "HEAD").splitlines()
    suffixes = max(ORACLES, key=lambda each: sum(path.endswith(each) for path in files))
    truths = {}
    for commit in list(islice(_commits(root, suffixes), size)):
        git(root, "checkout", "-qf", commit)
        truths[commit] = _outside_the_diff(root, suffixes)
    return truths


def _is_own(path: str, suffixes: tuple[str, ...]) -> bool:
    return path.endswith(suffixes) and not path.startswith("vendor/")


def _commits(root: Path, suffixes: tuple[str, ...]) -> Iterator[str]:
    for commit in git(root, "rev-list", "--min-parents=1", "--no-merges", "HEAD").split():
        listed = git(root, "diff-tree", "-r", "--numstat", f"{commit}^", commit)
        rows = [row.split("\t") for row in listed.splitlines()]
        lines = sum(int(added) + int(removed) for added, removed, _ in rows if added != "-")
        code = [path for _, _, path in rows if _is_own(path, suffixes) and not TEST.search(path)]
        if code and lines <= _MOST_LINES:
            yield commit


def _outside_the_diff(root: Path, suffixes: tuple[str, ...]) -> Truth:
    """Leaves out definitions on added lines, which any prompt has, and uncalled functions."""
    listed = git(root, "ls-files").splitlines()
    files = [x for x in listed if _is_own(x, suffixes) and (root / x).is_file()]
    edits = Edits(files, {}, {})
    for path in set(git(root, "diff", "--name-only", "HEAD^").splitlines()).intersection(files):
        hunks = _HUNK.findall(git(root, "diff", "-U0", "HEAD^", "--", path))
        spans = [(int(start), int(size or 1)) for start, size in hunks]
        edits.added[path] = [n for start, size in spans for n in range(start, start + size)]
        edits.touched[path] = edits.added[path] + [start for start, size in spans if not size]
    truth = ORACLES[suffixes](root, edits)
    distinct = sorted(set(map(tuple, truth["definitions"])))
    return Truth(
        definitions=[each for each in distinct if each[1] not in edits.added.get(each[0], ())],
        functions=[each for each in truth["functions"] if each["callers"]],
    )


def score(truth: Truth, evidence: list[dict[str, Any]]) -> Counter[str]:
    shown = {
        (item.get("path"), int(number))
        for item in evidence
        for number in _NEW_LINE.findall(item["text"])
    }
    return Counter(
        commits=1,
        characters=sum(len(x["text"] + x["title"] + x.get("path", "")) + _TAGS for x in evidence),
        definitions=len(truth["definitions"]),
        definitions_shown=sum((path, line) in shown for path, line, _ in truth["definitions"]),
        callers=len(truth["functions"]),
        callers_shown=sum(
            any(tuple(caller) in shown for caller in each["callers"]) for each in truth["functions"]
        ),
    )


def _measure(source: Path, options: argparse.Namespace) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        root, total = Path(folder).resolve(), Counter[str]()
        git(root, "clone", "-q", "--shared", str(source.resolve()), ".")
        saved = (options.truths or root / ".git") / f"{source.name}-{options.cases}.json"
        if not saved.exists():
            saved.write_text(json.dumps(judged_commits(root, options.cases)))
        with scratch_home() as home:
            (home / "council.toml").write_text(_SEAT)
            for commit, truth in json.loads(saved.read_text()).items():
                git(root, "checkout", "-qf", commit)
                command = [options.council, "context", "--base", "HEAD^", "--json"]
                sent = json.loads(subprocess.check_output(command, cwd=root))
                total += score(truth, sent["evidence"])
        return total


def _report(name: str, total: Counter[str]) -> None:
    for what in ("definitions", "callers"):
        shown, wanted = total[f"{what}_shown"], total[what]
        share = shown / (wanted or 1)
        figure = f"{shown} of {wanted}, {share:.0%}"
        report(f"{name}: {what} shown", figure, f"{_TARGET:.0%}", share >= _TARGET)
    report(f"{name}: mean evidence", f"{total['characters'] // total['commits']:,} characters")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--cases", type=int, default=20)
    parser.add_argument("--council", default=COUNCIL, help="another release's program, to compare")
    parser.add_argument("--truths", type=Path, help="a folder that keeps the oracles' answers")
    options = parser.parse_args()
    total = Counter[str]()
    for source in options.repositories:
        _report(source.name, measured := _measure(source, options))
        total += measured
    _report("all", total)


if __name__ == "__main__":
    main()
