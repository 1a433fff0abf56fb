"""Does `check` name the ADR that a commit cites? `python -m benchmarks.relevance REPOSITORY...`.

Each commit is checked against its parent's ADRs, with its message, its edits to ADRs and the
citations that it adds hidden. Plain BM25 between the diff and the ADRs' text ranks the same cases.
Routine commits (version bumps, typos, changelogs) stand for changes that bear on no decision.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from math import log
from pathlib import Path, PurePosixPath

from benchmarks.cited_changes import Change, changes, commits_by_kind, is_routine, number_of
from benchmarks.harness import report, scratch_home
from council.app.log.read import read_adrs, read_log
from council.app.workspace import Workspace
from council.model.state import Decision, replay
from council.repo.diff import FileChange, read_changes
from council.repo.objects import find_files, read_blobs
from council.repo.repository import Repository
from council.source.words import term_counts, terms
from council.staleness.governance import govern

TARGET = 0.92
_FIRST = 3
_ROWS = {
    "check": "cited ADR in the first three: check",
    "bm25": "cited ADR in the first three: BM25",
    "check, not routine": "  without routine commits: check",
    "bm25, not routine": "  without routine commits: BM25",
    "routine": "quiet on routine commits",
    "other": "quiet on other commits that cite none",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--citing", type=int, default=100, help="most commits that cite an ADR")
    parser.add_argument("--others", type=int, default=20, help="most of each other kind")
    arguments = parser.parse_args()
    total: Counter[tuple[str, bool]] = Counter()
    with scratch_home():
        for folder in arguments.repositories:
            results = Counter(_results(Workspace.open(folder), arguments.citing, arguments.others))
            _report(folder.resolve().name, results)
            total += results
    _report("all", total)


def _results(workspace: Workspace, citing: int, others: int) -> Iterator[tuple[str, bool]]:
    repo, records, screen = workspace.repo, workspace.settings.records, workspace.screen
    adrs = [each.path for each in read_log(workspace).decisions if each.adr]
    names = [f":(glob)**/{PurePosixPath(path).name}" for path in adrs]
    for kind, commits in commits_by_kind(repo, names).items():
        cases = _cases(workspace, changes(repo, commits, kind == "citing"))
        for change, known in islice(cases, citing if kind == "citing" else others):
            subject = change.subject
            files = read_changes(repo, subject.base, subject.tree, records)
            # This is the part of `check` that names decisions.
            facts = govern(repo, records, screen, subject, files, known, subject.base).facts
            named = [fact.decision for fact in facts if fact.decision]
            if kind != "citing":
                yield kind, not named
                continue
            plain = _bm25(repo, str(subject.base), files, [each.path for each in known])
            for ranker, ranked in (("check", named), ("bm25", plain)):
                is_found = any(number_of(path) in change.cited for path in ranked[:_FIRST])
                yield ranker, is_found
                if not is_routine(change.commit):
                    yield f"{ranker}, not routine", is_found


def _cases(
    workspace: Workspace, found: Iterator[Change]
) -> Iterator[tuple[Change, list[Decision]]]:
    """The changes whose parent has ADRs, a cited one among them."""
    for change in found:
        adrs, _ = read_adrs(workspace.at(str(change.subject.base)))
        numbers = {number_of(each.path) for each in adrs}
        if numbers and (not change.cited or change.cited & numbers):
            yield change, replay([], adrs)


def _bm25(repo: Repository, base: str, changed: list[FileChange], paths: list[str]) -> list[str]:
    files = find_files(repo, base)
    contents = dict(read_blobs(repo, (files[path].blob for path in paths)))
    counts = {path: term_counts(contents[files[path].blob]) for path in paths}
    asked = set()
    for file in changed:
        edited = [line.text for line in [*file.changed("+"), *file.changed("-")]]
        asked.update(terms("\n".join([file.path, *edited])))
    users = Counter(term for each in counts.values() for term in each.keys() & asked)
    average = sum(each.total() for each in counts.values()) / len(paths)

    def score(path: str) -> float:
        held, damping = counts[path], 1.2 * (0.25 + 0.75 * counts[path].total() / average)
        rarities = {x: log((len(paths) + 1) / (users[x] + 0.5)) for x in held.keys() & asked}
        return sum(rarity * held[x] / (held[x] + damping) for x, rarity in rarities.items())

    return sorted(paths, key=score, reverse=True)


def _report(name: str, results: Counter[tuple[str, bool]]) -> None:
    print(f"\n{name}")
    for key, label in _ROWS.items():
        if cases := results[key, True] + results[key, False]:
            measured = f"{results[key, True]} of {cases}, {results[key, True] / cases:.0%}"
            target = (f"{TARGET:.0%}", results[key, True] / cases >= TARGET)
            report(label, measured, *(target if key == "check" else ()))


if __name__ == "__main__":
    main()
