"""A stance is scored only against what really went ahead."""

import shutil

from council.app.log import rulings
from council.app.log.read import read_log
from council.app.log.stats import score_seats
from council.app.site.build import build_site
from council.app.workspace import Workspace
from tests.living.conftest import merge
from tests.support.project import Project
from tests.support.scripts import Script, finding

BUG = "def is_allowed(user):\n    return not user.is_admin\n"
FIX = {"shop/access.py": BUG.replace("not ", "")}
GUARD = {"shop/access.py": BUG.replace("    return", "    require_login(user)\n    return")}
# How it is merged, edits before and after that, the outcome; then the objector's score or why not.
CASES = [
    (None, {}, {}, "good", "never merged"),
    (None, {}, {}, "bad", "never merged"),
    ("merge", FIX, {}, "good", "edited after"),
    ("squash", GUARD, {}, "bad", "edited after"),
    ("squash", {"shop/guard.py": "require_login()\n"}, {}, "good", "edited after"),
    ("rebase", FIX, {}, "good", "objected to was changed"),
    ("merge", {}, FIX, "good", "objected to was changed"),
    ("merge", {}, {}, "mixed", "mixed"),
    ("merge", {}, FIX, "bad", 1),
    ("squash", {}, {}, "good", 0),
    ("rebase", {}, {}, "good", 0),
]


def test_only_what_went_ahead_is_scored(project, seat, tmp_path):
    project.git("switch", "-qc", "cache")
    orders = project.read("shop/orders.py") + "\n\nCACHE = {}\n"
    project.commit("Check access", {"shop/access.py": BUG, "shop/orders.py": orders})
    objector = Script("revise", [finding(path="shop/access.py")])
    seat(ash=objector, birch=objector, cedar=Script())
    decided = project.decide()["id"]
    for number, (how, before, after, rating, expected) in enumerate(CASES):
        copy = Project(shutil.copytree(project.root, tmp_path / str(number)), init=False)
        copy.commit("Answer the review", before)
        if how:
            merge(copy, how)
        copy.commit("Carry on", after)
        workspace = Workspace.open(copy.root)
        rulings.outcome(workspace, decided, rating)
        scored = score_seats(workspace, read_log(workspace))
        scores = {each.name.split(":")[-1]: each for each in scored}
        ash, cedar = scores["ash"], scores["cedar"]
        if isinstance(expected, str):
            assert (ash.agreement.n, cedar.agreement.n) == (0, 0), CASES[number]
            assert expected in ash.left_out[decided], CASES[number]
        else:
            assert ash.agreement.cases == [(decided, expected)], (CASES[number], ash.left_out)
            assert cedar.agreement.cases == [(decided, 1 - expected)]
    assert decided in copy.council("stats").out
    page = build_site(workspace).index.with_name("seats.html").read_text()
    assert f'href="decisions/{decided}.html"' in page
