"""Comment commands, and the scheduled issue."""

from pathlib import Path

import pytest

from tests.action.github import FORBIDDEN, user
from tests.support.model_server import http_error
from tests.support.scripts import Script


@pytest.fixture
def standing(hub):
    """The id of a decision on main whose tripwire has not tripped."""
    hub.project.git("switch", "-q", "main")
    recorded = hub.project.council(
        *("record", "Keep orders in SQLite", "--path", "shop/orders.py", "--json"),
        *("--assume", "There is one process", "--tripwire", "text_appears:deploy/*:workers"),
    )
    hub.on_main({})
    return recorded.json["id"]


def test_only_a_writers_new_command_is_obeyed(hub, critics):
    for login in ("visitor", "stranger", "helper[bot]"):
        assert hub.say("/council decide", login).outputs["verdict"] == "skipped"
    for text in ("> /council decide", "Try /council decide", "/councillor"):
        assert hub.say(text).outputs["verdict"] == "skipped"
    hub.github.faults["repos/get-collaborator-permission-level"] = [FORBIDDEN]
    assert "permission is unknown" in hub.say("/council decide", code=2).summary
    assert (critics.received, hub.own_comments) == ([], [])


def test_decide_reviews_a_draft_and_pays_once(hub, critics):
    hub.pull["draft"] = True
    first, calls = hub.say("/council decide\r\n", shell=True), len(critics.received)
    assert "Council: revise" in hub.comment
    hub.say("/council decide")
    assert len(critics.received) == calls
    assert hub.say("/council revisit").outputs["id"] == first.outputs["id"]
    assert len(critics.received) > calls
    assert len(hub.own_comments) == 1


def test_decide_replaces_a_lost_record(hub, critics):
    hub.run()
    hub.github.artifacts.clear()
    assert Path(hub.say("/council decide").outputs["path"], "README.md").exists()


def test_decide_without_a_quorum_says_so_in_the_main_comment(hub, seat):
    seat(**{name: Script(faults={"opinion": [http_error(401)]}) for name in ("ash", "birch")})
    hub.say("/council decide", code=3)
    assert "Council: no verdict" in hub.comment
    assert len(hub.own_comments) == 1


@pytest.mark.parametrize(
    ("command", "number"),
    [
        ("/council nudge Admins are trusted.", 1),
        ("/council decide --fresh", 1),
        ("/council decide Why SQLite?", 5),
    ],
)
def test_a_command_that_fails_does_not_buy_its_replies_again(hub, seat, command, number):
    seat()
    hub.run()
    broken = {name: Script(faults={"opinion": [http_error(401)]}) for name in ("birch", "cedar")}
    server = seat(ash=Script(), **broken)
    hub.say(command, number=number, code=3)
    assert "The replies so far are kept" in hub.own_comments[-1]
    server.received.clear()
    assert hub.say(command, number=number).outputs["verdict"] == "approve"
    assert server.asked("opinion") == ["birch", "cedar"]


def test_replies_count_only_if_the_actions_own_answer_names_them(hub, seat):
    broken = {name: Script(faults={"opinion": [http_error(401)]}) for name in ("birch", "cedar")}
    server = seat(ash=Script(), **broken)
    hub.say("/council decide Why SQLite?", number=5, code=3)
    hub.github.comments[-1]["user"] = user("visitor")
    server.received.clear()
    hub.say("/council decide Why SQLite?", number=5)
    assert server.asked("opinion") == ["ash", "birch", "cedar"]


def test_a_nudge_updates_the_comment_and_holds_on_later_pushes(hub, critics, seat):
    hub.run()
    server = seat(**{name: Script(opinion={"moved_by": "The policy."}) for name in critics.scripts})
    hub.say("/council nudge Admins must never refund their own orders.")
    assert "revise → approve" in hub.comment
    assert "**Corrected by maintainer:** Admins must never" in hub.comment
    server.received.clear()
    assert hub.run(gate="true").outputs["verdict"] == "approve"
    assert not server.received
    hub.push({"shop/cart.py": "ITEMS = []\n"})
    hub.run()
    assert "Admins must never refund" in server.calls("opinion")[0].prompt


def test_a_question_gets_a_reply_and_a_branch_of_its_own(hub, seat):
    server = seat(ash=Script("Use a queue"), birch=Script("Use a queue"))
    run = hub.say("/council decide Should refunds be queued?", record="branch")
    assert "Council: Use a queue" in hub.own_comments[0]
    assert "return not user.is_admin" in server.received[0].prompt
    assert len(hub.records(f"council/{run.outputs['id']}")) == 1
    assert not hub.records("main")
    assert hub.say("/council decide Why SQLite?", number=5).outputs["verdict"] == "Use a queue"
    assert "not in the repository yet" in hub.own_comments[1]


def test_revisit_and_outcome_on_an_issue(hub, standing, seat):
    undo = {"assumption_checks": [{"number": 1, "state": "broken", "evidence": ["E1"]}]}
    server = seat(**{name: Script("undo", synthesis=undo) for name in ("ash", "birch")})
    hub.say(f"/council revisit {standing[-6:]} We now run four workers.", number=5, record="merge")
    assert "the decision is reversed" in hub.own_comments[0]
    assert "**Broken assumption:** There is one process" in hub.own_comments[0]
    assert "four workers" in server.received[0].prompt
    hub.say(f"/council outcome `{standing}` BAD It locked up.", number=5, record="merge")
    assert "the outcome was bad" in hub.own_comments[1]
    assert len(hub.records("main")) == 3


def test_an_outcome_on_a_merged_pull_request_brings_its_record_along(hub, critics):
    hub.run()
    hub.say("/council outcome good", code=2)
    assert "has not been merged" in hub.own_comments[-1]
    hub.merge()
    hub.say("/council outcome mixed Refunds leaked for a day.", record="merge")
    assert len(hub.records("main")) == 2


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("/council", "That is not a command"),
        ("/council decide", "needs a question"),
        ("/council revisit", "Name a decision"),
        ("/council revisit @everyone", "No decision matches `@everyone`"),
        ("/council outcome last great", "good, mixed or bad"),
    ],
)
def test_a_wrong_command_gets_a_reply(hub, standing, text, said):
    hub.say(text, number=5, code=2)
    assert said in hub.own_comments[0]


def test_the_scheduled_issue_groups_by_owner_and_pings_nobody(hub, standing):
    hub.on_main({"deploy/app.ini": "workers = 4\n", "CODEOWNERS": "* @acme/shop\ndeploy/ @ops\n"})
    hub.run(name="schedule", event={})
    body = hub.github.issues[0]["body"]
    assert "### `@ops` · 1 due" in body
    assert body.count("@") == body.count("`@")


def test_a_schedule_keeps_one_issue_up_to_date(hub, standing):
    def scheduled(**how):
        hub.run(name="schedule", event={}, **how)
        return [(each["state"], "workers" in each["body"]) for each in hub.github.issues]

    assert scheduled() == []
    hub.on_main({"deploy/app.ini": "workers = 4\n"})
    assert scheduled(shallow=True, shell=True) == [("open", True)]
    assert f"`/council revisit {standing}`" in hub.github.issues[0]["body"]
    hub.github.issues[0]["state"] = "closed"
    assert scheduled() == [("closed", True)]
    assert hub.github.operations == ["issues/list-for-repo"]
    hub.on_main({"deploy/app.ini": None})
    assert scheduled() == [("closed", False)]
    hub.on_main({"deploy/web.ini": "workers = 8\n"})
    assert scheduled() == [("open", True)]
    hub.on_main({"deploy/web.ini": None})
    assert scheduled() == [("closed", False)]
