"""How often the right evidence is found: `python -m benchmarks.grounding REPOSITORY...`.

Cases come from each repository's last 1,500 ordinary commits (reverts from all of its history),
and see only what came before them. benchmarks/cases.py defines each kind.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean

from benchmarks.cases import RECORDS, Cases, Trial, scratch_clone
from benchmarks.harness import report
from council.evidence.collect import collect
from council.evidence.facts import history_facts
from council.model.errors import CouncilError
from council.model.evidence import EvidencePack
from council.repo.diff import read_changes
from council.repo.repository import Repository

_TARGETS = {
    "forgotten file in the top five": (78, 100),
    "question's file in the top five": (88, 100),
    "revert shown": (95, 100),
    "complete commit warned of a forgotten file": (0, 10),
    "ordinary commit warned of a revert": None,
    "ordinary commit warned of a secret": None,
}


def outcomes(repo: Repository, cases: Cases) -> list[list[bool]]:
    def found(
        trials: Iterable[Trial], shown: Callable[[EvidencePack], Iterable[str | None]]
    ) -> list[bool]:
        results = []
        for trial in trials:
            try:
                results.append(
                    not trial.answers.isdisjoint(shown(collect(repo, trial.evidence_request)))
                )
            except CouncilError:  # too large to review
                results.append(False)
        return results

    warned = []
    for trial in cases.complete():
        subject = trial.evidence_request.subject
        changes = read_changes(repo, subject.base, subject.tree, RECORDS)
        warned.append({fact.kind for fact in history_facts(repo, trial.evidence_request, changes)})
    return [
        found(cases.forgotten(), lambda pack: pack.related[:5]),
        found(cases.questions(), lambda pack: pack.related[:5]),
        found(cases.reverted(), lambda pack: [item.commit for item in pack.items]),
        *([kind in x for x in warned] for kind in ("perhaps-forgotten", "tried-before", "secret")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    rates: dict[str, list[float]] = {name: [] for name in _TARGETS}
    for path in arguments.repositories:
        with scratch_clone(path) as repo:
            results = outcomes(repo, Cases(repo, arguments.cases, arguments.seed))
        for name, each in zip(_TARGETS, results, strict=True):
            report(f"{path.name}: {name}", f"{sum(each)} of {len(each)}")
            rates[name] += [100 * mean(each)] if each else []
    for name, bounds in _TARGETS.items():
        if rates[name]:
            rate = mean(rates[name])
            target = bounds and (f"at least {bounds[0]}%" if bounds[0] else f"at most {bounds[1]}%")
            report(
                f"average: {name}",
                f"{rate:.1f}%",
                target or "",
                bounds and bounds[0] <= rate <= bounds[1],
            )


if __name__ == "__main__":
    main()
