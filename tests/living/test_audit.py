import json
import signal

import pytest

from tests.living.conftest import merge, panel
from tests.support.model_server import hang, http_error

ADR = """\
# 2. Read settings from the environment

Date: 2020-01-02

## Status

Accepted

## Context

Settings are scattered, and nobody must be blamed for that.

## Decision

Every refund must go through `may_refund`. Do not bring back `config.py`.
The `SettingsLoader` class reads all the settings.

## Alternatives considered

We should use `YamlLoader` for everything.
"""


def make_due(project, number):
    """Standing decisions on the folders team0 and team1 in turn, each with a tripped wire."""
    for n in range(number):
        project.commit(f"Add part {n}", {f"team{n % 2}/part{n}.py": f"PART = {n}\n"})
        place = ("--path", f"team{n % 2}/part{n}.py")
        project.council("record", f"Keep part {n}", *place, "--tripwire", "path_appears:flag")
    project.commit("Raise the flag", {"flag": "up\n"})
    return [each["id"] for each in project.council("due", "--json").json]


def test_the_due_decisions_are_revisited_in_order_and_committed_once(project, seat):
    due = make_due(project, 3)
    seat(**panel("keep"))
    start = project.git("rev-parse", "HEAD")
    done = project.council("revisit", "--due", "--limit", "2", "--json")
    assert [each["id"] for each in done.json["revisits"]] == due[:2]
    assert (done.json["not_reached"], done.json["estimate"]["calls"] > 0) == (1, True)
    assert done.err.index("Estimate for 2 decisions") < done.err.index("Asking")
    assert "1 of 2 done" in done.err
    assert project.git("rev-list", f"{start}..") == done.json["commit"]
    assert project.git("status", "--porcelain") == ""
    assert "upheld" in project.council("revisit", "--due").out
    assert "Nothing is due" in project.council("revisit", "--due").out


def test_an_interrupted_audit_carries_on_and_buys_nothing_twice(project, seat):
    due = make_due(project, 3)
    scripts = panel("keep", ("ash", "birch"))
    server = seat(**scripts)

    def answer(handler):
        handler.stream(scripts["ash"].reply(server.calls("opinion", "ash")[0].prompt))

    scripts["ash"].faults = {"opinion": [answer, hang]}
    start = project.git("rev-parse", "HEAD")
    process = project.start("revisit", "--due", "--limit", "2")
    answered = 0
    while answered < 2:
        row = process.stderr.readline()
        assert row
        answered += row.startswith("birch: opinion in")
    server.wait_for(lambda: len(server.calls("opinion", "ash")) == 2)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 130

    result = project.council("revisit", "--due", "--limit", "2", "--json").json
    assert [each["id"] for each in result["revisits"]] == due[:2]
    assert len(server.calls("opinion", "birch")) == 2
    assert project.git("rev-list", f"{start}..") == result["commit"]
    assert project.git("status", "--porcelain") == ""


def test_an_audit_stops_when_the_seats_keep_failing(project, seat):
    make_due(project, 3)
    scripts = panel("keep", ("ash", "birch"))
    scripts["ash"].faults = {"opinion": [http_error(401)] * 9}
    seat(**scripts)
    result = project.council("revisit", "--due", "--json", code=3).json
    assert ([x["verdict"] for x in result["revisits"]], result["not_reached"]) == ([None] * 2, 1)


def test_an_audit_restores_a_record_that_a_revert_deleted(project, decided, seat):
    project.git("revert", "--no-edit", merge(project, "squash"))
    seat(**panel("undo"))
    (revisited,) = project.council("revisit", "--due", "--json").json["revisits"]
    assert (revisited["id"], project.git("status", "--porcelain")) == (decided, "")


@pytest.mark.parametrize("words", ["", "last --due", "last --limit 1", "--due --limit 0"])
def test_revisit_takes_a_decision_or_due(project, words):
    assert "--" in project.council("revisit", *words.split(), code=2).err


def test_an_adr_s_claims_are_checked_and_its_rules_then_enforced(project, seat):
    project.commit("Record a decision", {"docs/adr/0002-settings.md": ADR})
    rule = {"kind": "path_appears", "glob": "config.py", "value": ""}
    scripts = panel("amend", assumptions=[{"text": "No settings module.", "tripwires": [rule]}])
    server = seat(**scripts)
    trial = project.council("revisit", "0002", "--json", "--no-commit").json["path"]
    evidence = json.loads(project.read(f"{trial}/meta.json"))["evidence"]
    ids = {each.get("path") or each["kind"]: each["id"] for each in evidence}
    project.git("clean", "-qfd")
    prompt = server.calls("opinion")[0].prompt
    assert "SettingsLoader: not found" in prompt
    assert "def may_refund" in prompt

    cited = [("held", "shop/auth.py"), ("held", "decided"), ("broken", "names")]
    checks = [
        {"number": number, "state": state, "reason": "I looked.", "evidence": [ids[item]]}
        for number, (state, item) in enumerate(cited, 1)
    ]
    for script in scripts.values():
        script.synthesis["assumption_checks"] = checks
    diff = project.council("revisit", "0002", "--json").json["diff"]
    assert [(each["text"], each["state"]) for each in diff["assumptions"]] == [
        ("Every refund must go through may_refund. (ADR line 15)", "held"),
        ("Do not bring back config.py. (ADR line 15)", "unknown"),
        ("The SettingsLoader class reads all the settings. (ADR line 15)", "broken"),
        ("No settings module.", "new"),
    ]
    project.git("switch", "-qc", "settings")
    project.commit("Add settings", {"config.py": "DEBUG = 1\n"})
    assert "config.py" in project.council("check", "--gate", code=1).out
    project.commit("Reword", {"docs/adr/0002-settings.md": ADR.replace("Every", "Any")})
    assert project.council("diff", "0002", "--json").json["assumptions"] == diff["assumptions"]


def test_an_audit_obeys_an_ignore_rule_that_is_written_while_it_runs(project, seat):
    for folder, title in (("a", "Paint walls"), ("b", "Mow lawns")):
        project.commit(title, {f"{folder}/part.py": f"# {title}\n"})
        project.council("record", title, "--path", folder, "--tripwire", "path_appears:flag")
    message = "Mow lawns and paint walls for heliotrope\n\nThe team decided to keep it."
    project.commit(message, {"private/plan.txt": "x\n"})
    project.commit("Raise the flag", {"flag": "up\n"})

    def ignore():
        project.write({".councilignore": "private/\n"})
        return True

    scripts = panel("keep")
    scripts["ash"].after = {"opinion": ignore}
    server = seat(**scripts)
    project.council("revisit", "--due")
    assert ["heliotrope" in call.prompt for call in server.calls("opinion", "ash")] == [True, False]
