"""Fits the weights that rank related files, and prints council/evidence/related/weights.py.

    python -m benchmarks.fit_ranking REPOSITORY... > weights.py

The model is a softmax over each case's shortlist. It needs numpy.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

from benchmarks.cases import RECORDS, Cases, Trial, scratch_clone
from council.evidence.collectors.protocol import CollectorContext
from council.evidence.related.to_question import UNFITTED_WEIGHTS
from council.repo.diff import read_changes
from council.repo.repository import Repository

Example = list[tuple[dict[str, float], bool]]  # each file's signals, and whether it is an answer

_HEADER = '"""How much each signal counts. Fitted by `python -m benchmarks.fit_ranking`."""'
_SHRINKAGE = 0.001


def example(repo: Repository, trial: Trial) -> Example:
    evidence_request, subject = trial.evidence_request, trial.evidence_request.subject
    changes = (
        read_changes(repo, subject.base, subject.tree, RECORDS)
        if evidence_request.with_diff
        else []
    )
    with CollectorContext(repo, evidence_request, changes) as case:
        ranked = case.search.ranked
    return [(signals, path in trial.answers) for path, signals in ranked.items()]


def fit(examples: list[Example]) -> dict[str, float]:
    examples = [each for each in examples if any(answer for _, answer in each)]
    rows = [row for each in examples for row in each]
    names = sorted({name for signals, _ in rows for name in signals} - UNFITTED_WEIGHTS.keys())
    values = np.array([[signals.get(name, 0) for name in names] for signals, _ in rows], float)
    answers = np.array([answer for _, answer in rows])
    sizes = [len(each) for each in examples]
    starts = np.cumsum([0, *sizes[:-1]])

    def shares(odds: np.ndarray) -> np.ndarray:
        return odds / np.repeat(np.add.reduceat(odds, starts), sizes)

    weights = np.zeros(len(names))
    for _ in range(40):  # Newton's method, in half steps so that the first do not overshoot
        odds = np.exp(values @ weights)
        slope = values.T @ (shares(odds * answers) - shares(odds)) / len(examples)
        weighted = values * shares(odds)[:, None]
        means = np.add.reduceat(weighted, starts)
        curve = (weighted.T @ values - means.T @ means) / len(examples)
        curve += _SHRINKAGE * np.eye(len(names))
        weights += np.linalg.solve(curve, slope - _SHRINKAGE * weights) / 2
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def source(changes: list[Example], questions: list[Example]) -> str:
    lines = [_HEADER]
    for name, examples in (("CHANGE_WEIGHTS", changes), ("QUESTION_WEIGHTS", questions)):
        weights = sorted(fit(examples).items(), key=lambda each: -each[1])
        lines += ["", f"{name} = {{", *(f'    "{key}": {value},' for key, value in weights), "}"]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--cases", type=int, default=150)
    arguments = parser.parse_args()
    changes, questions = [], []
    for path in arguments.repositories:
        print(path.name, file=sys.stderr)
        with scratch_clone(path) as repo:
            cases = Cases(repo, arguments.cases, seed=0)
            changes += [example(repo, trial) for trial in cases.forgotten()]
            questions += [example(repo, trial) for trial in cases.questions()]
    print(source(changes, questions))


if __name__ == "__main__":
    main()
