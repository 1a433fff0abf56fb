"""Whatever has happened on a branch, the gate passes only a change that the panel approved."""

import asyncio
import json
import os
import random

import pytest

from council import Council
from tests.api.test_api import Scripted
from tests.support.scripts import Script, finding

PLACES = ("health", "delete_all_users")
STEPS = ("decide",) * 4 + ("move", "move", "rebase", "reject", "accept", "turn back the clock")


def source(opened=None, comments=0):
    guard = "        require_admin(user)\n"
    methods = (
        f"    def {name}(self, user):\n        audit()\n{guard * (name != opened)}        run()\n"
        for name in PLACES
    )
    return {"api.py": "# A comment.\n" * comments + "class Api:\n" + "".join(methods)}


class Branch:
    """A branch, and beside it what a person who watched would know about each version of it."""

    def __init__(self, project, chance):
        self.project, self.chance, self.council = project, chance, Council(project.root)
        self.place, self.comments, self.last = PLACES[0], 0, None
        self.approved, self.rejected, self.blocked = {}, None, False
        project.commit("Add the API", source())
        project.git("switch", "-qc", "open")
        project.commit("Open a method", source(self.place))

    def decide(self, clears=False):
        """With `clears`, a fresh panel approves and withdraws every finding."""
        stance = "approve" if clears else self.chance.choice(["approve", "approve", "reject"])
        blocker = finding("A method is open", path="api.py", quote="require_admin(user)")
        found = [blocker] if self.chance.random() < 0.3 and not clears else []
        state = "withdrawn" if clears else self.chance.choice(["withdrawn", "open", "unsure"])
        ruling = {"state": state, "reason": "So."}
        names = self.chance.choice([("ash", "birch")] * 3 + [("elm", "fir")])
        seats = [Scripted(name, Script(stance, found, recheck=ruling)) for name in names]
        how = {"deep": self.chance.random() < 0.3, "fresh": clears or self.chance.random() < 0.2}
        result = asyncio.run(self.council.decide(seats=seats, **how))
        if "opinion" in seats[0].log:
            self.approved[self.place] = stance == "approve"
            self.blocked = bool(found) or (self.blocked and ruling["state"] != "withdrawn")
        self.last = result, self.place
        may_pass = self.approved.get(self.place, False) and self.rejected != self.place
        assert (may_pass and not self.blocked) or not result.passed
        return result.passed

    def move(self):
        self.place = PLACES[self.place == PLACES[0]]
        self.project.commit("Open the other method", source(self.place, self.comments))

    def rebase(self):
        self.comments += 1
        self.project.git("switch", "-q", "main")
        self.project.commit("Comment", source(comments=self.comments))
        self.project.git("rebase", "-q", "main", "open")

    def reject(self):
        result, self.rejected = self.last
        self.council.reject(result.id)

    def accept(self):
        self.rejected = None
        self.council.accept(self.last[0].id)

    def turn_back_the_clock(self):
        path = f"{self.last[0].path}/meta.json"
        meta = json.loads(self.project.read(path)) | {"time": "2001-01-01T00:00:00Z"}
        self.project.commit("Skew", {path: json.dumps(meta)})


@pytest.mark.parametrize("seed", range(40 if os.environ.get("LONG_TESTS") else 3))
def test_no_history_gives_a_false_pass(project, seed):
    chance = random.Random(seed)
    branch = Branch(project, chance)
    branch.decide()
    for step in chance.choices(STEPS, k=14):
        getattr(branch, step.replace(" ", "_"))()
    branch.accept()
    assert branch.decide(clears=True), "an approved change must be able to pass"
