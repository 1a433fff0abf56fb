"""Builds a large, seeded git history: `python -m benchmarks.synthetic FOLDER COMMITS FILES`.

It has what makes real histories slow: a few hot files, a long-tailed vocabulary, merges, renames
and reverts. Each module has a test that often changes with it.
"""

import random
import subprocess
import sys
from itertools import accumulate
from pathlib import Path
from typing import IO

_START = 1_400_000_000
_SYLLABLES = [
    "ba",
    "co",
    "de",
    "fi",
    "gu",
    "ha",
    "jo",
    "ki",
    "lu",
    "ma",
    "ne",
    "or",
    "pa",
    "qui",
    "ro",
    "sa",
    "te",
    "ul",
    "vi",
    "wo",
    "xe",
    "yo",
    "zu",
    "in",
    "an",
]
_VERBS = ("Add", "Fix", "Refactor", "Speed up", "Document", "Simplify")
_FUNCTIONS_A_FILE = 24


def build_history(folder: Path, commits: int, files: int, seed: int = 0, adrs: int = 0) -> None:
    """A repository with `main` checked out, and about `adrs` records spread over its history."""
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    importer = ["git", "-c", "core.compression=1", "fast-import", "--quiet"]
    with subprocess.Popen(importer, cwd=folder, stdin=subprocess.PIPE) as git:
        assert git.stdin
        _Author(git.stdin, files, random.Random(seed)).write(commits, adrs)
    if git.returncode:
        raise RuntimeError("git fast-import failed")
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=folder, check=True)


class _Author:
    def __init__(self, output: IO[bytes], files: int, chance: random.Random) -> None:
        self._output, self._chance, self._mark = output, chance, 0
        self._words = ["".join(chance.choices(_SYLLABLES, k=3)) for _ in range(8_000)]
        self._word_odds = list(accumulate(1 / (rank + 5) for rank in range(len(self._words))))
        self._paths = []
        for number in range(files // 2):
            package, name = (
                f"p{number // 400}/q{number // 20}",
                f"{chance.choice(self._words)}{number}",
            )
            self._paths += [f"src/{package}/{name}.py", f"tests/{package}/test_{name}.py"]
        self._module_odds = list(accumulate(1 / (rank + 20) for rank in range(files // 2)))
        self._content = [[self._function() for _ in range(_FUNCTIONS_A_FILE)] for _ in self._paths]

    def write(self, commits: int, adrs: int) -> None:
        recorded = 0
        self._commit("Start", list(range(len(self._paths))))
        while self._mark < commits:
            (module,) = self._chance.choices(
                range(len(self._paths) // 2), cum_weights=self._module_odds
            )
            if recorded * commits < adrs * self._mark:
                recorded += 1
                self._record(recorded, 2 * module)
            roll, fork = self._chance.random(), self._mark
            touched = [2 * module, *[2 * module + 1] * (roll < 0.6)]
            touched += [self._chance.randrange(len(self._paths))] * (roll > 0.8)
            before = {file: list(self._content[file]) for file in touched}
            for file in touched:
                self._content[file][self._chance.randrange(_FUNCTIONS_A_FILE)] = self._function()
            subject = f"{self._chance.choice(_VERBS)} {' '.join(self._pick(4))}"
            self._commit(subject, touched, removed=self._rename(2 * module) if roll > 0.997 else "")
            if roll < 0.005:
                for file, content in before.items():
                    self._content[file] = content
                self._commit(f'Revert "{subject}"\n\nIt broke {self._pick(1)[0]}.', touched)
            elif 0.4 < roll < 0.5:
                self._commit(f"Merge {subject}", touched, merge=fork)

    def _record(self, number: int, file: int) -> None:
        """An ADR of about 7 kB that names a file and half of its functions."""
        functions = [each[4:].partition("(")[0] for each in self._content[file][::2]]
        rules = [f"`{name}` must {' '.join(self._pick(40))}." for name in functions]
        text = (
            f"# {' '.join(self._pick(5))}\n\n## Status\n\nAccepted\n\n"
            f"## Context\n\n{' '.join(self._pick(250))}.\n\n{' '.join(self._pick(250))}.\n\n"
            f"## Decision\n\nWe will keep it in `{self._paths[file]}`.\n\n" + "\n\n".join(rules)
        )
        self._commit(f"Add ADR-{number}", [])
        path = f"docs/adr/{number:04}-{self._pick(1)[0]}.md"
        self._output.write(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n".encode())

    def _rename(self, file: int) -> str:
        old, self._paths[file] = self._paths[file], f"{self._paths[file][:-3]}x.py"
        return old

    def _commit(self, message: str, files: list[int], removed: str = "", merge: int = 0) -> None:
        self._mark += 1
        rows = [
            f"commit refs/heads/main\nmark :{self._mark}",
            f"committer Bench <bench@example.invalid> {_START + 900 * self._mark} +0000",
            f"data {len(message)}\n{message}",
            *([f"from :{merge}\nmerge :{self._mark - 1}"] if merge else []),
            *([f"D {removed}"] if removed else []),
        ]
        for file in files:
            text = "\n\n".join(self._content[file])
            rows.append(f"M 100644 inline {self._paths[file]}\ndata {len(text)}\n{text}")
        self._output.write("\n".join([*rows, ""]).encode())

    def _function(self) -> str:
        a, b, c, d, e, f, g, h = self._pick(8)
        return (
            f"def {a}_{b}({c}, {d}):\n"
            f'    """Returns the {e} of a {f}."""\n'
            f"    if {c}.{g} > {self._chance.randrange(1000)}:\n"
            f"        return {h}({d})\n"
            f"    return {e}_{f}({c})\n"
        )

    def _pick(self, count: int) -> list[str]:
        return self._chance.choices(self._words, cum_weights=self._word_odds, k=count)


if __name__ == "__main__":
    build_history(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
