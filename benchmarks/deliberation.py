"""Waiting time with scripted seats of 2, 3 and 8 s a call, beside conclave-cli."""

import json
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks.harness import (
    COUNCIL,
    Timing,
    peer,
    report,
    report_timing,
    scratch_home,
    timed,
    typical,
)
from tests.support.model_server import ModelServer, hang
from tests.support.project import Project
from tests.support.scripts import Script

DELAYS = {"fast": 2, "middle": 3, "slow": 8}
DECIDE = [COUNCIL, "decide", "--json"]


class PeerScript(Script):
    """Answers conclave-cli's prompts, which have no stages, after the same delay."""

    def reply(self, prompt):
        return "I would merge this change."


class Bench:
    def __init__(self, home: Path, server: ModelServer) -> None:
        self.home, self.server, self.edits = home, server, 0
        self.project = Project(home / "project")
        self.project.commit("Start", {"README.md": "# Project\n", "app.py": self._source(0)})
        self.project.git("switch", "-qc", "change")

    def _source(self, offset: int) -> str:
        return "".join(
            f"def handler_{n}(request):\n    return request.total + {n + offset}\n\n"
            for n in range(200)
        )

    def push(self) -> None:
        """A new commit, which makes a diff of about 20 KB."""
        self.edits += 1
        self.project.commit(
            f"Change the totals, take {self.edits}", {"app.py": self._source(self.edits)}
        )

    def seat(self, dissenter: str | None = None, scale: int = 1) -> None:
        self.server.scripts = {
            name: Script("reject" if name == dissenter else "approve", delay=delay * scale)
            for name, delay in DELAYS.items()
        }
        (self.home / "council.toml").write_text(self.server.settings())

    def decide(self, opinions: int = 3) -> Timing:
        timing = timed(DECIDE, self.project.root)
        voted = sum(len(bloc["seats"]) for bloc in json.loads(timing.out)["vote"]["blocs"])
        assert voted == opinions, f"{voted} opinions, not {opinions}"
        return timing

    def conclave(self, scale: int = 1) -> Timing:
        self.server.scripts = {
            name: PeerScript(delay=delay * scale) for name, delay in DELAYS.items()
        }
        settings = {
            "models": {name: f"local/{name}" for name in DELAYS},
            "synthesizer": "fast",
            "endpoints": {
                "local": {
                    "completions_url": f"{self.server.url}/chat/completions",
                    "env_var": "PEER_KEY",
                }
            },
        }
        (self.home / "conclave.yml").write_text(json.dumps(settings))
        prompt = "Should this merge?\n" + self.project.git("diff", "main...", "--", "app.py")
        command = [
            peer("conclave"),
            "ask",
            prompt,
            "-c",
            ",".join(DELAYS),
            "--mode",
            "debate",
            "--json",
        ]
        env = {"CONCLAVE_CONFIG": str(self.home / "conclave.yml"), "PEER_KEY": "unused-key"}
        return timed(command, self.home, **env) if scale else typical(command, self.home, **env)


def instant_seats(bench: Bench) -> None:
    bench.push()
    bench.seat("slow", scale=0)
    report_timing(
        "decide, instant seats", typical([*DECIDE, "--fresh"], bench.project.root), 0.6, 100
    )
    report_timing("conclave-cli, instant seats", bench.conclave(scale=0))


def timed_seats(bench: Bench) -> None:
    for dissenter in DELAYS:
        bench.push()
        bench.seat(dissenter)
        report_timing(f"decide, contested by the {dissenter} seat", bench.decide(), 13.7)
    bench.push()
    bench.seat()
    bench.server.scripts["slow"].faults = {"opinion": [hang]}
    before = set(psutil.pids())
    report_timing("decide, third seat hung", bench.decide(opinions=2), 40)
    left = [
        p
        for p in psutil.process_iter(["cwd"])
        if p.pid not in before and str(bench.home) in (p.info["cwd"] or "")
    ]
    report("  processes left running", len(left), "0", not left)


def pull_request(bench: Bench) -> None:
    """A contested push, a unanimous one after the fix, then a rebase."""

    def rebase() -> None:
        bench.project.git("switch", "-q", "main")
        bench.project.commit("Move on", {"README.md": "# Project\n\nMore.\n"})
        bench.project.git("rebase", "-q", "main", "change")

    ours = theirs = 0.0
    steps = [
        ("contested push", bench.push, "middle", 13.7),
        ("unanimous push", bench.push, None, 10.7),
        ("rebase", rebase, None, None),
    ]
    for name, step, dissenter, limit in steps:
        step()
        bench.seat(dissenter)
        own, other = bench.decide(), bench.conclave()
        report_timing(f"pull request, {name}", own, limit)
        report(
            "  conclave-cli, and our share of its time",
            f"{other.seconds:.2f} s, {own.seconds / other.seconds:.0%}",
        )
        ours, theirs = ours + own.seconds, theirs + other.seconds
    report(
        "pull request, in all",
        f"{ours:.1f} s of {theirs:.1f} s, {ours / theirs:.0%}",
        "45%",
        ours <= 0.45 * theirs,
    )


def main() -> None:
    peer("conclave")
    with scratch_home() as home, closing(ModelServer()) as server:
        bench = Bench(home, server)
        instant_seats(bench)
        timed_seats(bench)
        pull_request(bench)


if __name__ == "__main__":
    main()
