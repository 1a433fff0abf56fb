"""The top README tells today's truth, keeps what people write in it, and merges."""

import re
import shutil
from pathlib import Path

import pytest

from council.app.log import rulings
from council.app.log.read import read_log
from council.app.log.recording import commit_entry, save_entry, start_entry
from council.app.pull_request.bundle import RecordBundle, committed_files
from council.app.workspace import Workspace
from council.model.entry import Entry, Meta
from council.model.seat import SeatInfo
from council.model.synthesis import Synthesis

RELEASED = Path(__file__).with_name("format_1") / "2027-01-02-tighten-the-admin-check-jvx2wy"
FOLDER = f".council/decisions/{RELEASED.name}"
README = f"{FOLDER}/README.md"


@pytest.fixture
def workspace(project):
    """Holds a decision with one entry, written before READMEs were updated."""
    shutil.copytree(RELEASED, project.root / FOLDER, ignore=shutil.ignore_patterns("2027-*"))
    project.commit("Add the record")
    return Workspace.open(project.root)


def add(workspace, what, commit=True):
    if what in ("good", "bad"):
        return rulings.outcome(workspace, RELEASED.name, what, "See #519.", commit).entry
    decision = read_log(workspace).find(RELEASED.name)
    path, identity = start_entry(workspace, "revisit", decision.title, decision, what)
    said = Synthesis(title="Again", verdict=what, recommendation=f"Just {what}.", confidence="low")
    entry = Entry(path, Meta(**identity, panel=[SeatInfo(name="ash", provider="local")]), said)
    save_entry(workspace, entry)
    return commit_entry(workspace, entry, commit).entry


def history(readme):
    section = readme.partition("## History")[2].partition("## As first recorded")[0]
    return re.findall(r"^- .*?\*\*\[(.*?)\]\((.*?)\)", section, re.MULTILINE)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_it_opens_with_the_current_verdict_and_keeps_edits(project, workspace, newline):
    edited = project.read(README).replace("\n", "\n\nOur own note, café.\n", 1) + "\nA last word.\n"
    project.commit("Annotate", {README: edited.replace("\n", newline)})
    for what in ("keep", "undo", "bad"):
        add(workspace, what)
    readme = project.read(README)
    assert readme.splitlines()[2].startswith("**Verdict: undo**")
    assert "**Verdict: keep**" not in readme
    events = history(readme)
    assert [label for label, _ in events[:3]] == ["Outcome: bad", "Revisit: undo", "Revisit: keep"]
    assert all((project.root / FOLDER / link).is_file() for _, link in events[:3])
    remaining = iter(readme.splitlines())
    assert all(line in remaining for line in edited.splitlines())
    assert readme.index("Our own note") < readme.index("<details><summary>The first verdict")
    assert readme.count("<details") == readme.count("</details>")
    assert (project.root / README).read_bytes().count(newline.encode()) == readme.count("\n")
    assert project.git("status", "--porcelain") == ""
    changed = project.git("diff", "--name-only", "--diff-filter=MD", "HEAD~3").splitlines()
    assert changed == [f"{FOLDER}/.gitattributes", README]


@pytest.mark.parametrize(
    ("shared", "ours", "theirs"),
    [([], ["good"], ["undo", "bad"]), ([], ["keep"], ["undo"]), (["keep"], ["undo"], ["bad"])],
)
def test_two_branches_merge_squash_and_rebase(project, workspace, shared, ours, theirs):
    for what in shared:
        add(workspace, what)
    project.git("branch", "side")
    for branch, additions in (("main", ours), ("side", theirs)):
        project.git("switch", "-q", branch)
        for what in additions:
            add(workspace, what)
    for start, *command in (
        ("main", "merge", "--no-edit", "side"),
        ("main", "merge", "--squash", "side"),
        ("side", "rebase", "main"),
    ):
        project.git("switch", "-qf", "-C", "trial", start)
        project.git(*command)
        readme = project.read(README)
        assert len(history(readme)) == 1 + len(shared + ours + theirs)
        for once in ("## History", "## As first recorded", "<summary>The first verdict"):
            assert readme.count(once) == 1
        assert readme.count("<details") == readme.count("</details>")
    add(workspace, "amend")
    opening = project.read(README).partition("## History")[0]
    assert re.findall(r"Verdict: (\w+)", opening) == ["amend"]


def test_a_carried_record_updates_the_readme_of_the_commit_it_joins(project, workspace):
    carried = RecordBundle(committed_files(workspace.repo, "HEAD", FOLDER))
    tip = project.commit("Annotate", {README: project.read(README) + "\nOur own note.\n"})
    assert carried.lacking_in(workspace.repo, tip, FOLDER) == {}
    add(workspace, "undo", commit=False)
    carried = carried.with_new_files(workspace)
    assert b"**Verdict: undo**" in carried.files[README]
    files = carried.lacking_in(workspace.repo, tip, FOLDER)
    assert files[README] == carried.files[README] + b"\nOur own note.\n"
    assert f"{FOLDER}/meta.json" not in files
