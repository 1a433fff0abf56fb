"""A verdict is reused for the same change in the same place, while nothing overrules it."""

import json

import pytest

from council.repo.diff import read_changes
from council.repo.patch import Patch
from council.repo.repository import Repository
from tests.living.conftest import panel
from tests.support.scripts import Script, finding

METHOD = "    def {}(self, user):\n        audit(user)\n{}        return run(user)\n\n"
GUARD = "        require_admin(user)\n"
STAGE = "{}:\n  database:\n    host: db\n    port: 5432\n{}    pool: 5\n"
SECTION = "[{}]\nhost = 'db'\nport = 5432\n{}pool = 5\n\n"
BRANCH = "    if {}:\n        begin()\n{}        finish()\n"
TWINS = {
    "methods": ("api.py", "class Api:\n", METHOD, ("health", "delete_all_users"), GUARD),
    "yaml keys": ("deploy.yaml", "", STAGE, ("staging", "production"), "    tls: true\n"),
    "toml tables": ("app.toml", "", SECTION, ("staging", "production"), "tls = true\n"),
    "identical blocks": ("run.py", "def run():\n", BRANCH, ("ready()", "ready()"), GUARD),
}


def patch_of(project):
    repo, base = Repository(project.root), project.git("merge-base", "main", "HEAD")
    return Patch(repo, base, read_changes(repo, base, "HEAD", ".council/decisions"))


@pytest.mark.parametrize("twins", TWINS.values(), ids=TWINS)
def test_a_patch_is_the_same_after_a_rebase_and_differs_in_another_place(project, twins):
    path, top, block, names, line = twins

    def source(first, second, before=""):
        return top + before + block.format(names[0], first) + block.format(names[1], second)

    project.commit("Add both", {path: source(line, line)})
    project.git("switch", "-qc", "first")
    project.commit("Drop it from the first", {path: source("", line)})
    reviewed = patch_of(project)

    def is_same():
        return patch_of(project).is_rebase_of(reviewed.fingerprint, reviewed.base)

    project.git("switch", "-qc", "second", "main")
    project.commit("Drop it from the second", {path: source(line, "")})
    assert not is_same()

    project.git("switch", "-q", "main")
    project.commit("Add a third above", {path: source(line, line, block.format("other", line))})
    for branch, same in (("first", True), ("second", False)):
        project.git("rebase", "-q", "main", branch)
        assert is_same() is same


def test_the_gate_hears_the_same_removal_in_another_method(project, seat):
    def source(first, second):
        methods = METHOD.format("health", first) + METHOD.format("delete_all_users", second)
        return {"api.py": f"class Api:\n{methods}"}

    project.commit("Add the API", source(GUARD, GUARD))
    project.git("switch", "-qc", "open")
    project.commit("Open the health check", source("", GUARD))
    seat()
    project.decide("--gate")
    project.commit("Open the other", source(GUARD, ""))
    seat(**panel("reject"))
    assert project.decide("--gate", code=1)["verdict"] == "reject"


@pytest.mark.parametrize("asked", [(), ("Should we keep SQLite?", "--no-diff")])
def test_a_reused_verdict_collects_no_evidence(branch, seat, asked):
    seat()
    branch.decide(*asked)
    for index in branch.root.glob(".git/council/*.sqlite"):
        index.unlink()
    assert branch.decide(*asked)["reused"]
    indexes = [file.name.partition("-")[0] for file in branch.root.glob(".git/council/*.sqlite")]
    assert indexes == ["log"]


def test_a_question_is_heard_again_when_its_evidence_changes(project, seat):
    def is_reused():
        return project.decide("Should we keep SQLite?", "--no-diff")["reused"]

    seat(**panel("yes"))
    assert not is_reused()
    project.commit("Add a picture", {"logo.png": b"\0"})
    assert is_reused()
    project.council("record", "SQLite holds the orders", "--path", "shop")
    assert not is_reused()
    project.write({"README.md": "# Shop\n\nA large web shop that has outgrown SQLite.\n"})
    assert not is_reused()


def edit_meta(project, path, **fields):
    meta = json.loads(project.read(f"{path}/meta.json"))
    project.commit("Edit the entry", {f"{path}/meta.json": json.dumps(meta | fields)})


@pytest.mark.parametrize("again", ["--fresh", "--deep"])
def test_a_later_rejection_beats_a_pass_whatever_its_clock_or_mode(branch, seat, again):
    seat()
    branch.decide("--gate")
    server = seat(**panel("reject"))
    edit_meta(branch, branch.decide(again)["path"], time="2001-01-01T00:00:00Z")
    server.received.clear()
    assert branch.decide("--gate", code=1)["verdict"] == "reject"
    assert server.calls() == []

    seat()
    branch.decide("--gate", "--fresh")
    assert branch.decide("--gate")["reused"]


def test_an_entry_that_cannot_be_read_closes_the_gate(branch, seat):
    seat()
    branch.decide("--gate")
    seat(**panel("reject"))
    edit_meta(branch, branch.decide("--fresh")["path"], format=2)
    assert "format 2" in branch.council("decide", "--gate", code=1).err


def test_a_persons_rejection_closes_the_gate_until_the_change_or_the_ruling_differs(branch, seat):
    seat()
    branch.decide("--gate")
    branch.council("reject", "last", "Too risky.")
    for options in ([], ["--fresh"]):
        assert "Tester rejected" in branch.council("decide", "--gate", *options, code=1).err
    fix = branch.commit("Another way", {"shop/auth.py": "def may_refund(user):\n    return 0\n"})
    branch.decide("--gate")
    branch.git("revert", "--no-edit", fix)
    branch.decide("--gate", code=1)
    branch.council("accept", "last")
    assert branch.decide("--gate")["reused"]


DELETIONS = {
    "uncommitted": lambda project, entry: project.git("rm", "-rq", entry),
    "reverted": lambda project, entry: project.git("revert", "--no-edit", "HEAD"),
    "reset": lambda project, entry: project.git("reset", "-q", "--hard", "HEAD^"),
    "whole record": lambda project, entry: (
        project.git("rm", "-rq", ".council"),
        project.commit("Start again"),
    ),
}


@pytest.mark.parametrize("how", DELETIONS)
def test_deleting_a_persons_rejection_does_not_lift_it(branch, seat, how):
    seat()
    branch.decide("--gate")
    DELETIONS[how](branch, branch.council("reject", "last", "Too risky.", "--json").json["path"])
    assert "Tester rejected" in branch.council("decide", "--gate", code=1).err
    assert branch.git("status", "--porcelain") == ""
    branch.council("accept", "last")
    assert branch.decide("--gate")["reused"]


def test_deleting_the_panels_rejection_brings_no_pass_back(branch, seat):
    seat()
    branch.decide("--gate")
    seat(**panel("reject"))
    DELETIONS["reverted"](branch, branch.decide("--fresh")["path"])
    seat()
    assert branch.decide("--gate", code=1)["verdict"] == "reject"


def test_a_rejection_that_was_reset_away_counts_but_is_never_written_again(branch, seat):
    seat()
    branch.decide("--gate")
    head = branch.git("rev-parse", "HEAD")
    DELETIONS["reset"](branch, branch.council("reject", "last", "Words to take back."))
    assert not branch.decide()["gate"]["passed"]
    assert (branch.git("rev-parse", "HEAD"), len(branch.entries())) == (head, 1)
    assert not branch.decide("--fresh")["gate"]["passed"]


def test_the_panels_rejection_that_was_reset_away_needs_a_new_verdict(branch, seat):
    seat()
    branch.decide("--gate")
    seat(**panel("reject"))
    DELETIONS["reset"](branch, branch.decide("--fresh"))
    seat()
    assert "says reject" in branch.council("decide", "--gate", code=1).err
    branch.decide("--gate", "--fresh")


@pytest.mark.parametrize(("stance", "how"), [("reject", "reset"), ("approve", "reverted")])
def test_a_deleted_blocker_holds_the_gate_until_it_is_ruled_on(branch, seat, stance, how):
    seat()
    branch.decide("--gate")
    seat(ash=Script(stance, [finding()]), birch=Script(stance), cedar=Script(stance))
    DELETIONS[how](branch, branch.decide("--fresh")["path"])
    server = seat()
    server.received.clear()
    branch.decide("--gate", code=1)
    (reason,) = branch.decide("--gate", "--fresh", code=1)["gate"]["reasons"]
    assert "inverted" not in reason + "".join(call.prompt for call in server.received)
    branch.git(*reason.split("`")[1].split()[1:])
    assert branch.decide("--gate", "--fresh")["earlier_findings"][0]["state"] == "withdrawn"


def test_a_reset_verdict_that_only_repeated_a_blocker_holds_nothing(branch, seat):
    seat(ash=Script("reject", [finding()]), birch=Script())
    branch.decide()
    DELETIONS["reset"](branch, branch.decide("--fresh"))
    seat()
    for _ in range(2):
        branch.decide("--gate", "--fresh")


def test_an_acceptance_that_was_reset_away_lifts_nothing(branch, seat):
    seat()
    branch.decide("--gate")
    branch.council("reject", "last", "Too risky.")
    DELETIONS["reset"](branch, branch.council("accept", "last"))
    assert "Tester rejected" in branch.council("decide", "--gate", code=1).err


def test_a_restored_rejection_is_left_uncommitted_if_asked(branch, seat):
    seat()
    branch.decide("--gate")
    DELETIONS["reverted"](branch, branch.council("reject", "last", "Too risky."))
    head = branch.git("rev-parse", "HEAD")
    assert "It is not committed" in branch.council("decide", "--gate", "--no-commit", code=1).err
    assert branch.git("rev-parse", "HEAD") == head


def test_a_record_that_is_reset_away_whole_stays_away(branch, seat):
    seat(**panel("reject"))
    DELETIONS["reset"](branch, branch.decide()["path"])
    seat()
    branch.decide("--gate")
    assert len(branch.entries()) == 1


def test_a_pass_from_another_clone_is_shown_but_opens_no_gate(branch, seat, tmp_path):
    seat()
    branch.decide("--gate")
    result = branch.clone(tmp_path / "clone").decide("--base", "origin/main")
    assert (result["reused"], result["verdict"], result["gate"]["passed"]) == (
        True,
        "approve",
        False,
    )


def test_a_nudge_in_another_mode_is_heard(branch, seat):
    server = seat()
    branch.decide()
    for mode, reused in (("--quick", False), ("--deep", False), ("--deep", True)):
        server.received.clear()
        result = branch.council("nudge", "last", "Admins are few.", mode, "--json").json
        assert (result["reused"], not server.calls()) == (reused, reused)


def test_a_revisit_of_unchanged_code_keeps_a_new_review_date_and_a_named_file(project, seat):
    server = seat(**panel("yes"))
    project.decide("Should we keep SQLite?")
    project.write({"notes.txt": "Traffic is low.\n"})
    project.council("revisit", "last", "--file", "notes.txt")
    server.received.clear()
    for _ in range(2):
        project.council("revisit", "last", "--file", "notes.txt", "--review-by", "2999-01-01")
    entries = project.council("show", "last", "--json").json["entries"]
    assert [entry["review_by"] for entry in entries] == [None, None, "2999-01-01"]
    assert server.calls() == []

    project.write({"notes.txt": "Traffic is high.\n"})
    project.council("revisit", "last", "--file", "notes.txt")
    assert server.calls()
