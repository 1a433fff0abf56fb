"""A finding is followed from one verdict of a decision to the next."""

from tests.living.conftest import merge, panel
from tests.support.scripts import Script, finding

FIXED = {"shop/auth.py": "def may_refund(user):\n    return user.is_admin and user.active\n"}


def states(result):
    return [(each["id"], each["state"]) for each in result["diff"]["findings"]]


def test_a_blocker_outlives_pushes_panels_and_nudges_until_it_is_fixed(branch, seat):
    seat(ash=Script("revise", [finding()]), birch=Script())
    first = branch.council("decide")
    assert "ash: blocker, not yet reviewed: The check is inverted (shop/auth.py:2)" in first.err

    seat(**{name: Script(recheck={"state": "unsure"}) for name in ("elm", "fir")})
    branch.commit("Add a cart", {"shop/cart.py": "ITEMS = []\n"})
    assert states(branch.decide("--gate", code=1)) == [("F1", "not ruled on")]
    assert states(branch.decide("--gate", "--fresh", code=1)) == [("F1", "not ruled on")]
    nudged = branch.council("nudge", "last", "It is fine.", "--seat", "elm", "--json").json
    assert not nudged["gate"]["passed"]

    seat()
    branch.commit("Fix the check", FIXED)
    fixed = branch.decide("--gate")
    assert states(fixed) == [("F1", "fixed")]
    assert fixed["earlier_findings"][0]["cited"] == "shop/auth.py:2"

    seat(
        ash=Script(findings=[finding("No test", "minor", quote="def may_refund(user):")]),
        birch=Script(),
    )
    assert states(branch.decide()) == [("F2", "new")]


def test_an_old_pass_is_not_reused_past_a_later_blocker(branch, seat):
    seat()
    branch.decide("--gate")
    seat(ash=Script("revise", [finding()]), birch=Script(), cedar=Script())
    branch.commit("Add a cart", {"shop/cart.py": "ITEMS = []\n"})
    branch.decide()
    branch.commit("Drop the cart", {"shop/cart.py": None})
    seat(**{name: Script(recheck={"state": "open"}) for name in ("ash", "birch", "cedar")})
    assert states(branch.decide("--gate", code=1)) == [("F1", "still open")]


def test_dropping_the_faulty_file_from_the_change_needs_no_quotation(branch, seat):
    seat(ash=Script("revise", [finding()]), birch=Script())
    branch.decide()
    branch.git("checkout", "main", "--", "shop/auth.py")
    branch.commit("Add a cart instead", {"shop/cart.py": "ITEMS = []\n"})
    seat(**{name: Script(recheck={"state": "fixed"}) for name in ("ash", "birch")})
    assert states(branch.decide("--gate")) == [("F1", "fixed")]


def test_keeping_todays_code_does_not_uphold_a_wrong_decision(project, seat, decided):
    merge(project, "squash")
    seat(**panel("keep", hindsight="Wrong", hindsight_reason="The cache served stale orders."))
    shown = " ".join(project.council("revisit", decided).out.split())
    assert "Wrong. The cache served stale orders." in shown
    assert "amended" in shown
    assert "upheld" not in shown
