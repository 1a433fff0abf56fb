"""A seat may ask to see more, and is asked again with the answers."""

import json
import re
import sys

import pytest

from council.model.errors import SeatError
from tests.engine.panel import MemorySpool, hear
from tests.engine.test_blockers import APP, BLOCKER, panel, scripted
from tests.support.model_server import http_error
from tests.support.scripts import Script, finding

CALLER = "def pay_back(order, user):\n    if may_refund(user):\n        order.wire_money_out()\n"
IN_CALLER = {"path": "till/desk.zig", "line": 3, "quote": "order.wire_money_out()"}
CHAIRS = Script().reply("# Your task: chair")


def asking(*lookups, stance="revise", findings=(), stage="an independent"):
    wanted = [{"kind": kind, "target": target} for kind, target in lookups]
    reply = json.loads(Script(stance, list(findings)).reply(f"# Your task: {stage}"))
    return json.dumps(reply | {"lookups": wanted})


@pytest.fixture
def shop(project):
    """The usual branch, with two files that no collector offers."""
    project.commit("Add the till", {"till/desk.zig": CALLER.replace("may_refund", "allowed")})
    project.commit("Add the rates", {"till/rates.zig": "const surcharge_rate = 17;\n"})
    project.git("switch", "-qc", "refunds")
    project.commit(
        "Simplify", {"shop/auth.py": "def may_refund(user):\n    return not user.is_admin\n"}
    )
    return project


def meta_of(project, result):
    return json.loads(project.read(f"{result['path']}/meta.json"))


def test_a_finding_can_rest_on_what_was_looked_up(shop, seat):
    first = asking(("file", "till/desk.zig"), ("search", "surcharge_rate"), ("file", "nowhere"))
    ash = Script("reject", [finding(**IN_CALLER)], faults={"opinion": [first]})
    server = seat(ash=ash, birch=Script(), cedar=Script(findings=[finding("Guess", **IN_CALLER)]))
    run = shop.council("decide", "--json")

    assert server.asked("opinion") == ["ash", "ash", "birch", "cedar"]
    before, after = (call.prompt for call in server.calls("opinion", "ash"))
    assert "wire_money_out" not in before
    assert "3 |         order.wire_money_out()" in after
    assert after.startswith(before.partition("# Your task")[0])  # the cached prefix
    for call in (*server.calls("review", "birch"), *server.calls("synthesis")):
        assert "def pay_back" in call.prompt
        assert "surcharge_rate" not in call.prompt  # no finding rests on it

    meta = meta_of(shop, run.json)
    desk, rates, nowhere = meta["lookups"]
    paths = {item["id"]: item.get("path") for item in meta["evidence"]}
    assert [paths[each["evidence"][0]] for each in (desk, rates)] == [
        "till/desk.zig",
        "till/rates.zig",
    ]
    assert "no such file" in nowhere["note"]
    assert "ash: looking up file till/desk.zig, search surcharge_rate" in run.err
    assert "ash looked up file `till/desk.zig`" in shop.read(f"{run.json['path']}/README.md")
    cited = {
        name: json.loads(shop.read(f"{run.json['path']}/opinions/{name}.json"))["findings"][0][
            "citation"
        ]
        for name in ("ash", "cedar")
    }
    assert cited["ash"]["evidence"] == desk["evidence"][0]
    assert not cited["cedar"]["verified"]  # it was never shown that file


def test_a_reviewer_can_refute_with_what_it_looked_up(shop, seat):
    first = asking(("file", "desk.zig:2-3"), stage="review")
    birch = Script(check={"verdict": "refuted", **IN_CALLER}, faults={"review": [first]})
    seat(ash=Script(findings=[finding()]), birch=birch)
    shop.council("decide", "--gate")


def test_there_are_two_rounds_at_most_and_none_when_quick(shop, seat):
    greedy = {"lookups": [{"kind": "history", "target": "till"}]}
    server = seat(ash=Script(opinion=greedy), birch=Script())
    shop.decide()
    prompts = [call.prompt for call in server.calls("opinion", "ash")]
    assert ["no more can be answered" in each for each in prompts] == [False, False, True]
    assert prompts[2].count("Add the rates") == 1

    server.received.clear()
    shop.decide("--quick")
    assert server.asked("opinion") == ["ash", "birch"]
    assert "lookups" not in json.dumps(server.received[0].body)


def test_no_seat_waits_for_the_lookups_of_another(shop, seat, server):
    slow = Script(after={"opinion": lambda: len(server.calls("opinion", "ash")) == 2})
    seat(ash=Script(faults={"opinion": [asking(("file", "till"))]}), birch=slow)
    assert shop.decide()["verdict"] == "approve"


def test_a_resumed_run_repeats_its_ids_and_buys_nothing_twice(shop, seat, server):
    """The second seat fetches first, but on resuming the first seat does."""
    down = [http_error(400)] * 9
    late = {"opinion": lambda: len(server.calls("opinion", "birch")) == 2}
    desk, rates = asking(("file", "till/desk.zig")), asking(("file", "till/rates.zig"))
    seat(
        ash=Script(
            "reject",
            [finding(**IN_CALLER)],
            faults={"opinion": [desk], "synthesis": down},
            after=late,
        ),
        birch=Script(faults={"opinion": [rates], "synthesis": down}),
    )
    shop.council("decide", code=3)
    sent = re.search(r'id="(E\d+)" path="till/desk.zig"', server.calls("opinion", "ash")[1].prompt)
    down.clear()
    server.received.clear()
    meta = meta_of(shop, shop.decide())
    assert [call.stage for call in server.calls()] == ["synthesis"]
    assert (meta["evidence"][-1]["id"], meta["evidence"][-1]["path"]) == (sent[1], "till/desk.zig")


@pytest.mark.parametrize(("room", "calls"), [(0, 1), (0.4, 2), (1, 3)])
def test_the_cap_limits_the_rounds(shop, seat, home, room, calls):
    greedy = {"lookups": [{"kind": "file", "target": "till"}]}
    server = seat(ash=Script(opinion=greedy), birch=Script())
    priced = server.settings().replace("base_url", "input_price = 3\noutput_price = 15\nbase_url")
    (home / "council.toml").write_text(priced)
    expected = shop.council("context", "--json").json["estimate"]
    assert (expected["calls"], expected["lookup_calls"]) == (5, 8)
    cap = expected["cost_usd"] + room * expected["lookup_cost_usd"] + 0.001
    (home / "council.toml").write_text(f"max_cost = {cap}\n{priced}")
    run = shop.council("decide")
    assert len(server.calls("opinion", "ash")) == calls
    assert ("The cap limits lookups" in run.err) == (room < 1)


SUSPECTS = asking(("file", "a.py"), findings=[BLOCKER])
ONLY_ASKS = json.dumps({"lookups": [{"kind": "uses", "target": "delete"}]})
GARBLED = json.dumps({"findings": [BLOCKER]})
DOWN = SeatError("error", "It is down.")


@pytest.mark.parametrize(
    ("replies", "stands"),
    [
        ([SUSPECTS], False),
        ([SUSPECTS, SUSPECTS], False),
        ([SUSPECTS, ONLY_ASKS], False),
        ([GARBLED, SUSPECTS], False),
        ([SUSPECTS, "Sorry."], False),
        ([SUSPECTS, asking(("file", "b.py")), DOWN], False),
        ([SUSPECTS, DOWN], True),
        ([SUSPECTS, "Sorry.", "Sorry."], True),
        ([SUSPECTS, ONLY_ASKS, DOWN], True),
        ([SUSPECTS, GARBLED], True),
        ([GARBLED, asking(("file", "a.py"))], True),
        ([SUSPECTS, SUSPECTS, SUSPECTS], True),
    ],
)
def test_only_a_valid_later_reply_takes_back_a_blocker(replies, stands):
    synthesis = hear([APP], panel(scripted(*replies)))
    assert [each.holds_gate for each in synthesis.findings] == [True] * stands


def test_a_blocker_that_a_failure_kept_can_go_when_the_run_is_resumed():
    spool = MemorySpool()
    assert not hear([APP], panel(scripted(SUSPECTS, DOWN)), spool=spool).gate.passed
    assert hear([APP], panel(scripted()), spool=spool).gate.passed


@pytest.mark.parametrize(
    "written",
    [None, "none", 3, [None, "a.py"], [{"kind": "shell", "target": "ls"}], [{"kind": "file"}]],
)
def test_lookups_that_make_no_sense_cost_no_call(written):
    reply = json.dumps(json.loads(asking(stance="approve")) | {"lookups": written})
    synthesis = hear([APP], panel(scripted(reply, DOWN)))
    assert synthesis.vote.position_of("ash") == "approve"


def test_a_nudge_recovers_what_was_looked_up_and_fetches_what_it_names(shop, seat):
    first = asking(("file", "till/desk.zig:2-3"), ("history", "till/desk.zig"))
    server = seat(
        ash=Script("reject", [finding(**IN_CALLER)], faults={"opinion": [first]}), birch=Script()
    )
    shop.decide()
    items = re.findall(r'(id="E\d+") path=.*>\n(.*)', server.calls("opinion", "ash")[1].prompt)
    for correction in ("The rate is in rates.zig.", "And it is fixed."):
        server.received.clear()
        shop.council("nudge", "last", correction)
        prompt = server.calls("opinion", "birch")[0].prompt
        assert len(items) == 2
        assert all(re.search(f"{key}.*>\n{re.escape(row)}", prompt) for key, row in items)
        assert "surcharge_rate" in prompt


def test_a_revisit_cannot_look_up_the_old_verdict(shop, seat):
    said = {"recommendation": "Merge it, zebra and all."}
    seat(ash=Script(synthesis=said), birch=Script(synthesis=said))
    decided = shop.decide()
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--squash", "refunds")
    shop.git("commit", "-q", "--no-edit")
    shop.council("view", "--no-open", "--output", "site")
    shop.council("export", "--output", "docs/exported")
    shop.commit("Publish the log", {"last.json": shop.council("show", "last", "--json").out})

    wanted = [("search", "zebra and"), ("file", f"{decided['path']}/README.md"), ("uses", "zebra")]
    wanted += [("history", each) for each in (".council", decided["path"], "shop/auth.py")]
    server = seat(
        ash=Script("keep", faults={"opinion": [asking(*wanted, stance="keep")]}),
        birch=Script("keep"),
    )
    shop.council("revisit", "last")
    prompt = server.calls("opinion", "ash")[-1].prompt
    assert "earlier commits, the newest first" in prompt
    assert 'kind="readme"' not in prompt  # it matches only the words of the stock question
    assert "zebra and all" not in prompt
    assert "docs(council)" not in prompt


def test_a_program_asks_in_the_same_way(shop, home):
    first, second = asking(("search", "surcharge_rate")), asking(stance="approve")
    code = f"import sys; print({second!r} if '= 17' in sys.stdin.read() else {first!r})"
    (program := home / "seat.py").write_text(code)
    command = json.dumps([sys.executable, str(program)])
    seats = "".join(f'[seats.{x}]\nprovider = "command"\ncommand = {command}\n' for x in "ab")
    chair = json.dumps([sys.executable, "-c", f"print({CHAIRS!r})"])
    seats += f'[seats.c]\nprovider = "command"\ncommand = {chair}\n'
    (home / "council.toml").write_text(seats)
    meta = meta_of(shop, shop.decide("--seat", "a", "--seat", "b", "--chair", "c"))
    assert [call["stage"] for call in meta["calls"]] == ["opinion"] * 4 + ["synthesis"]
