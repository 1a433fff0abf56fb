"""How well and how fast existing ADRs are read: `python -m benchmarks.adrs [CORPUS]`.

CORPUS holds a folder for each repository and an expected.json of the form
{"corpora": {FOLDER: {"records": N, "not_records": [PATH], "samples": [SAMPLE]}}}, in which a
sample has a path, title, status and date. Without it, only speed is measured.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import typical_call
from council.adrs.find import find_adrs, matching_adrs
from council.model.adr import Adr
from council.repo.repository import Repository

RECORDS = ".council/decisions"
FILES = 30_000
ADRS = 1_000
RECORD = """# {n}. Use queue {n}

Date: 2021-03-14

## Status

Accepted

## Context

{prose}
## Decision

We will change `src/p{n}/m0.py`. {prose}
"""
PROSE = "Orders pile up at noon, and the workers that drain them cannot keep pace with it.\n" * 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path)
    corpus = parser.parse_args().corpus
    with tempfile.TemporaryDirectory() as scratch:
        if corpus:
            accuracy(corpus, Path(scratch))
        speed(Path(scratch) / "large")


def accuracy(corpus: Path, scratch: Path) -> None:
    corpora = json.loads((corpus / "expected.json").read_bytes())["corpora"]
    rows: dict[str, list[bool]] = {"title": [], "status": [], "date": []}
    found = wanted = intruders = 0
    for name, expected in corpora.items():
        shutil.copytree(corpus / name, scratch / name)
        adrs, damage = find_adrs(tracked(scratch / name), RECORDS, [])
        by_path = {adr.path: adr for adr in adrs}
        wrong = by_path.keys() & set(expected["not_records"])
        print(f"{name}: {len(adrs)} of {expected['records']}", *wrong, *damage)
        found, wanted = found + len(adrs) - len(wrong), wanted + expected["records"]
        intruders += len(wrong)
        for sample in expected["samples"]:
            read = as_labelled(by_path.get(sample["path"]), sample)
            for field, results in rows.items():
                results.append(read.get(field, "missing") == sample[field])
                if not results[-1]:
                    print(f"  {sample['path']}: {read.get(field)!r}, not {sample[field]!r}")
    print(f"records found: {found} (target {wanted})")
    print(f"templates and indexes among them: {intruders} (target 0)")
    for field, results in rows.items():
        print(f"sampled {field} exactly as labelled: {sum(results)} (target {len(results)})")


def as_labelled(adr: Adr | None, sample: dict[str, Any]) -> dict[str, str | None]:
    """The labels tell three statuses apart, and call any other wording "other"."""
    if adr is None:
        return {}
    named = adr.status in ("accepted", "proposed", "superseded")
    return {
        "title": adr.title if sample["title"] else None,
        "status": adr.status if named else "other" if adr.status_text else None,
        "date": adr.date.isoformat() if adr.date else None,
    }


def speed(root: Path) -> None:
    for number in range(FILES):
        file = root / f"src/p{number // 10}/m{number % 10}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    repo = tracked(root)

    def find() -> list[Adr]:
        return find_adrs(repo, RECORDS, [])[0]

    def find_afresh() -> list[Adr]:
        shutil.rmtree(repo.git_dir / "council", ignore_errors=True)
        return find()

    print(f"\nTime in a repository of {FILES:,} files, git included; median of 7")
    report("no ADRs, warm", find)
    write_adrs(root)
    report(f"{ADRS:,} ADRs, first run", find_afresh)
    report(f"{ADRS:,} ADRs, warm", find)
    adrs = find()
    assert len(adrs) == ADRS
    report(f"{ADRS:,} ADRs, text search", lambda: matching_adrs(repo, adrs, "workers noon"))


def write_adrs(root: Path) -> None:
    (root / "doc/adr").mkdir(parents=True)
    for n in range(1, ADRS + 1):
        (root / f"doc/adr/{n:04}-use-queue.md").write_text(RECORD.format(n=n, prose=PROSE))
    tracked(root)


def tracked(root: Path) -> Repository:
    for command in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", *command], cwd=root, check=True)
    return Repository(root)


def report(name: str, work: Callable[[], object]) -> None:
    print(f"{name}: {typical_call(lambda _: work(), 7).seconds * 1000:.0f} ms")


if __name__ == "__main__":
    main()
