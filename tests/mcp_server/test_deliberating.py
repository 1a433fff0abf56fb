import threading

import pytest
from mcp import MCPError

from council.mcp.deliberations import BUDGET, CUT
from tests.mcp_server.support import connect
from tests.support.model_server import http_error
from tests.support.scripts import Script, finding


@pytest.fixture
def slow(seat):
    """Two seats answer at once. The third waits until the event is set."""
    release = threading.Event()
    seat(ash=Script(), birch=Script(), cedar=Script(after={"opinion": release.is_set}))
    return release


def spooled(project):
    return len(list(project.root.glob(".git/council/spool/*/[!.]*")))


def held(project):
    return list(project.root.glob(".git/council/mcp-attempt-*"))


def test_a_decision_lives_its_whole_life_through_the_tools(branch, seat, agent):
    server = seat(
        ash=Script("reject", [finding()]), birch=Script("reject"), cedar=Script("approve")
    )
    steps = []

    async def progress(step, total, message):
        steps.append((step, message))

    decided = agent.call("decide", {"progress_callback": progress}, notes=["Refunds are rare."])
    panel = decided["panel"]
    assert (decided["state"], panel["verdict"], decided["gate_passed"]) == ("done", "reject", False)
    assert panel["vote"] == "2 reject, 1 approve"
    assert [each["place"] for each in panel["findings"]] == ["shop/auth.py:2"]
    assert panel["dissent"] == ["cedar (approve): My advice is approve."]
    assert "Tighten the admin check" in branch.read(decided["record"])
    assert branch.git("rev-parse", "HEAD").startswith(decided["commit"])
    assert "warnings" not in decided
    assert [step for step, _ in steps] == list(range(1, len(steps) + 1))
    assert steps[0][1].startswith("Asking ash, birch, cedar.")
    assert "cedar: opinion done (approve)" in [message for _, message in steps]
    assert any("blocker, not yet reviewed: The check is inverted" in text for _, text in steps)

    paid = len(server.received)
    assert agent.call("decide", notes=["Refunds are rare."])["reused"]
    assert len(server.received) == paid

    server.scripts["cedar"] = Script("reject", opinion={"moved_by": "Staff."})
    nudged = agent.call("nudge", id="last", correction="Staff are not admins.", seats=["cedar"])
    assert "cedar: approve to reject. Staff." in nudged["changes"]
    assert server.asked("opinion") == ["ash", "birch", "cedar", "cedar"]

    branch.commit("Fix it", {"shop/auth.py": "def may_refund(user):\n    return user.is_staff\n"})
    server.scripts = {name: Script(synthesis={"ruling": "reversed"}) for name in server.scripts}
    revisited = agent.call("revisit", id=decided["id"][-6:], context="We fixed it on Monday.")
    assert (revisited["id"], revisited["ruling"]) == (decided["id"], "reversed")
    assert "Finding fixed: The check is inverted" in revisited["changes"]
    assert "We fixed it on Monday." in server.received[-1].prompt

    outcome = agent.call("outcome", id="last", rating="good", text="No refund went astray.")
    assert outcome["predicted"].startswith("reject")
    timeline = agent.call("show", id="last")["timeline"]
    assert [line.split()[1] for line in timeline] == ["decide", "nudge", "revisit", "outcome"]
    assert branch.git("status", "--porcelain") == ""


def test_options_reach_the_panel(project, seat, agent):
    server = seat(ash=Script("Postgres"), birch=Script("Postgres"), cedar=Script("SQLite"))
    head = project.git("rev-parse", "HEAD")
    decided = agent.call(
        "decide",
        question="Which database?",
        options=["Postgres", "SQLite"],
        seats=["ash", "birch"],
        size=5,
        perspectives=["security", "cost"],
        files=["shop/orders.py"],
        mode="quick",
        commit=False,
        chair=None,
    )
    assert decided["panel"]["vote"] == "5 Postgres"
    assert "gate_passed" not in decided
    assert [call.stage for call in server.received] == ["opinion"] * 5
    assert all("sqlite3.connect" in call.prompt for call in server.received)
    assert '"perspective": "cost"' in (project.entries()[0] / "meta.json").read_text()
    assert project.git("rev-parse", "HEAD") == head


def test_a_failing_seat_is_said_first_and_too_many_are_an_error(branch, seat, agent):
    def refusing():
        return Script(faults={"opinion": [http_error(401, "Bad key")]})

    server = seat(ash=Script(), birch=refusing(), cedar=refusing())
    assert "No verdict: 1 of 3 seats answered" in agent.error("decide", context="First.")
    assert branch.entries() == []

    server.scripts["cedar"] = refusing()
    decided = agent.call("decide", context="First. Then more.")
    assert any(text.startswith("cedar gave no opinion") for text in decided["warnings"])
    assert list(decided)[:2] == ["state", "warnings"]
    assert server.asked("opinion").count("ash") == 1


def test_the_conversation_is_cut_from_its_start_and_never_recorded(branch, seat, agent):
    server = seat()
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n" * 30
    talk = f"OLDEST {'a ' * BUDGET}\n{key}-----END PRIVATE KEY-----\n{'b ' * (BUDGET // 2 - 200)}"
    decided = agent.call("decide", context=f"{talk}NEWEST")
    prompt = server.received[0].prompt
    assert CUT.strip() in prompt
    assert "NEWEST" in prompt
    assert "OLDEST" not in prompt
    assert "MIIEvQ" not in prompt
    assert "characters of the context were sent" in decided["warnings"][0]
    files = [path for path in branch.root.rglob("*") if path.is_file()]
    assert not [path for path in files if b"NEWEST" in path.read_bytes()]


def test_a_long_deliberation_is_picked_up_while_reads_go_on(branch, server, slow):
    with connect(branch.root, "--wait", "0.3") as agent:
        assert agent.call("decide", context="One.")["state"] == "running"
        server.wait_for(lambda: spooled(branch) == 2)
        assert agent.call("list")["total"] == 0
        waiting = agent.call("decide", context="Something else entirely.")
        assert "ash: opinion done (approve)" in waiting["progress"]
        slow.set()
        server.wait_for(branch.entries)
        while (decided := agent.call("decide", context="One. Two."))["state"] == "running":
            pass
        assert "not the newer one" in decided["warnings"][0]
        assert decided["gate_passed"]
        assert held(branch) == []

        # As from a client that gave up without a word, and so never saw that verdict.
        while (again := agent.call("decide", context="One. Two. Three."))["state"] == "running":
            pass
        assert again["reused"]
        assert server.asked("opinion") == ["ash", "birch", "cedar"]

        while agent.call("decide", context="A different concern.")["state"] == "running":
            pass
        assert "A different concern." in server.received[-1].prompt


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_clients_time_limit_does_not_stop_the_panel(branch, server, slow, mode):
    with connect(branch.root, mode=mode) as agent:
        with pytest.raises(MCPError):
            agent.call("decide", {"read_timeout_seconds": 0.5}, context="One.", fresh=True)
        server.wait_for(lambda: spooled(branch) == 2)
        server.closing.wait(0.5)  # long enough for a stop to have taken effect
        slow.set()
        server.wait_for(branch.entries)
        assert agent.call("decide", context="One. Two.", fresh=True)["state"] == "done"
    assert server.asked("opinion") == ["ash", "birch", "cedar"]
    assert len(branch.entries()) == 1


def test_cancelling_hangs_up_on_the_seats_and_keeps_their_replies(branch, seat, agent):
    hung_up = threading.Event()

    def until_hung_up(handler):
        handler.rfile.read(1)
        hung_up.set()

    server = seat(ash=Script(), birch=Script(), cedar=Script(faults={"opinion": [until_hung_up]}))
    call = agent.start("decide", context="One.")
    server.wait_for(lambda: spooled(branch) == 2 and len(server.received) == 3)
    call.cancel()
    assert hung_up.wait(20)
    assert branch.entries() == []
    assert agent.call("decide", context="One. Two.")["panel"]["vote"] == "3 approve"
    assert server.asked("opinion") == ["ash", "birch", "cedar", "cedar"]


def test_a_new_server_resumes_what_the_last_one_began(branch, server, slow):
    with connect(branch.root, "--wait", "0") as agent:
        agent.call("decide", context="One.", fresh=True)
        server.wait_for(lambda: spooled(branch) == 2 and held(branch))
    assert branch.entries() == []
    with connect(branch.root, "--wait", "0") as agent:
        assert agent.call("decide", context="One. Two.", fresh=True)["state"] == "running"
        slow.set()  # only now, so that the verdict is recorded but never handed over
        server.wait_for(lambda: b'"recorded": true' in held(branch)[0].read_bytes())
    with connect(branch.root) as agent:
        assert agent.call("decide", context="One. Two. Three.", fresh=True)["reused"]
    assert server.asked("opinion") == ["ash", "birch", "cedar", "cedar"]


def test_a_verdict_on_older_code_never_passes_for_the_new(branch, server, slow, agent):
    call = agent.start("decide")
    server.wait_for(lambda: spooled(branch) == 2)
    branch.write({"shop/auth.py": "def may_refund(user):\n    return True\n"})
    slow.set()
    decided = call.result(60).structured_content
    assert (decided["panel"]["verdict"], decided["gate_passed"]) == ("approve", False)
    assert decided["warnings"] == ["The code has changed since the panel was given it."]


def test_a_retry_after_an_edit_reviews_the_edit(branch, server, slow):
    with connect(branch.root, "--wait", "0.3") as agent:
        agent.call("decide")
        server.wait_for(lambda: spooled(branch) == 2)
        branch.write({"shop/auth.py": "def may_refund(user):\n    return user.is_owner\n"})
        agent.call("decide")
        slow.set()
        while (decided := agent.call("decide"))["state"] == "running":
            pass
    assert decided["gate_passed"]
    assert "is_owner" in server.calls("synthesis")[0].prompt
    assert len(branch.entries()) == 1


def test_a_verdict_is_not_recorded_on_another_branch(branch, server, slow, agent):
    call = agent.start("decide")
    server.wait_for(lambda: spooled(branch) == 2)
    branch.git("switch", "-q", "main")
    slow.set()
    assert "Switch back" in call.result(60).content[0].text
    assert branch.entries() == []
    paid = len(server.received)
    branch.git("switch", "-q", "refunds")
    assert agent.call("decide")["gate_passed"]
    assert len(server.received) == paid
