"""How well `due` tells reverted changes from kept ones: `python -m benchmarks.due REPOSITORY...`.

Each history is written again in a scratch repository, with a decision's record arriving beside
each chosen change. The reverts leave those records in place, which is the harder case.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from benchmarks.harness import report, scratch_home
from council.app.backtest.figures import share
from council.app.backtest.sampler import DAY, reversals
from council.app.due import checker_for
from council.app.log.read import read_log
from council.app.log.recording import start_entry
from council.app.workspace import Workspace
from council.history import History, PastCommit
from council.model.base import digest
from council.model.due import DueReason
from council.model.entry import Entry, Meta
from council.model.evidence import Anchor, AnchoredFile, subject_fingerprint
from council.model.synthesis import Synthesis
from council.repo.diff import read_changes
from council.repo.repository import Repository
from council.store.entries import entry_files

RECORDS = ".council/decisions"
TARGET = 0.95
_LATER = 90 * DAY
_HASH = re.compile(rb"\b[0-9a-f]{7,40}\b")
_CODE_REASONS = {"reverted", "deleted", "fixes", "churn"}


@dataclass(frozen=True)
class Scenario:
    name: str
    squashed: bool = False  # the reviewed commit is gone
    drifted: bool = False  # so are the reviewed files, as when the target branch had moved
    message: bytes | None = None  # replaces the message of each revert
    hashes: bool = True
    at_90_days: bool = False


SCENARIOS = (
    Scenario("merged"),
    Scenario("squashed", squashed=True, at_90_days=True),
    Scenario("squashed, files drifted", squashed=True, drifted=True),
    Scenario("squashed, hash line removed", squashed=True, hashes=False),
    Scenario('drifted, message only "Revert"', squashed=True, drifted=True, message=b"Revert"),
    Scenario("squashed, message says nothing", squashed=True, message=b"Update"),
)


@dataclass(frozen=True)
class Change:
    commit: PastCommit
    group: str  # hashed, unhashed or kept
    files: list[AnchoredFile]
    revert: str | None


def choose(repo: Repository, kept: int) -> dict[str, Change]:
    """Kept changes are a plain sample of what no revert names, whatever became of them."""
    with History(repo, repo.head(), RECORDS) as history:
        commits = history.recent(10**9)
        undone = reversals(history, commits)
        chosen = [
            (change, "hashed" if history.commit(revert.reverts or "") else "unhashed", revert.sha)
            for change, revert in undone.items()
        ]
    named = {sha for x in undone for sha in _with_branch(repo, x.sha)}
    pool = [
        each
        for each in commits[:-1]
        if not each.is_revert and each.sha not in named and commits[0].time - each.time > _LATER
    ]
    sample = random.Random(0).sample(pool, min(len(pool), max(kept, len(undone))))
    changes = {}
    for commit, group, revert in [*chosen, *((each, "kept", None) for each in sample)]:
        edits = read_changes(repo, repo.resolve(f"{commit.sha}^"), commit.sha, RECORDS)
        if edits:
            changes[commit.sha] = Change(commit, group, [each.anchored for each in edits], revert)
    return changes


def _with_branch(repo: Repository, sha: str) -> list[str]:
    return repo.text("rev-list", f"{sha}^..{sha}", allow=(128,)).split()


class Rewrite:
    """Streams the source's history through `git fast-import`, adding the records."""

    def __init__(self, source: Repository, folder: Path, scenario: Scenario) -> None:
        subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
        (folder / ".git/objects/info/alternates").write_text(str(source.common_dir / "objects"))
        self.workspace, self._source, self._scenario = Workspace.open(folder), source, scenario
        self.decisions: dict[str, str] = {}  # by the change's original hash
        self.mainline: list[tuple[int, str, frozenset[str]]] = []  # time, hash and records
        self._new: dict[str, str] = {}  # the hash that a message should now name
        self._next: dict[str, str] = {}  # the commit that its children now follow
        self._numbers = count(1)
        self._marks: dict[str, str] = {}  # fast-import knows its own commits only by these
        self._trees: dict[object, str] = {}  # of a record's folder, or of a set of records

    def run(self, changes: dict[str, Change]) -> None:
        source, held = self._source, {}
        reverts = {change.revert for change in changes.values()}
        mainline = set(source.text("rev-list", "--first-parent", "HEAD").split())
        order = ("--reverse", "--topo-order", "-z", "--format=%H %T %ct %P%n%B")
        with self.workspace.repo.interactive("fast-import", "--quiet", "--force") as self._pipes:
            for row in source.run("log", *order).split(b"\0")[:-1]:
                heading, _, message = row.partition(b"\n")
                sha, tree, time, *old = heading.decode().split()
                change, files = changes.get(sha), {}
                squashed = change and self._scenario.squashed
                if squashed and not any(map(changes.get, _with_branch(source, sha)[1:])):
                    old = old[:1]
                parents = [self._next[each] for each in old]
                records = frozenset().union(*(held[each] for each in old))
                message = self._reworded(message, sha in reverts)
                if change and squashed:
                    files = self._record(change, parents, _unknown(sha))
                self._new[sha[:7]] = new = self._commit(
                    tree, time, message, parents, records, files
                )
                if change and not squashed:
                    files = self._record(change, parents, new)
                    new = self._commit(tree, time, b"Record it", [new], records, files)
                self._next[sha], held[sha] = new, records | files.keys()
                if sha in mainline:
                    self.mainline.append((int(time), new, held[sha]))
            self._ask(b"checkpoint\nget-mark :1\n")

    def _reworded(self, message: bytes, reverts: bool) -> bytes:
        if reverts and self._scenario.message:
            return self._scenario.message
        if not self._scenario.hashes:
            return _HASH.sub(b"", message)
        return _HASH.sub(
            lambda old: self._new.get(old[0][:7].decode(), "").encode() or old[0], message
        )

    def _record(self, change: Change, parents: list[str], head: str) -> dict[str, dict[str, bytes]]:
        commit, files = change.commit, change.files
        if self._scenario.drifted:
            files = [
                file.model_copy(
                    update={"before": _unknown(file.before), "after": _unknown(file.after)}
                )
                if file.before and file.after
                else file
                for file in files
            ]
        subjects = [] if self._scenario.squashed else [subject_fingerprint(commit.subject)]
        base = parents[0] if parents else None
        anchor = Anchor(base=base, head=head, branch="topic", files=files, subjects=subjects)
        details = {"ballot": "change", "anchor": anchor, "paths": [file.path for file in files]}
        path, identity = start_entry(self.workspace, "decide", commit.sha, None, "", "Bench")
        meta = Meta(**identity | {"time": datetime.fromtimestamp(commit.time, UTC)}, **details)
        said = Synthesis(title=meta.title, verdict="approve", recommendation="", confidence="low")
        self.decisions[commit.sha] = meta.decision
        return {path: entry_files(Entry(path, meta, said), "")}

    def _commit(
        self,
        tree: str,
        time: str,
        message: bytes,
        parents: list[str],
        records: frozenset[str],
        added: dict[str, dict[str, bytes]],
    ) -> str:
        mark, branch = f":{next(self._numbers)}", "refs/heads/main"
        head = f"reset {branch}\ncommit {branch}\nmark {mark}\ncommitter B <> {time} +0000\n"
        rows = [f"{'merge' if n else 'from'} {self._marks[x]}\n" for n, x in enumerate(parents)]
        rows.append(f'M 040000 {tree} ""\n')
        folders = {RECORDS: records} if records in self._trees else {path: path for path in records}
        rows += [f"M 040000 {self._trees[key]} {path}\n" for path, key in folders.items()]
        self._pipes[0].write(head.encode() + _data(message) + "".join(rows).encode())
        if records and records not in self._trees:
            self._trees[records] = self._ask(f'ls "{RECORDS}"\n'.encode()).split()[2]
        for path, files in added.items():
            for name, content in files.items():
                self._pipes[0].write(f"M 100644 inline {path}/{name}\n".encode() + _data(content))
            self._trees[path] = self._ask(f'ls "{path}"\n'.encode()).split()[2]
        sha = self._ask(f"\nget-mark {mark}\n".encode())
        self._marks[sha] = mark
        return sha

    def _ask(self, request: bytes) -> str:
        requests, answers = self._pipes
        requests.write(request)
        requests.flush()
        return answers.readline().decode().strip()

    def reasons(self, commit: str, shas: list[str]) -> dict[str, list[DueReason]]:
        """What `due` says, at that commit, about the code of these changes."""
        self.workspace.repo.run("checkout", "-q", "-f", "--detach", commit)
        wanted = {self.decisions[sha] for sha in shas}
        decisions = [each for each in read_log(self.workspace).decisions if each.id in wanted]
        if sum(each.stands for each in decisions) != len(wanted):
            raise RuntimeError("A record is missing, or its change does not count as merged.")
        with checker_for(self.workspace) as checker:
            found = checker.reasons(decisions)
        return {
            sha: [x for x in found.get(self.decisions[sha], []) if x.kind in _CODE_REASONS]
            for sha in shas
        }

    def later(self, change: Change) -> str:
        """The main line 90 days on, or when the change reached it if that took longer."""
        record = f"{RECORDS}/{self.decisions[change.commit.sha]}"
        holding = [(time, sha) for time, sha, records in self.mainline if record in records]
        soon = [sha for time, sha in holding if time <= change.commit.time + _LATER]
        return soon[-1] if soon else holding[0][1]


def _unknown(real: str) -> str:
    return (digest(real) * 2)[:40]


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def measure(path: Path, kept: int, verbose: bool, tally: dict[tuple[str, str], list[bool]]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["git", "clone", "-q", "--shared", "-n", path, f"{scratch}/s"], check=True)
        source = Repository(Path(scratch, "s"))
        changes = choose(source, kept)
        for number, scenario in enumerate(SCENARIOS):
            rewrite = Rewrite(source, Path(scratch, str(number)), scenario)
            rewrite.run(changes)
            for sha, reasons in rewrite.reasons(rewrite.mainline[-1][1], [*changes]).items():
                change = changes[sha]
                revert = next((each.text for each in reasons if each.kind == "reverted"), None)
                tally[change.group, scenario.name].append(bool(revert))
                if verbose and bool(revert) == (change.group == "kept"):
                    print(f"  {scenario.name}: {change.group} {sha[:10]}", revert or change.revert)
                if scenario.at_90_days and change.group == "kept":
                    soon = rewrite.reasons(rewrite.later(change), [sha])[sha]
                    tally["any", "at 90 days"].append(bool(soon))
                    tally["any", "at the tip"].append(bool(reasons))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--kept", type=int, default=60, help="the fewest kept changes in each")
    parser.add_argument("--verbose", action="store_true", help="name each miss and false flag")
    arguments = parser.parse_args()
    tally: dict[tuple[str, str], list[bool]] = defaultdict(list)
    with scratch_home():
        for path in arguments.repositories:
            measure(path.resolve(), arguments.kept, arguments.verbose, tally)
    headings = {
        "hashed": "Reverted by a commit that names its hash, flagged as reverted",
        "unhashed": "Reverted by a commit that only quotes its subject, flagged as reverted",
        "kept": "Kept, flagged as reverted",
        "any": "Kept, flagged for any reason in the code",
    }
    for group, heading in headings.items():
        print(heading)
        for name, flags in ((name, flags) for (of, name), flags in tally.items() if of == group):
            rate = share(sum(flags), len(flags))
            measured = f"{sum(flags)}/{rate.n} {rate.value:.0%} [{rate.low:.0%}-{rate.high:.0%}]"
            target = (f"{TARGET:.0%}", sum(flags) >= TARGET * rate.n) if "hashed" in group else ()
            report(f"  {name}", measured, *target)


if __name__ == "__main__":
    main()
