"""Sequences in which an earlier verdict could wrongly stay in force, or be wrongly forgotten."""

import pytest

from tests.living.conftest import CACHE, ONE_PROCESS, merge, panel
from tests.support.model_server import http_error
from tests.support.scripts import Script, finding


def listed(project):
    return [(each["status"], each["verdict"]) for each in project.council("list", "--json").json]


@pytest.mark.parametrize("command", [["revisit", "last"], ["nudge", "last", "It broke.", "--deep"]])
def test_an_approval_that_was_withdrawn_does_not_pass_the_gate(branch, seat, command):
    seat()
    branch.decide("--gate")
    server = seat(
        **{
            name: Script("reject", opinion={"moved_by": "It broke."})
            for name in ("ash", "birch", "cedar")
        }
    )
    branch.council(*command)
    server.received.clear()
    assert branch.decide("--gate", code=1)["verdict"] == "reject"
    assert server.calls() == []


def test_the_same_edit_in_another_function_is_another_patch(project, seat):
    seat()
    body = "    user = request.user\n{}    return work(user)\n\n\n"
    source = f"def view(request):\n{body}def delete(request):\n{body}"
    project.commit("Add views", {"shop/views.py": source.format("", "")})
    project.git("switch", "-qc", "guard")
    project.commit("Guard", {"shop/views.py": source.format("", "    require_admin(user)\n")})
    project.decide()
    project.commit("Move it", {"shop/views.py": source.format("    require_admin(user)\n", "")})
    assert not project.decide()["reused"]


def test_going_back_to_an_earlier_patch_brings_back_its_verdict_at_no_cost(branch, seat):
    seat(ash=Script("revise", [finding()]), birch=Script("revise"))
    first = branch.decide()
    branch.git("branch", "-m", "renamed")
    fix = branch.commit(
        "Try another way", {"shop/auth.py": "def may_refund(user):\n    return 1\n"}
    )
    server = seat(ash=Script(), birch=Script())
    assert branch.decide()["id"] == first["id"]
    branch.git("revert", "--no-edit", fix)
    server.received.clear()
    branch.decide("--review-by", "2999-01-01")
    branch.decide()
    assert (listed(branch), server.calls(), len(branch.entries())) == (
        [("proposed", "revise")],
        [],
        3,
    )
    assert branch.council("show", "last", "--json").json["entries"][-1]["review_by"] == "2999-01-01"


def test_a_review_date_given_after_a_revisit_is_recorded_once(branch, seat):
    seat()
    branch.decide()
    branch.council("revisit", "last", "--note", "Admins are trusted.")
    for _ in range(2):
        branch.decide("--review-by", "2999-01-01")
    assert len(branch.entries()) == 3


def test_a_seat_that_stays_down_adds_no_second_record(branch, seat):
    down = Script(faults={"opinion": [http_error(401)] * 2, "review": [http_error(401)] * 2})
    server = seat(ash=Script("reject"), birch=Script(), cedar=down)
    first = branch.decide()
    server.received.clear()
    assert branch.decide()["entry"] == first["entry"]
    assert {call.model for call in server.calls()} == {"cedar"}


def test_tripwires_outlive_a_quick_nudge_and_a_revisit_after_a_rename(project, seat):
    wire = {"kind": "text_vanishes", "glob": "shop/cache.py", "value": "fetch_0"}
    project.git("switch", "-qc", "cache")
    project.commit("Cache", {"shop/cache.py": CACHE})
    seat(**panel(assumptions=[ONE_PROCESS | {"tripwires": [wire]}]))
    project.decide()
    project.council("nudge", "last", "A fact.", "--quick")
    merge(project, "squash")
    project.git("mv", "shop/cache.py", "shop/memo.py")
    project.commit("Rename")
    seat(**panel("keep", assumptions=[]))
    project.council("revisit", "last")
    project.commit("Drop one", {"shop/memo.py": CACHE.replace("fetch_0", "first")})
    assert "`fetch_0` vanishes from `shop/memo.py`" in project.council("due").out


def test_a_nudge_after_a_revisit_has_its_evidence_and_replaces_its_ruling(project, decided, seat):
    merge(project, "squash")
    project.commit("Expire", {"shop/cache.py": CACHE + "EXPIRY = 60\n"})
    seat(**panel("keep"))
    project.council("revisit", decided)
    for stance, status in (("undo", "contested"), ("keep", "accepted")):
        server = seat(
            **{
                name: Script(stance, opinion={"moved_by": "The fact."})
                for name in ("ash", "birch", "cedar")
            }
        )
        server.received.clear()
        project.council("nudge", decided, f"A fact that says {stance}.")
        assert all(
            text in server.calls("opinion")[0].prompt for text in ("+ def fetch_5", "+ EXPIRY = 60")
        )
        assert listed(project) == [(status, stance)]
        assert ("contested" in project.council("due").out) == (status == "contested")


def test_a_squash_message_does_not_give_the_old_verdict_away(project, seat):
    for number in range(8):
        project.commit(f"Tidy step {number}", {"shop/steps.py": f"STEP = {number}\n"})
    project.git("switch", "-qc", "database")
    project.commit("Prepare the orders database", {"shop/orders.py": "DATABASE = 1\n"})
    server = seat(**panel("zebra", title="Use zebra for the orders database"))
    project.decide("Which orders database?", "--no-diff")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--squash", "database")
    project.git("commit", "-q", "--no-edit")
    server.received.clear()
    project.council("revisit", "last")
    prompt = server.calls("opinion")[0].prompt
    assert ("Prepare the orders database" in prompt, "zebra" in prompt) == (True, False)


def test_a_chair_that_cannot_group_still_gives_a_record(project, seat):
    seat(**panel("use a queue", groups=[]))
    result = project.decide("How should we send email?")
    assert [notice["kind"] for notice in result["notices"]] == ["ungrouped"]
    assert len(result["vote"]["blocs"][0]["seats"]) == 3


def test_a_record_that_a_revert_deleted_can_be_shown(project, decided):
    project.git("revert", "--no-edit", merge(project, "squash"))
    assert "Merge the zebra cache" in project.council("show", decided).out
    assert project.entries() == []
