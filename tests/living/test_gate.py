"""`check` passes, and `due` is silent, only when everything was checked."""

import json
import shutil

import pytest

from council.api import Council
from council.app.check import check
from council.app.log.read import read_log
from council.app.log.rulings import record, rule
from council.app.requests import SubjectRequest
from council.app.workspace import Workspace
from council.model.errors import CouncilError
from tests.living.conftest import CACHE, merge, panel

SCALED = {"deploy/web.ini": "[web]\nworkers = 4\n"}


def decide(project, wire="text_appears:deploy/*:workers", cwd=".", **more):
    workspace = Workspace.open(project.root / cwd)
    return record(workspace, "One process", tripwires=[wire], **more).entry


def checked(project, **request):
    return check(Workspace.open(project.root), SubjectRequest(**request))


def tripped(project, **request):
    found = checked(project, **request)
    assert found.passed == (not found.failures)
    return [fact.path for fact in found.facts if fact.kind == "tripwire"]


def lose(project, revision):
    name = project.git("rev-parse", revision)
    file = project.root / ".git/objects" / name[:2] / name[2:]
    content = file.read_bytes()
    file.unlink()
    shutil.rmtree(project.root / ".git/council", ignore_errors=True)
    return lambda: file.write_bytes(content)


def deleted(project, path):
    project.git("rm", "-rq", path)


def edited(project, path):
    file = f"{path}/synthesis.json"
    project.write({file: project.read(file).replace("workers", "nothing")})


def moved(project, path):
    project.git("mv", path, "elsewhere")


def other_folder(project, path):
    project.write({".council/config.toml": 'records = "deploy"\n'})


@pytest.mark.parametrize("hide", [deleted, edited, moved, other_folder])
def test_a_change_cannot_hide_the_decision_that_it_trips(project, hide):
    path = decide(project).path
    project.git("switch", "-qc", "scale")
    hide(project, path)
    project.write(SCALED)
    project.git("add", "-A")
    assert tripped(project, staged=True) == ["deploy/web.ini"]
    project.commit("Scale out")
    assert tripped(project) == tripped(project, base="main") == ["deploy/web.ini"]


def test_a_change_cannot_choose_which_copy_of_an_entry_counts(project):
    path = decide(project).path
    shutil.copytree(project.root / path, project.root / f"{path}2")
    edited(project, f"{path}2")
    project.commit("Copy the entry")
    project.git("switch", "-qc", "scale")
    edited(project, path)
    project.commit("Scale out", SCALED)
    assert tripped(project) == ["deploy/web.ini"]


@pytest.mark.parametrize("base", ["scale", "copy"])
def test_a_change_cannot_choose_its_own_base(project, base):
    decide(project)
    project.git("switch", "-qc", "scale")
    project.commit("Scale out", SCALED | {".council/config.toml": f'base = "{base}"\n'})
    project.git("branch", "copy")
    assert tripped(project) == ["deploy/web.ini"]


def test_a_change_cannot_choose_the_base_of_a_gated_verdict(project, seat):
    server = seat()
    project.git("switch", "-qc", "scale")
    project.commit("Scale out", SCALED | {".council/config.toml": 'base = "scale"\n'})
    project.write({"README.md": "Harmless.\n"})
    project.decide("--gate")
    assert "workers = 4" in server.received[0].prompt


def test_the_default_branch_may_name_another_base(project):
    project.commit("Configure", {".council/config.toml": 'base = "next"\n'})
    project.git("switch", "-qc", "next")
    project.commit("Scale out", SCALED)
    project.git("switch", "-qc", "topic")
    assert checked(project).files == 0


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_a_text_wire_on_a_utf16_file_is_unchecked(project, encoding):
    decide(project)
    project.git("switch", "-qc", "scale")
    project.write(SCALED)
    (project.root / "deploy/web.ini").write_text("workers = 4\n", encoding=encoding)
    project.git("add", "-A")
    found = checked(project)
    assert not found.passed
    assert "deploy/web.ini holds UTF-16" in found.unchecked[0]
    project.commit("Scale out")
    assert "deploy/web.ini holds UTF-16" in project.council("due").err
    project.write({"deploy/other.ini": "port = 80\n"})
    project.git("add", "-A")
    assert checked(project, base="HEAD").passed


def test_moving_the_records_trips_no_wire_that_they_quote(project):
    decide(project, "text_appears:*:workers")
    project.git("switch", "-qc", "tidy")
    project.git("mv", ".council/decisions", "decisions")
    project.commit("Move the records", {".council/config.toml": 'records = "decisions"\n'})
    assert checked(project).passed


def test_a_new_entry_that_retires_or_supersedes_opens_the_gate(project):
    old = decide(project).meta.id
    project.git("switch", "-qc", "retire")
    project.write(SCALED)
    project.git("add", "-A")
    rule(Workspace.open(project.root), "retire", old, "We scale out.", commit=False)
    assert tripped(project, staged=True)  # the entry is no part of this commit
    project.commit("Scale out")
    assert checked(project).passed
    project.git("switch", "-qc", "supersede", "main")
    project.commit("Scale out", SCALED)
    record(Workspace.open(project.root), "Many processes", supersedes=[old])
    assert checked(project).passed


def test_a_decision_made_after_the_fork_is_held_against_the_merge(project):
    lines = "".join(f"key{n} = {n}\n" for n in range(9))
    project.commit("Deploy", {"deploy/old.ini": f"workers = 2\n{lines}"})
    project.git("branch", "scale")
    project.commit("One process", {"deploy/old.ini": lines})
    decide(project)
    project.git("switch", "-q", "scale")
    project.commit("Harmless", {"deploy/old.ini": f"workers = 2\n{lines}port = 80\n"})
    assert checked(project).passed
    project.write(SCALED)
    project.git("add", "-A")
    assert tripped(project) == tripped(project, staged=True) == ["deploy/web.ini"]


@pytest.mark.parametrize(
    "options", [[], ["--filter=blob:none"], ["--filter=tree:0"], ["--depth=1"]]
)
def test_a_sparse_clone_has_its_decisions_read_from_git(project, tmp_path, options):
    project.commit("Configure", {".council/config.toml": 'records = "docs/log"\n'})
    decide(project)
    project.git("config", "uploadpack.allowFilter", "true")
    clone = project.clone(tmp_path / "clone", "--sparse", *options)
    clone.git("sparse-checkout", "set", "deploy")
    clone.git("switch", "-qc", "scale")
    clone.commit("Scale out", SCALED)
    assert tripped(clone) == ["deploy/web.ini"]
    assert len(Council(clone.root).due().due) == 1


@pytest.mark.parametrize("content", ["{", json.dumps({"format": 99})])
def test_an_entry_that_cannot_be_read_fails_the_gate_until_it_is_repaired(project, content):
    first = decide(project)
    later = rule(Workspace.open(project.root), "accept", first.meta.id).entry.path
    whole = project.read(f"{later}/meta.json")
    project.commit("Damage", {f"{later}/meta.json": content})
    project.git("switch", "-qc", "other")
    deleted(project, later)
    project.commit("Harmless", {"notes.txt": "x\n"})
    result = project.council("check", "--gate", code=1)
    assert later in result.err
    assert "Nothing to report" not in result.out
    project.commit("Repair", {f"{later}/meta.json": whole})
    assert checked(project).passed


def test_churn_that_a_clone_cannot_count_fails_the_gate(project, tmp_path):
    decide(project, "churn:shop:50")
    for number in range(2):
        project.commit("Grow", {f"shop/m{number}.py": "value = 1\n"})
    for depth, passed in ((1, False), (4, True)):
        clone = project.clone(tmp_path / f"clone{depth}", f"--depth={depth}")
        clone.write({"shop/m0.py": "value = 2\n"})
        assert checked(clone).passed == passed


def test_a_treeless_clone_does_not_say_that_nothing_is_due(project, tmp_path):
    decide(project)
    project.git("config", "uploadpack.allowFilter", "true")
    result = project.clone(tmp_path / "clone", "--filter=tree:0").council("due")
    assert "partial clone" in result.err
    assert "Nothing is due" not in result.out


def test_due_follows_an_uncommitted_deletion_and_its_undoing(project):
    project.commit("Add", {"lib/a.py": "a = 1\n", "lib/b.py": "b = 1\n", "lib/c.py": "c = 1\n"})
    decide(project, paths=["lib"])
    project.commit("Drop one", {"lib/a.py": None})
    council = Council(project.root)
    project.write({"lib/b.py": None, "lib/c.py": None})
    assert len(council.due().due) == 1
    project.git("checkout", "lib")
    assert council.due().due == Council(project.root).due().due == []


@pytest.mark.parametrize("lost", ["{}:old.py", "{}^{{tree}}", "{}"])
def test_an_object_lost_from_history_is_done_without(project, seat, lost):
    text = "".join(f"value_{n} = {n}\n" for n in range(20))
    old = project.commit("Add", {"old.py": text})
    project.commit("Revert the name", {"old.py": None, "new.py": text + "more = 1\n"})
    project.commit("Add a library", {"lib.py": text})
    decide(project, paths=["lib.py"])
    project.commit("Drop the library", {"lib.py": None})
    project.git("switch", "-qc", "work")
    project.commit("Edit", {"new.py": text})
    restore = lose(project, lost.format(old))
    said = "git cannot read part of this clone's history"
    due = project.council("due")
    assert "lib.py was deleted" in due.out
    assert said in due.err.lower()
    assert said in project.council("check", "--gate").err.lower()
    assert said in project.council("why", "new.py:1").err.lower()
    seat(**panel())
    decided = project.council("decide")
    assert said in " ".join((decided.out + decided.err).split())
    restore()
    assert checked(project).history_known


def test_a_watched_file_that_git_cannot_read_is_an_error(project):
    project.commit("Deploy", {"deploy/a.ini": "port = 80\n"})
    decide(project)
    lose(project, "HEAD:deploy/a.ini")
    with pytest.raises(CouncilError, match="missing"):
        Council(project.root).due()


@pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
@pytest.mark.parametrize("kept", [False, True])
def test_a_rejected_edit_is_merged_only_if_it_was_kept(project, seat, tmp_path, how, kept):
    project.git("switch", "-qc", "cache")
    project.commit("Cache", {"shop/cache.py": CACHE})
    project.write({"shop/orders.py": project.read("shop/orders.py") + "\n\nDEBUG = True\n"})
    seat(**panel("reject"))
    project.decide()
    project.git(*(["commit", "-qam", "Debug"] if kept else ["checkout", "shop"]))
    merge(project, how)
    status = "accepted" if kept else "proposed"
    assert [each.status for each in read_log(Workspace.open(project.root)).decisions] == [status]
    if not kept:
        project.commit("Later", {"shop/orders.py": "rewritten = True\n"})
        clone = Workspace.open(project.clone(tmp_path / "clone").root)
        assert [each.status for each in read_log(clone).decisions] == [status]


@pytest.mark.parametrize(
    ("cwd", "glob", "file"),
    [
        (".", "*.{py,js}", "web/a.js"),
        (".", "*.{py, js}", "web/a.js"),
        (".", "*.py,*.js", "web/a.js"),
        (".", "src/*.[ch]", "src/a.h"),
        (".", "shop\\*.py", "shop/orders.py"),
        (".", "`shop/*.py`", "shop/orders.py"),
        (".", "orders.py", "shop/orders.py"),
        (".", "Shop/Orders.py", "shop/orders.py"),
        (".", "*/migrations/", "shop/migrations/1.sql"),
        (".", "ROOT/shop/*.py", "shop/orders.py"),
        ("shop", "orders.py", "shop/orders.py"),
        ("shop", "./new.py", "shop/new.py"),
        ("shop", "../deploy/*", "deploy/web.ini"),
        ("shop", "/deploy/*", "deploy/web.ini"),
        ("shop", "shop/new.py", "shop/new.py"),
    ],
)
def test_a_typed_glob_is_repaired_to_what_was_meant(project, cwd, glob, file):
    decide(project, f"text_appears:{glob.replace('ROOT', str(project.root))}:workers", cwd)
    project.write({file: "workers\n"})
    project.git("add", "-A")
    assert tripped(project) == [file]


@pytest.mark.parametrize(
    ("cwd", "wire", "cause"),
    [
        (".", r"text_appears:.*\.py$:x", "not a glob"),
        (".", "text_appears:!tests/*:x", "not a glob"),
        (".", "text_appears:*.(py|js):x", "not a glob"),
        (".", "text_appears:*.{py:x", "brace"),
        (".", "path_appears:../other", "outside"),
        (".", "path_appears:.council/decisions/x", "never searched"),
        (".", "churn:nowhere:10", "no tracked file"),
        ("shop", "path_appears:new.py", "unclear"),
    ],
)
def test_a_wire_that_could_never_trip_is_refused(project, cwd, wire, cause):
    with pytest.raises(CouncilError, match=cause):
        decide(project, wire, cwd)


def test_a_chairs_wire_is_repaired_or_dropped_with_a_notice(branch, seat):
    globs = ("orders.py", "^shop/.*$")
    wires = [{"kind": "text_appears", "glob": glob, "value": "workers"} for glob in globs]
    seat(**panel(assumptions=[{"text": "One process.", "tripwires": wires}]))
    assert "A proposed tripwire was dropped" in branch.council("decide").out
    (decision,) = read_log(Workspace.open(branch.root)).decisions
    assert [wire.glob for _, wire in decision.wires] == ["**/orders.py"]
