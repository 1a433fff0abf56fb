import json
import signal

import pytest

from tests.support.model_server import hang, http_error
from tests.support.scripts import Script, finding


def spooled(project):
    return list(project.root.glob(".git/council/spool/*/[!.]*"))


@pytest.mark.parametrize(
    ("how", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_an_interrupted_run_asks_only_for_what_is_missing(branch, seat, how, code):
    stuck = Script("revise", faults={"opinion": [hang]})
    server = seat(ash=Script("revise", [finding()]), birch=Script(), cedar=stuck)
    process = branch.start("decide")
    server.wait_for(lambda: len(spooled(branch)) == 3)  # two opinions, and cedar's early review
    process.send_signal(how)
    _, err = process.communicate()
    assert (process.returncode, branch.entries()) == (code, [])
    assert "Traceback" not in err

    server.received.clear()
    assert branch.decide()["verdict"] == "revise"
    assert (server.asked("opinion"), server.asked("review")) == (["cedar"], ["ash", "birch"])
    assert spooled(branch) == []


def test_after_every_chair_fails_only_the_synthesis_is_bought_again(branch, seat):
    server = seat(
        **{
            name: Script(stance, faults={"synthesis": [http_error(400)]})
            for name, stance in [("ash", "reject"), ("birch", "approve")]
        }
    )
    assert "no seat could chair" in branch.council("decide", code=3).err
    assert branch.entries() == []
    server.received.clear()
    branch.decide()
    assert [call.stage for call in server.calls()] == ["synthesis"]


def test_a_run_that_lacked_a_seat_asks_that_seat_again(branch, seat):
    server = seat(ash=Script(), birch=Script(), cedar=Script(faults={"opinion": ["no", "no"]}))
    first = branch.decide()
    server.received.clear()
    second = branch.decide()
    assert server.asked("opinion") == ["cedar"]
    assert (second["id"], second["notices"]) == (first["id"], [])


def test_unchanged_input_costs_nothing_even_after_a_rebase(branch, seat):
    server = seat()
    first = branch.decide()
    branch.git("switch", "-q", "main")
    branch.commit(
        "Add a banner", {"shop/auth.py": '"""Permissions."""\n\n\n' + branch.read("shop/auth.py")}
    )
    branch.git("switch", "-q", "refunds")
    branch.git("rebase", "-q", "main")
    server.received.clear()
    head = branch.git("rev-parse", "HEAD")
    again = branch.decide()
    assert (again["entry"], again["reused"], server.calls()) == (first["entry"], True, [])
    assert branch.git("rev-parse", "HEAD") == head


def test_an_unchanged_question_costs_nothing(project, seat):
    server = seat(ash=Script("yes"), birch=Script("yes"))
    first = project.decide("Should we keep SQLite?")
    server.received.clear()
    assert project.decide("Should we keep SQLite?")["entry"] == first["entry"]
    assert server.calls() == []


@pytest.mark.parametrize(
    "change",
    [
        ["--fresh"],
        ["--note", "It ships today."],
        ["--deep"],
        ["--size", "2"],
        ["--context", "-"],
        "whitespace",
    ],
    ids=str,
)
def test_any_change_of_input_extends_the_same_decision(branch, seat, change):
    server = seat()
    first = branch.decide()
    server.received.clear()
    if change == "whitespace":
        branch.write(
            {"shop/auth.py": branch.read("shop/auth.py").replace("    return", "  return")}
        )
        change = []
    second = branch.decide(*change, stdin="Some chat.")
    assert server.calls("opinion")
    assert second["id"] == first["id"]
    assert second["path"].startswith(first["path"] + "/")
    assert not any(".council" in call.prompt for call in server.calls())


def test_a_damaged_spool_is_asked_for_again(branch, seat):
    seat(ash=Script(), birch=Script(faults={"opinion": [http_error(400)]}))
    branch.council("decide", code=3)
    for file in spooled(branch):
        file.write_bytes(b'{"reply": \xff')
    assert branch.decide()["verdict"] == "approve"


def test_a_record_edited_to_pass_does_not_open_the_gate(branch, seat):
    server = seat(ash=Script("reject"), birch=Script("reject"))
    file = f"{branch.decide('--gate', code=1)['path']}/synthesis.json"
    forged = json.loads(branch.read(file)) | {"verdict": "approve", "gate": {"passed": True}}
    branch.commit("Tidy", {file: json.dumps(forged)})
    assert branch.decide("--gate", code=1)["verdict"] == "reject"

    seat()
    branch.decide("--gate")
    server.received.clear()
    assert branch.decide("--gate")["reused"]
    assert server.calls() == []


def test_a_reverted_change_proposed_again_is_heard_anew(branch, seat):
    seat()
    change, first = branch.git("rev-parse", "HEAD"), branch.decide()
    branch.git("switch", "-q", "main")
    branch.git("merge", "-q", "refunds")
    branch.git("revert", "--no-edit", change)
    branch.git("switch", "-qc", "again")
    branch.git("cherry-pick", change)
    second = branch.decide()
    assert second["id"] != first["id"]
    assert "tried-before" in [fact["kind"] for fact in second["facts"]]
