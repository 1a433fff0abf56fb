"""Whether `due` flags the ADRs whose code has gone: `python -m benchmarks.drift [REPOSITORY...]`.

The labels do not use council's reading of a record. An ADR's named code is each compound identifier
and each path between backticks that was in the source when the ADR was added or 90 days later. It
has gone if no source file has it now. A file that keeps its name in another folder has not gone.

With no repository, it times `due` and `check` on a generated one of 250 ADRs and 5,000 commits.
"""

import argparse
import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import COUNCIL, report, report_timing, scratch_home, timed, typical
from benchmarks.synthetic import build_history
from council.app.log.read import read_log
from council.app.workspace import Workspace
from council.history import History
from council.repo.objects import find_files, read_blobs
from council.repo.repository import Repository
from council.source.kinds import is_source, name_of
from council.source.words import names

_SPAN = re.compile(r"(?<!`)`([^`\n]+)`")
_IDENTIFIER = re.compile(r"\b(?=\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z]))[A-Za-z_]\w+")
_IMPLEMENTED_WITHIN = 90 * 86_400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*", type=Path)
    parser.add_argument("--misses", action="store_true", help="name each record that is misjudged")
    parser.add_argument("--times", action="store_true", help="also time each repository")
    arguments = parser.parse_args()
    total: Counter[tuple[str, bool]] = Counter()
    with scratch_home() as home:
        if not arguments.repositories:
            build_history(home / "generated", commits=5_000, files=2_000, adrs=250)
            _time(home / "generated")
        for folder in arguments.repositories:
            print(f"\n{folder.resolve().name}")
            if arguments.times:
                _time(folder)
            due = json.loads(timed([COUNCIL, "due", "--json"], folder).out)
            flagged = {x["id"] for x in due for each in x["reasons"] if each["kind"] == "drift"}
            workspace = Workspace.open(folder)
            with History(workspace.repo, workspace.repo.head(), workspace.settings.records) as past:
                labels = list(_labels(workspace, past))
            for path, label, gone in labels:
                total[label, path in flagged] += 1
                if arguments.misses and (label, path in flagged) in (
                    ("most", False),
                    ("none", True),
                ):
                    print(f"  {label} gone: {path} {' '.join(gone[:6])}")
    print()
    for label, target in (("most", "at least 90%"), ("some", ""), ("none", "at most 10%")):
        if records := total[label, True] + total[label, False]:
            share = total[label, True] / records
            met = {"most": share >= 0.9, "none": share <= 0.1}.get(label)
            measured = f"{total[label, True]} of {records}, {share:.0%}"
            report(f"flagged, where {label} of the named code has gone", measured, target, met)


def _time(folder: Path) -> None:
    shutil.rmtree(Repository(folder).cache_dir, ignore_errors=True)
    report_timing("first due", timed([COUNCIL, "due"], folder), 10)
    report_timing("due", typical([COUNCIL, "due"], folder, 3), 1)
    report_timing("check", typical([COUNCIL, "check", "--base", "HEAD~1"], folder, 3), 1)


def _labels(workspace: Workspace, history: History) -> Iterator[tuple[str, str, list[str]]]:
    """For each ADR in force that names some code: how much of it has gone, and which."""
    repo = workspace.repo
    adrs = [each.path for each in read_log(workspace).decisions if each.adr and each.stands]
    named = {path: _named(repo, path) for path in adrs}
    code = _Code(repo, {name for found in named.values() for name in found})
    now = code.names_at("HEAD")
    file_names = set(map(name_of, find_files(repo, "HEAD")))
    for path in adrs:
        if not named[path] or not (touches := history.lineage(path)):
            continue
        added, time = touches[-1].commit.sha, touches[-1].commit.time
        limit = f"--before={time + _IMPLEMENTED_WITHIN}"
        later = repo.text("rev-list", "-1", "--first-parent", limit, "HEAD") or added
        if then := named[path] & (code.names_at(added) | code.names_at(later)):
            gone = sorted(name for name in then - now if name_of(name) not in file_names)
            yield path, "most" if len(gone) > len(then) / 2 else "some" if gone else "none", gone


def _named(repo: Repository, path: str) -> set[str]:
    spans = _SPAN.findall((repo.root / path).read_text(errors="replace"))
    words = " ".join(span for span in spans if "/" not in span)
    return {*_IDENTIFIER.findall(words), *(span for span in spans if "/" in span)}


class _Code:
    def __init__(self, repo: Repository, wanted: set[str]) -> None:
        self._repo, self._wanted = repo, {name.encode() for name in wanted}
        self._held: dict[str, set[bytes]] = {}

    def names_at(self, commit: str) -> set[str]:
        """The source files' paths, and the wanted names in them."""
        files = {
            x.path: x.blob for x in find_files(self._repo, commit).values() if is_source(x.path)
        }
        for blob, content in read_blobs(self._repo, set(files.values()) - self._held.keys()):
            self._held[blob] = self._wanted.intersection(names(content))
        held = (name for blob in files.values() for name in self._held.get(blob, ()))
        return {*files, *(name.decode() for name in held)}


if __name__ == "__main__":
    main()
