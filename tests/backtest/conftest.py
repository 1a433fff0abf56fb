import asyncio
from dataclasses import dataclass, field
from datetime import date, timedelta

import pytest

from council.app.backtest.changes import backtest_changes
from council.app.backtest.runner import BacktestRequest
from council.app.requests import Observer
from council.app.workspace import Workspace
from council.model.evidence import parse_numbered
from tests.support.scripts import Script, finding, stage_of


def day(number):
    return f"{date(2020, 1, 1) + timedelta(number)}T12:00:00Z"


def module(name, lines, mark="sound"):
    return "".join(f"{name}_{n} = compute('{mark}', {n})\n" for n in range(lines))


@dataclass
class Judge(Script):
    """Flags a change whose diff adds a line with one of these words, and approves any other."""

    dislikes: tuple = ()
    cites: bool = False
    down_for: str | None = None  # a word in the diff that makes every reply garbage
    synthesis: dict = field(default_factory=dict)

    def reply(self, prompt):
        added = [line.text for line in parse_numbered(prompt) if line.mark == "+"]
        if self.down_for and any(self.down_for in row for row in added):
            return "I cannot say."
        hit = next((row for row in added if any(word in row for word in self.dislikes)), None)
        cited = hit and self.cites and stage_of(prompt) == "opinion"
        path = hit and f"shop/{hit.partition('_')[0]}.py"
        findings = [finding(path=path, line=1, quote=hit)] if cited else []
        return Script("revise" if hit else self.stance, findings, synthesis=self.synthesis).reply(
            prompt
        )


@pytest.fixture
def past(project):
    """One change reverted and one fixed, each with a kept twin; `past.shas` names the commits."""
    shas = project.shas = {}

    def add(name, lines, mark, when):
        files = {f"shop/{name}.py": module(name, lines, mark)}
        shas[name] = project.commit(f"Add {name}", files, day(when))

    project.git("commit", "-q", "--amend", "--no-edit", env={"GIT_COMMITTER_DATE": day(0)})
    add("cart", 20, "sound", 1)
    add("tax", 4, "racy", 2)
    add("mail", 4, "sound", 3)
    add("stock", 20, "leaky", 4)
    add("huge", 200, "sound", 5)
    fixed = module("stock", 20, "leaky").replace("'leaky', 3", "'mended', 3")
    shas["fix"] = project.commit("Fix the hindsight leak", {"shop/stock.py": fixed}, day(6))
    shas["revert"] = project.commit(
        f'Revert "Add tax"\n\nThis reverts commit {shas["tax"]}.\n\nWith hindsight it raced.',
        {"shop/tax.py": None},
        day(7),
    )
    project.commit("Describe the shop", {"README.md": "# Shop\n\nWith hindsight.\n"}, day(90))
    return project


def run(project, observer=None, **request):
    work = backtest_changes(
        Workspace.open(project.root), BacktestRequest(**request), observer or Observer()
    )
    return asyncio.run(work)


def rates(report):
    return {each.judge: (each.caught.value, each.false_alarms.value) for each in report.scores}
