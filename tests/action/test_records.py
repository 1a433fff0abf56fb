"""The record gets into the repository without a second deliberation, a loop or a forced push."""

import json

from tests.action.conftest import FIXED
from tests.living.conftest import ONE_PROCESS
from tests.support.model_server import http_error
from tests.support.scripts import Script


def refuse_pushes_to(hub, branch):
    hook = hub.remote.root / "hooks" / "update"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(
        f'#!/bin/sh\n[ "$1" != refs/heads/{branch} ] || {{ echo Protected; exit 1; }}\n'
    )
    hook.chmod(0o755)


def test_branch_mode_commits_once_and_extends_the_record_from_the_branch(hub, critics, seat):
    head = hub.pull["head"]["sha"]
    first, calls = hub.run(record="branch", shell=True), len(critics.received)
    pushed = hub.remote.git("rev-parse", "refunds")
    assert hub.remote.git("rev-parse", "refunds^") == head
    assert hub.records("refunds") == [f".council/decisions/{first.outputs['id']}"]
    assert f"/tree/{pushed}/.council/decisions/" in hub.comment

    hub.github.artifacts.clear()
    hub.notice(pushed)
    assert hub.run(record="branch").outputs["verdict"] == "revise"
    assert (hub.remote.git("rev-parse", "refunds"), len(critics.received)) == (pushed, calls)

    seat()
    hub.project.git("pull", "-q", "hub", "refunds")
    hub.push(FIXED)
    assert hub.run(record="branch").outputs["id"] == first.outputs["id"]
    assert len(hub.records("refunds")) == 2
    assert "actions/list-artifacts-for-repo" not in hub.github.operations


def test_a_seat_that_stays_broken_causes_no_loop(hub, seat):
    broken = Script(faults={"opinion": [http_error(401)] * 9})
    server = seat(ash=Script(), birch=Script(), cedar=broken)
    hub.run(record="branch")
    pushed, calls = hub.notice(hub.remote.git("rev-parse", "refunds")), len(server.received)
    hub.run(record="branch")
    assert (hub.remote.git("rev-parse", "refunds"), len(server.received)) == (pushed, calls)


def test_a_branch_that_moves_during_the_run_is_left_alone(hub, critics):
    job = hub.job(record="branch")
    hub.project.commit("Later work", {"shop/cart.py": "ITEMS = []\n"})
    hub.project.git("push", "-q", "hub", "refunds")
    assert "the branch has moved" in job.start().summary
    assert hub.remote.git("rev-parse", "refunds") == hub.project.git("rev-parse", "HEAD")


def test_a_refused_push_is_a_warning(hub, critics):
    refuse_pushes_to(hub, "refunds")
    assert "Protected" in hub.run(record="branch").summary
    assert "#artifacts" in hub.comment


def test_merge_mode_commits_the_record_with_the_mergers_acceptance(hub, critics):
    decision, calls = hub.run(record="merge").outputs["id"], len(critics.received)
    assert not hub.records("refunds")
    hub.merge()
    job = hub.job(record="merge", shell=True)
    hub.project.commit("Someone else is quicker", {"shop/cart.py": "ITEMS = []\n"})
    hub.project.git("push", "-q", "hub", "main")
    assert "was committed to `main`" in job.start().summary
    assert len(critics.received) == calls
    hub.project.git("pull", "-q", "--ff-only", "hub", "main")
    (listed,) = hub.project.council("list", "--json").json
    assert (listed["id"], listed["status"], listed["verdict"]) == (decision, "accepted", "revise")
    ruling = json.loads((hub.project.entries()[-1] / "meta.json").read_text())
    assert (ruling["author"], ruling["text"]) == ("maintainer", "Merged in pull request 1.")

    tip = hub.remote.git("rev-parse", "main")
    hub.run(record="merge")
    assert hub.remote.git("rev-parse", "main") == tip


def test_the_verdict_of_a_patch_that_came_back_is_the_one_merged(hub, critics, seat):
    hub.run()
    server = seat()
    hub.push(FIXED)
    hub.run()
    hub.project.git("revert", "--no-edit", "HEAD")
    hub.push()
    server.received.clear()
    hub.run(record="branch")
    assert "approve → revise" in hub.comment
    assert len(hub.records("refunds")) == 3
    hub.merge()
    hub.run(record="merge")
    hub.project.git("pull", "-q", "--ff-only", "hub", "main")
    assert [each["verdict"] for each in hub.project.council("list", "--json").json] == ["revise"]
    assert not server.received


def test_a_protected_base_gets_a_branch_to_merge(hub, critics):
    hub.run(record="merge")
    hub.push(FIXED)
    hub.merge()
    refuse_pushes_to(hub, "main")
    assert "Open a pull request" in hub.run(record="merge").summary
    side = hub.remote.git("for-each-ref", "--format=%(refname)", "refs/heads/council")
    assert (len(hub.records(side)), hub.records("main")) == (2, [])
    assert hub.remote.git("grep", "-l", "not the one that the panel last saw", side)


def test_a_merge_after_the_artifact_expired_buys_nothing(hub, critics):
    hub.run(record="merge")
    hub.github.artifacts[0]["expired"] = True
    hub.merge()
    critics.received.clear()
    assert "expired" in hub.run(record="merge").summary
    assert (hub.records("main"), critics.received) == ([], [])


def test_closing_commits_nothing_unless_it_was_asked_for_and_merged(hub, critics):
    hub.run()
    hub.merge()
    hub.run()
    hub.event["pull_request"]["merged"] = False
    hub.run(record="merge")
    assert not hub.records("main")


def test_a_rejection_pushed_to_the_branch_closes_the_gate(hub, seat):
    server = seat()
    decision = hub.run(record="branch", gate="true").outputs["id"]
    hub.project.git("pull", "-q", "hub", "refunds")
    hub.project.council("reject", decision, "Too risky.")
    hub.push()
    server.received.clear()
    assert "Tester rejected this change" in hub.run(record="branch", gate="true", code=1).summary
    assert server.calls() == []


def test_the_acceptance_on_merge_settles_no_wire_that_tripped_on_the_base(hub, seat):
    assumed = {"assumptions": [ONE_PROCESS]}
    seat(ash=Script(synthesis=assumed), birch=Script(synthesis=assumed))
    hub.run(record="merge")
    hub.on_main({"deploy/web.ini": "workers = 4\n"})
    hub.merge()
    hub.run(record="merge")
    hub.project.git("pull", "-q", "--ff-only", "hub", "main")
    (due,) = hub.project.council("due", "--json").json
    assert [reason["kind"] for reason in due["reasons"]] == ["tripwire"]
