"""A repository with many full decisions: `python -m benchmarks.synthetic_log FOLDER [COUNT]`.

Each decision lands in a commit of its own, and most change a file that is really there, so
anchors, paths, citations and tripwires all hold. The text is drawn from a seeded word list.
"""

import argparse
import hashlib
import random
import subprocess
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, Any

from council.engine.tally import count_vote, rank
from council.model.entry import FORMAT, Entry, Meta
from council.model.evidence import Line, numbered
from council.model.opinion import Opinion, Review
from council.model.synthesis import PooledFinding, Synthesis
from council.model.text import slug
from council.store.entries import entry_files

RECORDS = ".council/decisions"
AUTHOR = "Maintainer"
SEATS = {"ash": "anthropic", "birch": "openai", "cedar": "google"}
AREAS = "orders billing search auth catalog shipping reports webhooks exports accounts".split()  # noqa: SIM905
_VERBS = "Cache Batch Retry Shard Index Throttle Stream Validate Queue Compress Audit Expire"
_WORDS = """request worker latency timeout schema migration rollback cursor ledger invoice tenant
replica token session payload backlog deadline checksum partition snapshot quota lease retry
contract boundary fallback counter histogram lock transaction index customer refund deploy
the the a a of of to to and when under before after without keeps drops holds reads writes grows
blocks hides doubles stale bounded idempotent concurrent partial durable slow safe shared"""
_FUNCTIONS = 12
_SPAN = timedelta(days=720)


@dataclass
class SyntheticLog:
    root: Path
    ids: list[str] = field(default_factory=list)  # oldest first
    paths: list[str] = field(default_factory=list)  # the file that each one governs


def build(root: Path, count: int, seed: int = 1) -> SyntheticLog:
    """About a quarter have a ruling, a fifth an outcome, a tenth a revisit; some are due."""
    root.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", "init", "-q", "-b", "main"], cwd=root, check=True)
    log = SyntheticLog(root)
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE
    ) as git:
        assert git.stdin
        _Author(random.Random(seed), git.stdin, log).write(count)
    if git.returncode:
        raise RuntimeError("git fast-import failed")
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)
    return log


class _Author:
    def __init__(self, rng: random.Random, git: IO[bytes], log: SyntheticLog) -> None:
        self.rng, self.git, self.log = rng, git, log
        self.time = datetime.now(UTC).replace(microsecond=0) - _SPAN
        self.files: dict[str, str] = {}
        self.words = _WORDS.split()

    def write(self, count: int) -> None:
        for number in range(max(4, count // 4)):
            body = (
                f"def step_{n}(order):\n    return order.total + {n}\n\n\n"
                for n in range(_FUNCTIONS)
            )
            self.files[f"src/{AREAS[number % len(AREAS)]}/part_{number}.py"] = "".join(body)
        paths = list(self.files)
        self.commit("Start the project", {"README.md": "# Shop\n", **self.files})
        for number in range(count):
            self.time += _SPAN / (count + 1)
            self.decision(number, self.rng.choice(paths))
        tripped = self.rng.sample(range(count), count // 20)
        limits = "".join(f"pool_{number}_size: 8\n" for number in tripped)
        self.commit("Run several workers", {"deploy/workers.yml": limits})

    def decision(self, number: int, path: str) -> None:
        rng, before = self.rng, self.files[path]
        title = f"{rng.choice(_VERBS.split())} {path.split('/')[1]} {self.phrase(3)} {number}"
        on_change = rng.random() < 0.7
        if on_change:
            self.files[path] += (
                f"def rule_{number}(order):\n    return order.limit > {number}\n\n\n"
            )
        anchored = {"path": path, "before": _blob(before), "after": _blob(self.files[path])}
        anchor = {"branch": f"topic-{number}", "files": [anchored | {"added": 4}] * on_change}
        replaces = self.log.ids[-40:][:1] if rng.random() < 0.03 else []
        first = self.verdict(number, title, path, on_change, anchor=anchor, supersedes=replaces)
        self.commit(title, {path: self.files[path]}, first)
        self.log.ids.append(first.meta.id)
        self.log.paths.append(path)
        last = first
        if not on_change and rng.random() < 0.85:
            kind = "accept" if rng.random() < 0.85 else "reject"
            last = self.follow(first, last, kind, text=self.sentence())
        if rng.random() < 0.1:
            link = {"parents": [last.meta.id], "earlier": first.meta.id}
            last = self.verdict(number, title, path, on_change, first, **link)
            self.commit(f"docs(council): record revisit {first.meta.id}", {}, last)
        if rng.random() < 0.2:
            rating = rng.choice(["good", "good", "good", "mixed", "bad"])
            self.follow(first, last, "outcome", rating=rating, text=self.sentence())

    def follow(self, first: Entry, last: Entry, kind: str, **fields: Any) -> Entry:
        link = {"parents": [last.meta.id], "earlier": first.meta.id}
        entry = Entry(*self.start(kind, first.meta.title, first, **link, **fields))
        self.commit(f"docs(council): record {kind} {first.meta.id}", {}, entry)
        return entry

    def start(self, kind: str, title: str, first: Entry | None, **fields: Any) -> tuple[str, Meta]:
        self.time += timedelta(seconds=1)
        suffix = "".join(self.rng.choices("23456789abcdefghjkmnpqrstvwxyz", k=6))
        name = f"{self.time.date()}-{slug(kind if first else title, 40)}-{suffix}"
        decision = first.meta.id if first else name
        meta = Meta(
            format=FORMAT, id=name, decision=decision, kind=kind, time=self.time,
            author=AUTHOR, title=title, **fields,
        )  # fmt: skip
        return f"{first.path if first else RECORDS}/{name}", meta

    def verdict(
        self, number: int, title: str, path: str, on_change: bool,
        first: Entry | None = None, **fields: Any,
    ) -> Entry:  # fmt: skip
        rng = self.rng
        stances = ["keep", "keep", "keep", "amend", "undo"] if first else ["adopt", "adopt", "wait"]
        stances = (
            ["approve"] * 4 + ["revise"] * 2 + ["reject"] if on_change and not first else stances
        )
        labelled = zip(SEATS, "abc", strict=True)
        opinions = [self.opinion(*each, rng.choice(stances), path) for each in labelled]
        reviews = [self.review(each, opinions) for each in opinions]
        vote = count_vote(opinions)
        verdict = vote.blocs[0].position
        wires = [
            {"kind": "text_appears", "glob": "deploy/*", "value": f"pool_{number}_size"},
            {"kind": "path_vanishes", "glob": path},
        ]
        said = Synthesis(
            title=title, verdict=verdict, chair_verdict=verdict, chair="ash", confidence="medium",
            recommendation=self.sentence(3), next_step=self.sentence(), vote=vote,
            consensus=self.points(3), divergence=self.points(2), risks=self.points(2),
            options=[
                {"name": self.phrase(3), "pros": self.sentence(), "cons": self.sentence()}
                for _ in range(2)
            ],
            assumptions=[{"text": self.sentence(), "tripwires": [wire]} for wire in wires],
            ruling={"keep": "upheld", "amend": "amended", "undo": "reversed"}.get(verdict),
            ranking=rank(opinions, reviews), findings=_confirmed(opinions),
            dissent=[dict(each) for each in opinions if each.stance != verdict],
        )  # fmt: skip
        stages = [(seat, stage) for stage in ("opinion", "review") for seat in SEATS]
        evidence = [
            {"id": f"E{n}", "kind": "history", "title": self.phrase(5), "why": "it is nearby"}
            for n in range(1, 11)
        ]
        evidence[0] |= {"kind": "diff" if on_change else "file", "title": path, "path": path}
        folder, meta = self.start(
            "revisit" if first else "decide", title, first,
            question="Should this change merge?" if on_change else f"{title}?",
            ballot="options" if first else "change" if on_change else "open",
            mode="standard", paths=[path], evidence=evidence, seconds=rng.uniform(20, 60),
            panel=[{"name": n, "provider": p, "model": f"{n}-1"} for n, p in SEATS.items()],
            calls=[self.call(*each) for each in [*stages, ("ash", "synthesis")]],
            watched={path: _blob(self.files[path])}, **fields,
        )  # fmt: skip
        return Entry(folder, meta, said, opinions, reviews)

    def opinion(self, seat: str, label: str, stance: str, path: str) -> Opinion:
        rows = self.files[path].split("\n")
        line = 4 * self.rng.randrange(1, _FUNCTIONS - 1) + 2
        quote = rows[line - 1].strip()
        excerpt = numbered(Line(n, "|", rows[n - 1]) for n in range(line - 3, line + 4))
        place = {"path": path, "line": line}
        checked = {"verified": True, "evidence": "E1", "quoted": quote, "excerpt": excerpt}
        finding = {
            **place, "id": f"{label}1", "quote": quote, "title": self.sentence()[:60],
            "detail": self.sentence(2), "severity": self.rng.choice(["major", "minor", "minor"]),
            "citation": place | checked,
        }  # fmt: skip
        return Opinion(
            seat=seat, label=label, stance=stance, confidence="high",
            recommendation=self.sentence(2), would_change_mind=self.sentence(),
            reasons=[{"text": text, "evidence": ["E1", "E4"]} for text in self.points(3)],
            tradeoffs=self.points(2), assumptions=self.points(2),
            findings=[finding] * (self.rng.random() < 0.7),
        )  # fmt: skip

    def review(self, own: Opinion, opinions: list[Opinion]) -> Review:
        others = self.rng.sample([each for each in opinions if each is not own], 2)
        labels = [each.label for each in others]
        check = {"verdict": "confirmed", "citation": {"verified": False}}
        grades = ("correctness", "completeness", "feasibility")
        return Review(
            seat=own.seat, shown=labels, ranking=labels,
            scores=[{"label": key} | {g: self.rng.randint(2, 5) for g in grades} for key in labels],
            checks=[
                check | {"finding": finding.id, "reason": self.sentence()}
                for each in others for finding in each.findings
            ],
            challenge=self.sentence(2) if own.label == "c" else "",
        )  # fmt: skip

    def call(self, seat: str, stage: str) -> dict[str, Any]:
        sent, received = self.rng.randint(6000, 20000), self.rng.randint(400, 1500)
        cost = sent * 3e-6 + received * 15e-6
        usage = {"input_tokens": sent, "output_tokens": received, "cost_usd": round(cost, 4)}
        return {"seat": seat, "stage": stage, "seconds": received / 80, "usage": usage}

    def phrase(self, words: int) -> str:
        return " ".join(self.rng.choices(self.words[:35], k=words))

    def sentence(self, count: int = 1) -> str:
        return " ".join(self.points(count))

    def points(self, count: int) -> list[str]:
        drawn = (self.rng.choices(self.words, k=self.rng.randint(9, 18)) for _ in range(count))
        return [f"{' '.join(words).capitalize()}." for words in drawn]

    def commit(self, message: str, texts: dict[str, str], entry: Entry | None = None) -> None:
        files = {path: text.encode() for path, text in texts.items()}
        if entry:
            readme = f"# {entry.meta.title}\n"
            files |= {f"{entry.path}/{n}": data for n, data in entry_files(entry, readme).items()}
        who = f"{AUTHOR} <maintainer@example.invalid> {int(self.time.timestamp())} +0000"
        self.git.write(f"commit refs/heads/main\ncommitter {who}\n".encode())
        self.git.write(b"data %d\n%b\n" % (len(message), message.encode()))
        for path, data in files.items():
            self.git.write(b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data))


def _confirmed(opinions: list[Opinion]) -> list[PooledFinding]:
    """Every finding, as confirmed by the other seats."""
    return [
        PooledFinding(
            **dict(finding),
            status="confirmed",
            raised_by=[opinion.seat],
            confirmed_by=[seat for seat in SEATS if seat != opinion.seat],
        )
        for opinion in opinions
        for finding in opinion.findings
    ]


def _blob(text: str) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(text), text.encode())).hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("count", type=int, nargs="?", default=1000)
    arguments = parser.parse_args()
    if arguments.folder.exists() and any(arguments.folder.iterdir()):
        parser.error(f"{arguments.folder} is not empty")
    print(f"{len(build(arguments.folder, arguments.count).ids):,} decisions in {arguments.folder}")


if __name__ == "__main__":
    main()
