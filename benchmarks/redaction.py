"""How many dummy secrets are hidden, and how many real lines are altered.

`python -m benchmarks.redaction [--seed N] [--show] [REPOSITORY…]`. Each line of a file in
dummy_secrets/ is a path and a text, in which ⏎ is a line break and «kind» is a generated value.
"""

import argparse
import base64
import random
import re
import string
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from council.model.evidence import file_lines, numbered
from council.privacy.redaction import Redactor
from council.repo.objects import list_tree, read_blobs
from council.repo.repository import Repository

SETS = Path(__file__).with_name("dummy_secrets")
WORDS = ("amber", "falcon", "river", "maple", "copper", "winter", "orchid", "tiger", "harbor")
ALPHANUMERIC = string.ascii_letters + string.digits
DRAWS = 10
redact = Redactor({})


class Dummy(NamedTuple):
    path: str
    text: str
    value: str

    def hidden(self) -> bool:
        """No six characters of it are left: in its file, in evidence, and in text with no path."""
        shown = [
            redact(self.text, self.path),
            redact(numbered(file_lines(self.text)), self.path),
            redact(self.text),
        ]
        around = self.text.replace(self.value, "")
        pieces = [self.value[start : start + 6] for start in range(len(self.value) - 5)]
        return not any(each in text and each not in around for each in pieces for text in shown)


def generated(kind: str, draw: random.Random) -> str:
    def some(characters: str, size: int) -> str:
        return "".join(draw.choices(characters, k=size))

    words, year = draw.sample(WORDS, 4), draw.randrange(10, 2030)
    symbols = f"{some(ALPHANUMERIC, 3)}{some('$!#%*^@', 1)}{some(ALPHANUMERIC, 6)}{year}"
    return {
        "password": symbols,
        "chosen": f"{words[0].title()}{words[1].title()}{year}{some('!#', draw.randrange(2))}",
        "simple": f"{words[0]}{year}",
        "word": words[0] + words[1],
        "phrase": " ".join(words),
        "short": some(ALPHANUMERIC, 12) + some(string.digits, 1),
        "key": some(ALPHANUMERIC, draw.choice((20, 32, 40))),
        "hex": draw.randbytes(draw.choice((16, 20, 32))).hex(),
        "uuid": str(uuid.UUID(bytes=draw.randbytes(16))),
        "base64": base64.b64encode(draw.randbytes(32)).decode(),
        "encoded": base64.b64encode(symbols.encode()).decode(),
        "slashed": f"{some(ALPHANUMERIC, 7)}/{some(ALPHANUMERIC, 7)}",
    }[kind]


def dummies(name: str, seed: int) -> Iterator[Dummy]:
    draw = random.Random(seed)
    for row in (SETS / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        path, form = row.split(" ", 1)
        before, kind, after = re.split("[«»]", form.replace("⏎", "\n"))
        value = generated(kind, draw)
        yield Dummy(path, before + value + after, value)


def report_dummies(name: str, seed: int, show: bool) -> None:
    tried = [dummy for number in range(DRAWS) for dummy in dummies(name, seed + number)]
    missed = [dummy for dummy in tried if not dummy.hidden()]
    share = 1 - len(missed) / len(tried)
    print(f"{name}: {share:.1%} hidden, of {len(tried) // DRAWS} places with {DRAWS} values each")
    if show:
        for dummy in sorted(missed):
            print(f"  missed in {dummy.path}: {dummy.text!r}")


def altered_lines(folder: Path, show: bool) -> tuple[int, int]:
    """How many lines of the text files at HEAD are altered, and how many there are."""
    repo = Repository(folder)
    paths = {file.blob: path for path, file in list_tree(repo, "HEAD").items() if file.regular}
    altered = total = 0
    for blob, content in read_blobs(repo, paths):
        if b"\0" in content:
            continue
        text = content.decode(errors="replace").removesuffix("\n")
        for old, new in zip(text.split("\n"), redact(text, paths[blob]).split("\n"), strict=True):
            total += 1
            altered += old != new
            if show and old != new:
                print(f"  {paths[blob]}: {old.strip()[:160]}")
    return altered, total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--show", action="store_true", help="print each miss and altered line")
    arguments = parser.parse_args()
    print(f"Seed {arguments.seed}")
    for file in sorted(SETS.glob("*.txt")):
        report_dummies(file.stem, arguments.seed, arguments.show)
    counts = []
    for folder in arguments.repositories:
        altered, total = altered_lines(folder.resolve(), arguments.show)
        counts.append((altered, total))
        print(
            f"{folder.name}: {altered:,} of {total:,} lines altered, {altered / (total or 1):.3%}"
        )
    if counts:
        altered, total = map(sum, zip(*counts, strict=True))
        print(f"All: {altered:,} of {total:,} lines altered, {altered / (total or 1):.3%}")


if __name__ == "__main__":
    main()
