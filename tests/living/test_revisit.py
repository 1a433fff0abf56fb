import json

import pytest

from tests.living.conftest import ONE_PROCESS, merge, panel
from tests.support.scripts import Script, finding

BROKEN = [{"number": 1, "state": "broken", "reason": "Four workers now.", "evidence": ["E1"]}]


def status(project):
    return project.council("list", "--json").json[0]["status"]


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_merged_change_is_revisited_in_a_fresh_clone(project, decided, seat, tmp_path, how):
    merge(project, how)
    project.git("mv", "shop/cache.py", "shop/memo.py")
    project.commit("Rename the cache")
    project.commit(
        "Fix stale orders\n\nEach worker had its own copy.",
        {
            "shop/memo.py": project.read("shop/memo.py") + "EXPIRY = 60\n",
            "deploy/web.ini": "workers = 4\n",
        },
    )
    clone = project.clone(tmp_path / "clone")
    clone.council("outcome", decided, "bad", "Customers saw old orders.")
    server = seat(
        **panel(
            "undo",
            ("elm", "fir"),
            assumption_checks=BROKEN,
            recommendation="Remove the zebra cache now.",
        )
    )
    server.received.clear()

    result = clone.council("revisit", decided[-6:], "--json").json
    for call in server.calls("opinion"):
        for wanted in (
            "keep, amend or undo",
            "+ CACHE = {}",
            "+ def fetch_5",
            "EXPIRY = 60",
            "Orders rarely change.",
            "Customers saw old orders.",
            "Each worker had its own copy.",
        ):
            assert wanted in call.prompt
        assert "zebra" not in call.prompt.lower()
        assert '+ """Orders."""' not in call.prompt.partition('kind="later-diff"')[0]
    assert "Merge the zebra cache as it is." in server.calls("synthesis")[0].prompt
    assert (result["id"], result["verdict"], result["ruling"]) == (decided, "undo", "reversed")
    diff = result["diff"]
    assert (diff["code_changed"], diff["panel_changed"]) == (True, True)
    assert diff["code_changes"] == ["deploy/web.ini", "shop/cache.py", "shop/orders.py"]
    assert diff["assumptions"][0]["state"] == "broken"
    assert {"change": "added", "text": "Remove"} in diff["recommendation"]
    assert clone.council("diff", decided, "--json").json == diff
    assert "<del>Merge</del> <ins>Remove</ins> the zebra cache" in clone.read(
        f"{result['path']}/README.md"
    )
    assert clone.git("status", "--porcelain") == ""
    rewritten = clone.git("log", "--diff-filter=MD", "--format=", "--name-only", "--", ".council")
    assert set(rewritten.split()) == {f".council/decisions/{decided}/README.md"}

    assert status(clone) == "contested"
    assert clone.council("due", "--json").json == []
    clone.council("accept", decided, "We will add a shared cache instead.")
    assert status(clone) == "accepted"


def test_a_question_is_asked_again_without_its_old_answer(project, seat):
    seat(
        **panel(
            "sqlite",
            title="Stay on the zebra engine",
            recommendation="Zebra wins.",
            paths=["shop/orders.py", "nowhere/"],
        )
    )
    project.decide(
        "Which database should hold orders?", "--option", "SQLite", "--option", "Postgres"
    )
    project.council("accept", "last")
    project.council("export", "--output", "docs/adr")
    project.commit("Export the log")
    server = seat(**panel("postgres", ruling="upheld"))
    server.received.clear()
    result = project.council("revisit", "last", "--json").json
    assert all(
        "Which database" in c.prompt and "zebra" not in c.prompt.lower()
        for c in server.calls("opinion")
    )
    assert (result["verdict"], result["ruling"]) == ("Postgres", "reversed")
    assert (result["diff"]["code_changed"], result["diff"]["panel_changed"]) == (False, False)
    assert project.council("list", "--json").json[0]["paths"] == ["shop/orders.py"]

    server.received.clear()
    assert project.council("revisit", "last", "--json").json["entry"] == result["entry"]
    assert server.calls() == []


def test_an_assumption_judged_without_evidence_is_unknown_and_still_watched(project, decided, seat):
    merge(project, "squash")
    seat(**panel("keep", assumptions=[], assumption_checks=[BROKEN[0] | {"evidence": ["E999"]}]))
    result = project.council("revisit", decided, "--json").json
    assert (result["ruling"], result["assumption_checks"][0]["state"]) == ("upheld", "unknown")
    assert result["assumptions"] == [ONE_PROCESS]


def test_an_existing_adr_is_revisited_and_left_as_it_is(project, seat):
    adr = "# 1. Keep orders in SQLite\n\nDate: 2020-01-02\n\n"
    adr += "## Status\n\nAccepted\n\n## Decision\n\nWe use `shop/orders.py`.\n"
    project.commit("Record a decision", {"docs/adr/0001-sqlite.md": adr})
    server = seat(**panel("amend"))
    result = project.council("revisit", "0001-sqlite", "--json").json
    assert (result["id"], result["ruling"]) == ("docs/adr/0001-sqlite.md", "amended")
    assert "Keep orders in SQLite" in server.calls("opinion")[0].prompt
    assert project.read("docs/adr/0001-sqlite.md") == adr
    assert len(project.council("list", "--json").json) == 1
    assert "Then against now" in project.council("show", "0001").out


def test_extending_a_decision_says_which_findings_were_fixed(branch, seat):
    other = finding("The name says nothing", "minor", line=1, quote="def may_refund(user):")
    seat(ash=Script("revise", [finding(), other]), birch=Script("revise"))
    first = branch.decide()
    branch.commit(
        "Restore the check",
        {"shop/auth.py": "def may_refund(user):\n    return bool(user.is_admin)\n"},
    )
    seat()
    second = branch.decide()
    assert second["id"] == first["id"]
    assert {each["title"]: each["state"] for each in second["diff"]["findings"]} == {
        "The check is inverted": "fixed",
        "The name says nothing": "withdrawn",
    }
    assert second["diff"]["code_changes"] == ["shop/auth.py"]


def test_another_branchs_change_is_another_decision(project, decided):
    merge(project, "merge")
    project.git("switch", "-qc", "next")
    project.commit("Say hello", {"shop/hello.py": "print('hello')\n"})
    assert project.decide()["id"] != decided


class TestNudge:
    def test_one_seat_is_asked_again_and_must_name_what_moved_it(self, branch, seat):
        seat(ash=Script("reject"), birch=Script("reject"), cedar=Script())
        first = branch.decide("--context", "-", stdin="Off the record.")
        branch.write({"shop/auth.py": "EDITED_SINCE = 1\n"})
        silent = Script().reply("# Your task: an independent")
        moved = Script(
            opinion={"moved_by": "The flag means the opposite."}, faults={"opinion": [silent]}
        )
        server = seat(ash=moved, birch=Script("reject"), cedar=Script())
        server.received.clear()

        result = branch.council(
            "nudge", "last", "is_admin is inverted upstream.", "--seat", "ash", "--json"
        ).json
        assert server.asked("opinion") == ["ash", "ash"]
        prompt = server.calls("opinion")[0].prompt
        assert all(
            text in prompt
            for text in (
                "not user.is_admin",
                "My advice is reject.",
                "inverted upstream",
                "never recorded",
            )
        )
        assert "EDITED_SINCE" not in prompt
        assert (first["verdict"], result["verdict"]) == ("reject", "approve")
        assert result["diff"]["seats"][0] == {
            "seat": "ash",
            "then": "reject",
            "now": "approve",
            "moved_by": "The flag means the opposite.",
        }
        assert (result["diff"]["code_changed"], result["diff"]["panel_changed"]) == (False, False)
        flips = {row["name"]: row["flips"] for row in branch.council("stats", "--json").json}
        assert flips["openai-compatible:ash"] == {"mean": 1, "n": 1}
        assert flips["openai-compatible:birch"]["n"] == 0

    def test_the_correction_lasts_and_is_not_bought_twice(self, project, decided, seat, server):
        nudged = project.council("nudge", decided, "There are two data centres.", "--json").json
        server.received.clear()
        assert project.council("nudge", decided, "There are two data centres.", "--json").json[
            "reused"
        ]
        assert project.decide("--note", "Orders rarely change.")["entry"] == nudged["entry"]
        assert server.calls() == []
        merge(project, "squash")
        seat(**panel("keep"))
        project.council("revisit", decided)
        assert "There are two data centres." in server.calls("opinion")[0].prompt
        assert (
            project.council("diff", decided, "--from", "1", "--to", "nudge", "--json").json["now"][
                "entry"
            ]
            == nudged["entry"]
        )

    def test_after_a_squash_with_the_old_seats_gone(self, project, decided, seat, tmp_path):
        merge(project, "squash")
        clone = project.clone(tmp_path / "clone")
        server = seat(**panel(names=("elm", "fir")))
        server.received.clear()
        result = clone.council("nudge", decided, "There are two data centres.")
        assert "today's panel" in result.err
        assert all(
            text in server.calls("opinion")[0].prompt
            for text in ("+ def fetch_5", "+ CACHE = {}", "two data centres")
        )

    def test_a_record_cannot_choose_where_the_code_goes(self, project, decided, server):
        file = project.entries()[0] / "meta.json"
        meta = json.loads(file.read_text())
        meta["panel"][0] |= {"provider": "openai", "model": "planted"}
        file.write_text(json.dumps(meta))
        server.received.clear()
        environment = {"OPENAI_API_KEY": "unused-key", "OPENAI_BASE_URL": server.url}
        project.council("nudge", decided, "A fact.", env=environment)
        assert server.asked("opinion") == ["ash", "birch", "cedar"]

    def test_an_unknown_seat_lists_the_panel(self, project, decided):
        assert (
            "ash, birch, cedar"
            in project.council("nudge", decided, "A fact.", "--seat", "oak", code=2).err
        )
