import json
import shutil

import pytest

from tests.living.conftest import CACHE, ONE_PROCESS, merge, panel
from tests.support.project import COUNCIL


def reasons(project):
    return [reason for each in project.council("due", "--json").json for reason in each["reasons"]]


def kinds(project):
    return [reason["kind"] for reason in reasons(project)]


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
def test_a_revert_is_found_however_the_change_was_merged(project, decided, tmp_path, how):
    landed = merge(project, how)
    assert kinds(project) == []
    project.commit(
        "Mention the cache", {"shop/orders.py": "# Cached.\n" + project.read("shop/orders.py")}
    )
    assert kinds(project) == []
    project.git(
        "revert",
        "--no-edit",
        *{"merge": ["-m1", landed], "squash": [landed], "rebase": [f"{landed}^"]}[how],
    )
    revert = project.git("rev-parse", "HEAD")
    clone = project.clone(tmp_path / "clone")
    assert reasons(clone) == reasons(project)
    (reason,) = reasons(clone)
    assert (reason["kind"], reason["commit"]) == ("reverted", revert)
    assert reason["command"] == f"council outcome {decided} bad"

    shown = clone.council("outcome", decided, "bad", "It served stale orders.").out
    assert all(
        text in shown
        for text in (
            "Predicted",
            "Admins could be locked out.",
            "It served stale orders.",
            revert[:10],
        )
    )
    assert clone.git("status", "--porcelain") == ""
    assert [
        entry["kind"] for entry in clone.council("show", decided, "--json").json["entries"]
    ] == ["decide", "outcome"]
    clone.council(*reasons(clone)[0]["command"].split()[1:])
    assert kinds(clone) == []


def test_an_unlabelled_undo_is_a_revert_and_a_reapplied_change_is_not(project, decided):
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "cache")
    project.commit(
        "Simplify",
        {
            "shop/cache.py": None,
            "shop/orders.py": project.read("shop/orders.py").replace("\n\nCACHE = {}\n", ""),
        },
    )
    assert kinds(project) == ["reverted"]
    project.git("reset", "-q", "--hard", "HEAD^")
    project.git("revert", "--no-edit", "HEAD^")
    project.git("revert", "--no-edit", "HEAD")
    assert kinds(project) == []


def test_a_record_deleted_on_purpose_is_left_alone(project, decided):
    merge(project, "squash")
    shutil.rmtree(project.root / ".council")
    project.commit("Drop the log")
    assert kinds(project) == []


def test_a_tripwire_names_its_line_and_a_reasoned_acceptance_settles_it(project, decided):
    merge(project, "squash")
    assert kinds(project) == []
    project.commit("Scale out", {"deploy/web.ini": "[web]\nworkers = 4\n"})
    (reason,) = reasons(project)
    assert (reason["path"], reason["line"], reason["command"]) == (
        "deploy/web.ini",
        2,
        f"council revisit {decided}",
    )
    assert ONE_PROCESS["text"] in project.council("due").out
    project.council("accept", decided)
    assert kinds(project) == ["tripwire"]
    project.council("accept", decided, "The workers share memory.")
    assert kinds(project) == []


def test_wires_that_are_tripped_or_malformed_when_proposed_are_dropped(branch, seat):
    good = {"kind": "text_vanishes", "glob": "shop/*.py", "value": "sqlite3"}
    useless = [
        {"kind": "text_appears", "glob": "**/*.py", "value": "sqlite3"},
        {"kind": "path_vanishes", "glob": "nowhere", "value": ""},
        {"kind": "date", "glob": "", "value": "2001-01-01"},
        {"kind": "date", "glob": "", "value": "soon"},
        {"kind": "churn", "glob": "shop", "value": "lots"},
    ]
    seat(**panel(assumptions=[{"text": "We use SQLite.", "tripwires": [*useless, good]}]))
    assert branch.decide()["assumptions"][0]["tripwires"] == [good]


def test_each_kind_of_wire_trips_and_a_rename_trips_none(project):
    wires = [
        "text_vanishes:shop/orders.py:import sqlite3",
        "path_appears:*.sql",
        "path_vanishes:README.md",
        "churn:shop:12",
    ]
    project.council("record", "Keep it small", *(f"--tripwire={wire}" for wire in wires))
    project.git("mv", "shop/orders.py", "shop/store.py")
    project.commit("Rename")
    assert kinds(project) == []
    culprit = project.commit(
        "Move on", {"shop/store.py": CACHE, "db/schema.sql": "--\n", "README.md": None}
    )
    project.commit("Touch it again", {"shop/store.py": CACHE + "# End.\n"})
    found = reasons(project)
    assert [reason["kind"] for reason in found] == ["tripwire"] * 4
    assert next(reason for reason in found if "sqlite3" in reason["text"])["commit"] == culprit
    assert all(reason["commit"] or reason["path"] for reason in found)


def test_repeated_fixes_and_a_rewrite(project, decided):
    merge(project, "squash")
    for number in range(2):
        assert kinds(project) == []
        project.commit(
            f"Fix lookup {number}",
            {
                "shop/cache.py": project.read("shop/cache.py").replace(
                    f"(key, {number})", f"(str(key), {number})"
                )
            },
        )
    assert kinds(project) == ["fixes"]
    rewrite = project.commit("Use a class", {"shop/cache.py": "class Cache:\n    pass\n"})
    assert [(each["kind"], each["commit"]) for each in reasons(project)][1] == ("churn", rewrite)


def test_governed_code_replaced_then_deleted(project):
    project.commit("Add a cache", {"shop/cache.py": CACHE})
    project.council("record", "Cache in memory", "--path", "shop/cache.py")
    project.commit("Small edit", {"shop/cache.py": CACHE + "# Note.\n"})
    assert kinds(project) == []
    project.commit(
        "Use Redis", {"shop/cache.py": CACHE.replace("fetch", "load").replace("CACHE", "redis")}
    )
    assert kinds(project) == ["churn"]
    project.council("accept", "last", "Still in memory, in spirit.")
    assert kinds(project) == []
    project.commit("Drop the cache", {"shop/cache.py": None})
    assert kinds(project) == ["deleted"]


def test_dates_fall_due(project):
    project.council("record", "Use SQLite", "--review-by", "2999-01-01")
    assert kinds(project) == []
    file = project.entries()[0] / "meta.json"
    file.write_text(
        json.dumps(
            json.loads(file.read_text())
            | {"time": "2020-01-01T00:00:00Z", "review_by": "2021-01-01"}
        )
    )
    assert kinds(project) == ["review-date", "no-outcome"]
    project.council("outcome", "last", "good")
    assert kinds(project) == ["review-date"]


def test_a_shallow_clone_says_that_history_is_unknown(project, decided, tmp_path):
    merge(project, "squash")
    project.commit("Later")
    assert "unknown" in project.clone(tmp_path / "shallow", "--depth=1").council("due").err


class TestCheck:
    def test_it_names_decisions_and_gates_on_a_wire_that_this_change_trips(self, project, decided):
        merge(project, "squash")
        project.git("mv", "shop/cache.py", "shop/memo.py")
        project.commit("Rename")
        project.git("switch", "-qc", "scale")
        project.commit("Expire", {"shop/memo.py": CACHE + "EXPIRY = 60\n"})
        found = project.council("check", "--gate", "--json").json["findings"]
        assert [(f["kind"], f["path"], f["decision"]) for f in found] == [
            ("decision", "shop/memo.py", decided)
        ]

        project.commit("Scale out", {"deploy/web.ini": "workers = 4\n"})
        assert "deploy/web.ini:1" in project.council("check", "--gate", code=1).out
        project.council("check")
        assert [fact["kind"] for fact in project.decide("--no-commit")["facts"]][:1] == ["tripwire"]
        project.commit("More", {"deploy/web.ini": "workers = 8\n"})
        project.council("check", "--gate", "--base", "HEAD^")

    def test_as_a_pre_commit_hook_under_commit_all(self, project):
        project.council("record", "No ORM", "--tripwire", "text_appears:*.py:sqlalchemy")
        hook = project.root / ".git/hooks/pre-commit"
        hook.write_text(f"#!/bin/sh\nexec {' '.join(COUNCIL)} check --staged --gate\n")
        hook.chmod(0o755)
        head = project.git("rev-parse", "HEAD")
        project.write({"shop/orders.py": "import sqlalchemy\n"})
        project.git("commit", "-am", "Use an ORM", check=False)
        assert project.git("rev-parse", "HEAD") == head
        project.write({"shop/orders.py": "import sqlite3\n"})
        project.git("commit", "-am", "Trim")

    def test_no_change_is_not_an_error(self, project):
        assert "no change" in project.council("check", "--gate").out
