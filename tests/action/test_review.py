"""One comment, no wasted calls, and a result whatever GitHub does."""

import io
import json
import re
import threading
import time
import zipfile
from pathlib import Path

import pytest

from tests.action.conftest import FIXED
from tests.action.github import BOT, FORBIDDEN, Reply, refusal
from tests.action.hub import HOME
from tests.support.model_server import http_error
from tests.support.scripts import Script, finding

MORE = {"shop/cart.py": "ITEMS = []\n"}


def entries(run):
    found = Path(run.outputs["artifact-path"]).rglob("meta.json")
    return [json.loads(path.read_text()) for path in found]


def test_two_pushes_share_one_comment_and_one_decision(hub, critics, seat):
    first_head = hub.pull["head"]["sha"]
    first = hub.run(shell=True)
    assert "Council: revise" in hub.comment
    assert f"[`shop/auth.py:2`]({HOME}/blob/{first_head}/shop/auth.py#L2)" in hub.comment
    assert "Dissent from cedar" in hub.comment
    assert first.summary.strip() == hub.comment.partition("\n")[2]
    assert first.outputs["verdict"] == "revise"
    assert "The check is inverted" in Path(first.outputs["path"], "README.md").read_text()
    names = zipfile.ZipFile(io.BytesIO(hub.github.artifacts[0]["content"])).namelist()
    assert {"decision.html", f".council/decisions/{first.outputs['id']}/meta.json"} <= {*names}
    assert hub.checkout.git("status", "--porcelain") == ""
    assert len(hub.checkout.git("worktree", "list").splitlines()) == 1

    seat()
    hub.push(FIXED)
    second = hub.run(shell=True)
    assert "revise → approve · 1 fixed" in hub.comment
    assert second.outputs["id"] == first.outputs["id"]
    assert len(entries(second)) == 2
    assert len(hub.github.requests) <= 6
    assert "::warning" not in first.log + second.log


def test_a_rebase_and_a_new_description_cost_nothing(hub, critics):
    first, calls = hub.run(), len(critics.received)
    hub.on_main(MORE)
    hub.project.git("rebase", "-q", "main")
    hub.pull["body"] = "Now with a description."
    head = hub.push()
    second = hub.run()
    assert len(critics.received) == calls
    assert (second.outputs["verdict"], second.outputs["id"]) == ("revise", first.outputs["id"])
    assert f"the same patch as [`{head[:7]}`]" in hub.comment
    assert hub.comment.count("The panel advises") == 1
    assert "The check is inverted" in hub.comment
    assert entries(second) == entries(first)


def test_an_unchanged_patch_does_not_wait_for_the_code_to_be_indexed(hub, critics):
    def word_indexes():
        return list(hub.checkout.root.glob(".git/council/words-*"))

    hub.run()
    assert word_indexes()
    hub.project.commit("An empty commit")
    hub.push()
    hub.run()
    assert not word_indexes()


def test_a_rerun_keeps_the_record_although_github_deletes_its_artifact(hub, critics):
    first, calls = hub.run(gate="true", code=1), len(critics.received)
    again = hub.run(again=first, gate="true", code=1)
    assert len(critics.received) == calls
    assert entries(again) == entries(first)
    assert "issues/update-comment" not in hub.github.operations


def test_a_decision_that_the_base_has_gained_is_shown_at_no_cost(hub, critics):
    hub.run()
    critics.received.clear()
    hub.project.git("switch", "-q", "main")
    hub.project.council("record", "Only admins refund", "--path", "shop/auth.py")
    base = hub.on_main({})
    hub.project.git("rebase", "-q", "main")
    hub.push()
    hub.run()
    assert f"[Decision]({HOME}/tree/{base}/.council/decisions/" in hub.comment
    assert not critics.received


def test_the_page_holds_tripwires_against_the_pull_requests_code(hub, seat):
    wires = [{"kind": "path_vanishes", "glob": "shop/orders.py"}]
    assumed = {"assumptions": [{"text": "Orders have a module.", "tripwires": wires}]}
    seat(ash=Script(synthesis=assumed), birch=Script(synthesis=assumed))
    page = Path(hub.run().outputs["artifact-path"], "decision.html").read_text()
    assert "Orders have a module." in page
    assert not re.search(r">\s*tripped", page, re.IGNORECASE)


def test_a_changed_panel_deliberates_again(hub, critics, seat):
    hub.run()
    seat(ash=Script(), dogwood=Script())
    assert hub.run().outputs["verdict"] == "approve"


def test_an_expired_artifact_loses_neither_the_verdict_nor_the_comparison(hub, critics, seat):
    first, calls = hub.run(), len(critics.received)
    hub.github.artifacts[0]["expired"] = True
    same = hub.run()
    assert len(critics.received) == calls
    assert (same.outputs["verdict"], same.outputs["path"]) == ("revise", "")
    assert "expired" in same.summary

    seat()
    hub.push(FIXED)
    assert hub.run().outputs["id"] != first.outputs["id"]
    assert "revise → approve · 1 fixed" in hub.comment


def test_a_blocker_outlives_its_artifact(hub, critics, seat):
    hub.run()
    hub.github.artifacts[0]["expired"] = True
    server = seat(**{name: Script(recheck={"state": "unsure"}) for name in ("elm", "fir")})
    hub.push(MORE)
    assert "1 blocker standing" in hub.run(gate="true", code=1).summary
    assert "Anyone but an admin gets in." in server.calls("review", "elm")[0].prompt
    assert "F1 · not ruled on" in hub.comment


def test_only_the_missing_seat_is_asked_again(hub, seat):
    server = seat(ash=Script(), birch=Script(), cedar=Script(faults={"opinion": [http_error(401)]}))
    hub.run()
    assert "> cedar gave no opinion" in hub.comment
    server.received.clear()
    hub.run()
    assert server.asked("opinion") == ["cedar"]
    assert "gave no opinion" not in hub.comment


def test_no_quorum_replaces_an_earlier_approval_and_keeps_the_paid_reply(hub, seat):
    seat()
    hub.run()
    broken = {name: Script(faults={"opinion": [http_error(401)]}) for name in ("birch", "cedar")}
    server = seat(ash=Script(), **broken)
    for script in broken.values():
        script.after["opinion"] = lambda: bool(
            list(hub.checkout.root.glob(".git/council/spool/*/[!.]*"))
        )
    hub.push(MORE)
    failed = hub.run(code=3)
    assert failed.outputs["verdict"] == "none"
    assert "Council: no verdict" in hub.comment
    assert "Council: approve" not in hub.comment
    server.received.clear()
    assert hub.run().outputs["verdict"] == "approve"
    assert server.asked("opinion") == ["birch", "cedar"]


def test_the_rerun_of_an_older_head_spends_and_writes_nothing(hub, critics, seat):
    old_event, first = hub.event, hub.run()
    server = seat()
    hub.push(FIXED)
    hub.run()
    comment, calls = hub.comment, len(server.received)
    late = hub.run(event=old_event, again=first, gate="true", code=1)
    assert (hub.comment, len(server.received)) == (comment, calls)
    assert late.outputs["verdict"] == "skipped"


@pytest.mark.parametrize("commented_before", [False, True])
def test_a_slow_run_does_not_overwrite_a_newer_one(hub, seat, commented_before):
    if commented_before:
        seat()
        hub.run()
        hub.push(MORE)
    released = threading.Event()
    held = {name: Script("reject", after={"opinion": released.is_set}) for name in ("ash", "birch")}
    server = seat(**held)
    server.received.clear()
    slow = hub.job()
    thread = threading.Thread(target=slow.start)
    thread.start()
    try:
        server.wait_for(lambda: len(server.received) == 2)
        seat(cedar=Script(), dogwood=Script())
        server.scripts |= held
        hub.push(FIXED)
        hub.run()
    finally:
        released.set()
        thread.join()
    assert "Council: approve" in hub.comment
    assert "Council: reject" in slow.summary


def test_its_comment_is_found_on_a_later_page_and_a_quoted_marker_is_not(hub, critics):
    hub.run()
    own = hub.github.comments.pop()
    hub.github.add_comment(1, "visitor", own["body"].replace("revise", "approve"))
    hub.github.add_comment(1, BOT, f"Another workflow quotes:\n{own['body']}")
    hub.github.add_comment(1, None, None)
    for number in range(205):
        hub.github.add_comment(1, "visitor", f"Remark {number}")
    hub.github.comments.append(own)
    hub.push(MORE)
    hub.run()
    assert hub.github.operations.count("issues/list-comments") == 3
    assert "still revise · 1 still open" in hub.comment
    assert len(hub.github.comments) == 209


def test_another_token_is_told_what_to_set(hub, critics):
    hub.github.author = "reviewer[bot]"
    assert "comment-author: reviewer" in hub.run().summary
    hub.push(MORE)
    hub.run(comment_author="reviewer[bot]")
    assert len(hub.github.comments) == 1


@pytest.mark.parametrize(
    ("operation", "replies", "said"),
    [
        ("issues/create-comment", [FORBIDDEN], r"grant pull_requests=write"),
        ("issues/create-comment", [Reply(422, {"message": "Bad", "errors": ["Locked"]})], "Locked"),
        ("issues/create-comment", [refusal(502, "Bad Gateway")], "502"),
        ("issues/list-comments", [refusal(429, "Slow down", retry_after=3600)], "rate limit"),
        ("issues/list-comments", [Reply(200, b"<html>Sign in</html>")], "did not answer as"),
    ],
)
def test_a_refusal_leaves_the_result_in_the_summary_and_the_artifact(
    hub, critics, operation, replies, said
):
    hub.github.faults[operation] = list(replies)
    run = hub.run()
    assert said in run.summary
    assert "The check is inverted" in run.summary
    assert len(hub.github.artifacts) == 1
    assert hub.github.operations.count(operation) == 1
    assert not hub.own_comments


def test_rate_limits_are_waited_out(hub, critics, monkeypatch):
    waits = []
    monkeypatch.setattr("council.forges.rest.sleep", waits.append)
    spent = {"x_ratelimit_remaining": 0, "x_ratelimit_reset": int(time.time()) + 40}
    hub.github.faults = {
        "issues/list-comments": [refusal(403, "You have exceeded a secondary rate limit")],
        "pulls/get": [refusal(403, "API rate limit exceeded", **spent), refusal(503, "Busy")],
        "issues/create-comment": [refusal(429, "Slow down", retry_after=7)],
    }
    hub.run()
    assert waits == [60, pytest.approx(25, abs=17), 1.5, 7]
    assert "Council: revise" in hub.comment


def test_inline_comments_are_anchored_in_the_diff_and_not_repeated(hub, seat):
    rows = [f"LIMIT_{number} = {number}\n" for number in range(1, 21)]
    hub.on_main({"shop/limits.py": "".join(rows)})
    hub.project.git("rebase", "-q", "main")
    hub.push({"shop/limits.py": "".join(rows[:-1])})
    found = [
        finding(),
        finding("A limit is dropped", path="shop/limits.py", line=20, quote="LIMIT_20 = 20"),
        finding("Beyond the hunk", path="shop/limits.py", line=15, quote="LIMIT_15 = 15"),
        finding("Invented code", quote="os.system(command)", line=1),
        finding("Poor name", "minor", quote="def may_refund(user):", line=1),
    ]
    seat(ash=Script("revise", found), birch=Script("revise"))
    hub.github.faults["pulls/create-review"] = [refusal(422, "Line could not be resolved")]
    assert "inline comments were not posted" in hub.run(inline="true").summary
    for number in (1, 2):
        hub.push({"shop/cart.py": f"ITEMS = {number}\n"})
        hub.run(inline="true")
        assert len(hub.github.requests) <= 6
        found[0] |= {"title": "The admin check is inverted", "quote": "not user.is_admin"}
    (review,) = hub.github.reviews
    assert [(each["path"], each["line"], each["side"]) for each in review["comments"]] == [
        ("shop/auth.py", 2, "RIGHT"),
        ("shop/limits.py", 20, "LEFT"),
    ]


@pytest.mark.parametrize("name", ["pull_request", "pull_request_target"])
def test_a_shallow_checkout_is_deepened_and_other_work_stays_out_of_the_diff(hub, critics, name):
    hub.on_main({"shop/other.py": "OTHER = 1\n"})
    hub.project.git("merge", "-q", "main")
    hub.push()
    hub.on_main(MORE)
    run = hub.run(name=name, shallow=True)
    assert [file["path"] for file in entries(run)[0]["anchor"]["files"]] == ["shop/auth.py"]
    assert hub.checkout.git("rev-parse", "--is-shallow-repository") == "false"


def test_a_shallow_checkout_that_cannot_be_deepened_is_explained(hub, critics):
    job = hub.job(shallow=True)
    hub.checkout.git("remote", "set-url", "origin", str(hub.folder / "nowhere"))
    assert job.start().code == 2
    assert "`fetch-depth: 0`" in job.summary
    assert not critics.received


@pytest.mark.parametrize(
    ("pull", "inputs", "reviewed"),
    [
        ({"draft": True}, {}, False),
        ({"draft": True}, {"drafts": "true"}, True),
        ({"labels": [{"name": "WIP"}]}, {"skip_labels": "docs, wip"}, False),
        ({}, {"labels": "needs review"}, False),
        ({"labels": [{"name": "needs review"}]}, {"labels": "big\nneeds review\n"}, True),
        ({}, {"paths": "docs/**"}, False),
        ({}, {"skip_paths": "**/*.py"}, False),
        ({}, {"paths": "shop", "skip_paths": "*.md"}, True),
    ],
)
def test_filters(hub, seat, pull, inputs, reviewed):
    server = seat()
    hub.event["pull_request"] |= pull
    run = hub.run(gate="true", **inputs)
    assert run.outputs["verdict"] == ("approve" if reviewed else "skipped")
    assert bool(server.received) == bool(hub.github.requests) == reviewed


def test_inputs_choose_the_panel(hub, critics):
    hub.run(seats="ash\ncedar", chair="cedar")
    assert critics.asked("opinion") == ["ash", "cedar"]
    assert critics.asked("synthesis") == ["cedar"]


@pytest.mark.parametrize(
    ("how", "said"),
    [
        ({"record": "always"}, "The input `record` is wrong"),
        ({"gate": "true", "mode": "quick"}, "`gate` needs reviews"),
        ({"name": "push"}, "nothing to do on a `push` event"),
        ({"event": {"action": "opened"}}, "lacks `pull_request`"),
    ],
)
def test_wrong_set_up_is_named(hub, how, said):
    assert said in hub.run(shell=True, code=2, **how).log


def test_outside_a_workflow_it_says_so(project):
    assert "runs inside GitHub Actions" in project.council("github", code=2).err
