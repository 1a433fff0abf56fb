import json
import time

import pytest

from tests.engine.panel import hear
from tests.support.model_server import hang, http_error
from tests.support.scripts import Script, finding

GOOD = Script().reply("# Your task: an independent")


def failing(stage, *faults, **fields):
    return Script(faults={stage: list(faults)}, **fields)


def meta(project):
    return json.loads((project.entries()[-1] / "meta.json").read_text())


def test_json_among_prose_and_reasoning_is_parsed(branch, seat):
    wrapped = (
        f'<think>Maybe {{"stance": "reject"}}?</think>Here it is:\n```json\n{GOOD}\n```\nDone {{'
    )
    server = seat(ash=failing("opinion", wrapped), birch=Script())
    assert branch.decide()["vote"]["blocs"] == [{"position": "approve", "seats": ["ash", "birch"]}]
    assert len(server.calls("opinion")) == 2


def test_an_invalid_reply_gets_one_repair_and_is_then_kept_raw(branch, seat):
    server = seat(
        ash=failing("opinion", "Looks fine!", "Still fine!"),
        birch=failing("opinion", GOOD.replace("approve", "ship")),
        cedar=Script(),
    )
    result = branch.decide()
    assert server.asked("opinion") == ["ash", "ash", "birch", "birch", "cedar"]
    assert result["notices"][0]["text"].startswith("ash gave no opinion.")
    assert meta(branch)["absences"][0]["raw"] == "Still fine!"
    assert branch.read(f"{result['path']}/README.md").index("ash gave no") < 300


@pytest.mark.parametrize("ranking", [["a"], ["a", "a"], ["a", "z"], ["a", "b", "c"]])
def test_a_faulty_ranking_is_an_invalid_ballot(branch, seat, ranking):
    seat(
        ash=Script("reject", [finding()], review={"ranking": ranking}),
        birch=Script("revise"),
        cedar=Script(),
    )
    result = branch.decide()
    assert [notice["kind"] for notice in result["notices"]] == ["invalid-ballot"]
    assert sum(standing["ballots"] for standing in result["ranking"]) == 4


def test_without_a_quorum_there_is_no_verdict_and_no_record(branch, seat):
    seat(
        ash=Script(),
        birch=failing("opinion", http_error(401)),
        cedar=failing("opinion", http_error(404)),
    )
    result = branch.council("decide", code=3)
    assert "1 of 3 seats answered" in result.err.splitlines()[-1]
    assert (result.out, branch.entries(), branch.git("status", "--porcelain")) == ("", [], "")


def test_every_seat_down_is_one_line_with_a_remedy(branch, seat):
    seat().close()
    last = branch.council("decide", code=3).err.splitlines()[-1]
    assert last.startswith("council: No verdict: 0 of 3 seats answered")
    assert "ash, birch, cedar: " in last


def test_the_next_seat_chairs_when_the_chair_fails(branch, seat):
    seat('chair = "ash"', ash=failing("synthesis", http_error(400)), birch=Script())
    result = branch.decide()
    assert result["chair"] == "birch"
    assert [notice["kind"] for notice in result["notices"]] == ["chair-failed", "fallback-chair"]


def test_a_silent_seat_is_dropped_after_the_grace_and_not_asked_again(branch, seat):
    server = seat(
        'grace = 0.3\nchair = "cedar"', ash=Script(), birch=Script(), cedar=failing("opinion", hang)
    )
    result = branch.decide()
    assert result["verdict"] == "approve"
    assert "cedar gave no opinion. Silent for" in result["notices"][0]["text"]
    assert len(server.calls(model="cedar")) == 1


def test_every_call_of_a_dropped_seat_is_reported_as_ended():
    def saying(stance):
        return lambda request: Script(stance).reply(request.task)

    events = []
    answers = {"ash": saying("approve"), "birch": saying("reject"), "cedar": lambda request: None}
    hear([], answers, grace=0.05, emit=events.append)
    last = {(each.seat, each.stage): each.state for each in events}
    assert last["cedar", "opinion"] == last["cedar", "review"] == "failed"


def test_a_hung_reviewer_does_not_hold_up_the_verdict(branch, seat):
    seat("grace = 1.5", ash=Script(), birch=failing("review", hang), cedar=Script("reject"))
    assert [notice["kind"] for notice in branch.decide()["notices"]] == ["no-review"]


def test_a_seat_that_shows_progress_outlasts_the_grace_but_not_its_timeout(branch, seat):
    def slowly(handler):
        handler.begin()
        handler.say(GOOD[:10])
        time.sleep(2.5)
        handler.say(GOOD[10:], "stop")

    def forever(handler):
        handler.begin()
        handler.say(GOOD[:10])
        hang(handler)

    quick = {name: Script() for name in ("ash", "birch", "cedar")}
    seat(
        "grace = 1.5\ntimeout = 5",
        **quick,
        elm=failing("opinion", slowly),
        fir=failing("opinion", forever),
    )
    result = branch.decide()
    assert "elm" in result["vote"]["blocs"][0]["seats"]
    assert result["notices"][0]["text"].startswith("fir gave no opinion. No answer within 5 s.")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--base", "nowhere"], "nowhere"),
        (["--base", "HEAD"], "no change"),
        (["--staged"], "no change"),
        (["--staged", "--base", "main"], "--base and --staged"),
        (["--gate", "--quick"], "--quick"),
        (["--gate", "Which queue?"], "not on a question"),
        (["--quick", "--deep"], "contradict"),
        (["--size", "9"], "2 to 8"),
        (["--size", "1"], "2 to 8"),
        (["--seat", "oracle"], "oracle"),
        (["--option", "a", "--option", "b"], "needs a question"),
        (["Which?", "--option", "a", "--option", "A"], "different options"),
        (["  "], "empty"),
        (["x" * 20_001], "20,000 characters"),
        (["--file", "missing.py"], "missing.py"),
        (["--file", "../outside.py"], "outside the repository"),
        (["--context", "missing.txt"], "missing.txt"),
        (["--supersedes", "nothing"], "No decision"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_one_line_and_costs_nothing(branch, seat, arguments, cause):
    server = seat()
    (line,) = branch.council("decide", *arguments, code=2).err.splitlines()
    assert cause in line
    assert (server.calls(), branch.entries()) == ([], [])


def test_outside_a_repository(branch, home):
    assert "not in a git repository" in branch.council("decide", cwd=home, code=2).err


def test_a_repository_cannot_narrow_the_diff_by_naming_a_base(branch, seat):
    server = seat()
    branch.commit("Configure", {".council/config.toml": 'base = "HEAD^"\n'})
    assert "default branch could not be found" in branch.council("decide", "--gate", code=2).err
    assert server.calls() == []
