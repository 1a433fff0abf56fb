"""Repositories as people really have them."""

import json
import os
import shlex
import sys

import pytest

from council.model.errors import CouncilError
from tests.evidence.support import everything, module, of_kind, pack_of, propose, unread
from tests.support.project import COUNCIL, Project


def test_a_shallow_clone_without_the_merge_base_names_the_cure(branch, tmp_path):
    clone = branch.clone(tmp_path / "clone", "--depth=1", "--no-single-branch")
    boundary = clone.read(".git/shallow")
    branch.git("switch", "-q", "main")
    with pytest.raises(CouncilError, match=r"shallow.*git fetch --unshallow"):
        pack_of(clone, base="origin/main")
    assert clone.read(".git/shallow") == boundary


@pytest.mark.parametrize(
    "command",
    ["switch --detach", "update-index --index-version 4", "update-index --split-index"],
)
def test_states_of_the_checkout(branch, command):
    expected = pack_of(branch).items
    branch.git(*command.split())
    assert pack_of(branch).items == expected


def test_a_sparse_checkout_still_sees_every_file(branch):
    expected = pack_of(branch).items
    branch.git("sparse-checkout", "set", "--cone", "--sparse-index", "docs")
    assert not (branch.root / "shop").exists()
    assert pack_of(branch).items == expected


def test_a_linked_worktree_and_a_subfolder(branch, tmp_path):
    branch.git("worktree", "add", "-q", "--detach", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked", init=False)
    shown = linked.council("context", "--json", "--file", "orders.py", cwd="shop").json
    assert [(x["kind"], x["path"]) for x in shown["evidence"][:2]] == [
        ("diff", "shop/auth.py"),
        ("file", "shop/orders.py"),
    ]
    assert list((branch.root / ".git/council").glob("history-*"))


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_no_commits_yet_and_then_one(tmp_path, hashes):
    project = Project(tmp_path, init=False)
    project.git("init", "-q", "-b", "main", f"--object-format={hashes}", "new")
    project = Project(tmp_path / "new", init=False)
    assert pack_of(project, "Which language?", base=None).items == []
    project.write({"a.py": "answer = 41\n"})
    project.git("add", "a.py")
    assert pack_of(project, base=None).items[0].text == "   1 + answer = 41"
    first = project.commit("Count the answer from zero")
    project.write({"a.py": "answer = 42\n"})
    assert of_kind(pack_of(project), "origin")[0].commit == first


def test_user_settings_do_not_change_the_evidence(project, home, monkeypatch):
    project.commit("Añade impuestos", {"é.py": module("tax"), "b.py": module("b")})
    project.commit("Try it", {"é.py": module("tax", f3="return order.rounded_total")})
    project.git("revert", "--no-edit", "HEAD")
    files = {"é.py": module("tax", f3="return order.rounded_total"), "c.py": module("b")}
    propose(project, files | {"b.py": None})
    expected = pack_of(project)
    (home / "order").write_text("c.py\n*\n")
    (home / "attributes").write_text("* -diff\n")
    settings = f"""diff.external=false diff.noprefix=true diff.mnemonicPrefix=true color.ui=always
        color.diff=always core.quotePath=true log.showSignature=true diff.renames=false
        diff.context=0 diff.interHunkContext=50 diff.algorithm=patience diff.orderFile={home}/order
        log.showRoot=false format.pretty=oneline i18n.logOutputEncoding=latin1 core.abbrev=4
        diff.suppressBlankEmpty=true log.decorate=full log.date=relative log.follow=true
        core.attributesFile={home}/attributes core.bigFileThreshold=10 diff.renameLimit=1"""
    for setting in settings.split():
        project.git("config", "--global", *setting.split("="))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u0")
    monkeypatch.setenv("GIT_ICASE_PATHSPECS", "1")
    for file in (project.root / ".git/council").iterdir():
        file.unlink()
    assert pack_of(project) == expected


def test_under_a_hook_the_hooks_index_is_read(project, tmp_path):
    hook, shown = project.root / ".git/hooks/pre-commit", tmp_path / "shown.json"
    hook.write_text(f"#!/bin/sh\n{shlex.join(COUNCIL)} context --staged --json > {shown}\n")
    hook.chmod(0o755)
    project.write({"shop/auth.py": "never_staged = True\n"})
    project.git("commit", "-qam", "Commit all")
    assert "never_staged" in json.loads(shown.read_text())["evidence"][0]["text"]
    assert project.git("status", "--porcelain") == ""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of these names")
def test_awkward_paths(project):
    names = ["a b.py", "$(touch x).py", "-rf.py", "é.py", 'q"\t\n.py', ":(glob)*.py", "[id].py"]
    names.append(os.fsdecode(b"caf\xe9.py"))
    why = "Give values in thousandths"
    first = project.commit(why, {name: f"value = {n}000\n" for n, name in enumerate(names)})
    propose(
        project,
        {name: f"value = {n}\n" for n, name in enumerate(names)} | {".gitattributes": "*.py -diff"},
    )
    pack = pack_of(project)
    shown = {item.path: item.text for item in of_kind(pack, "diff")}
    for n, name in enumerate([*names[:-1], "caf\\xe9.py"]):
        assert shown[name].endswith(f"+ value = {n}")
    assert of_kind(pack, "origin")[0].commit == first
    assert pack_of(project, files=["caf\\xe9.py", "-rf.py"]).items


def test_changes_without_lines_get_a_line_and_links_are_not_followed(project, tmp_path):
    (tmp_path / "outside").write_text("private words")
    project.commit("Add", {"old.py": module("old"), "run.sh": "true\n", "kind.txt": "text\n"})
    project.git("switch", "-qc", "proposal")
    (project.root / "kind.txt").unlink()
    for name in ("link", "kind.txt"):
        (project.root / name).symlink_to(tmp_path / "outside")
    (project.root / "run.sh").chmod(0o755)
    files = {"logo.png": b"\x89PNG\0", "old.py": None, "new.py": module("old"), "z.py": "z = 1\n"}
    project.commit("Change", files)
    (project.root / "lib").mkdir()
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'a' * 40},lib")
    pack = pack_of(project)
    assert {item.title for item in of_kind(pack, "diff")} == {
        "kind.txt (symbolic link, mode 100644 to 120000, +1 -1)",
        "lib (submodule, from none to aaaaaaaaaa)",
        "link (new file, symbolic link, +1 -0)",
        "logo.png (new file, binary)",
        "new.py (renamed from old.py)",
        "run.sh (mode 100644 to 100755)",
        "z.py (new file, +1 -0)",
    }
    assert "private words" not in everything(pack) + everything(pack_of(project, "private?"))
    assert not unread(pack)
    with pytest.raises(CouncilError, match="links out"):
        pack_of(project, files=["link"])


def test_a_bom_and_crlf_read_like_a_clean_file(project):
    text = "name = 'café'\nsize = 2\n"
    propose(project, {"clean.py": text, "saved.py": "\ufeff" + text.replace("\n", "\r\n")})
    clean, saved = of_kind(pack_of(project), "diff")
    assert clean.text == saved.text
