"""The snapshot of the work tree is the tree that `git commit -a` would make."""

import os
import random
import shutil

import pytest

from council.repo.checkout import read_checkout
from council.repo.repository import Repository
from council.repo.trees import overlay
from tests.support.project import Project

RECORDS = ".council/decisions"
NAMES = ("a.py", "lib/b c.py", 'lib/"d"\\.py', "lib/deep/é\n.txt", "web/[id].ts", "-e", "dos.txt")


def snapshot(project):
    return read_checkout(Repository(project.root), RECORDS)


def disturb(project, rng):
    file = project.root / rng.choice(NAMES)
    path, step = f":(literal){file.relative_to(project.root)}", rng.randrange(8)
    if step < 2 or not os.path.lexists(file):
        file.unlink(missing_ok=True)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"line %d\r\n" % rng.randrange(3))
    elif step == 2:
        file.unlink()
    elif step == 3:
        file.unlink()
        file.symlink_to("elsewhere")
    elif step == 4 and not file.is_symlink():
        file.chmod(0o755)
    elif step == 5:
        project.git("rm", "-qf", "--cached", "--ignore-unmatch", "--", path)
    else:
        project.git("add", *["--intent-to-add"] * (step == 6), "--", path)


@pytest.mark.parametrize("seed", range(12))
def test_any_mix_of_staged_and_unstaged_edits(tmp_path, seed):
    rng, project = random.Random(seed), Project(tmp_path / "mixed")
    if seed % 4:
        project.commit("Start", dict.fromkeys(NAMES[seed % 2 :], "line 0\r\n"))
    project.git("config", "core.autocrlf", rng.choice(["true", "false"]))
    project.git("config", "core.fileMode", rng.choice(["true", "false"]))
    for _ in range(14):
        disturb(project, rng)
    index = (project.root / ".git/index").read_bytes()
    found = snapshot(project)
    assert (project.root / ".git/index").read_bytes() == index
    assert project.git("for-each-ref", "refs/council") == ""
    project.git("add", "--update")
    assert found.tree == project.git("write-tree")


def test_a_file_and_a_folder_can_change_places(project):
    shutil.rmtree(project.root / "shop")
    (project.root / "README.md").unlink()
    project.write({"shop": "Now a file\n", "README.md/index.md": "Now a folder\n"})
    project.git("add", "--all")
    assert snapshot(project).tree == project.git("write-tree")


def test_deleting_everything_gives_the_empty_tree(project):
    project.git("rm", "-qr", ".")
    assert snapshot(project).tree == project.git("write-tree")


def test_a_conflict_is_taken_as_it_is_on_disk(branch):
    branch.git("switch", "-q", "main")
    branch.commit("Other", {"shop/auth.py": "def may_refund(user):\n    return False\n"})
    branch.git("merge", "refunds", check=False)
    found = snapshot(branch)
    assert "<<<<<<<" in branch.git("show", f"{found.tree}:shop/auth.py")


def test_a_filter_applies_though_a_sparse_checkout_lacks_its_attributes(project):
    project.git("config", "filter.cipher.clean", "git hash-object --stdin")
    project.commit("Lock", {".gitattributes": "*.vault filter=cipher\n", "shop/a.vault": "old\n"})
    project.git("config", "core.sparseCheckout", "true")
    project.write({".git/info/sparse-checkout": "/shop/\n"})
    project.git("read-tree", "-mu", "HEAD")
    assert not (project.root / ".gitattributes").exists()
    project.write({"shop/a.vault": "secret\n"})
    found = snapshot(project)
    assert "secret" not in project.git("show", f"{found.tree}:shop/a.vault")
    project.git("add", "--update")
    assert found.tree == project.git("write-tree")


def test_an_order_file_that_is_missing_does_not_matter(project):
    project.git("config", "diff.orderFile", "scripts/order")
    project.write({"README.md": "Edited\n"})
    project.git("add", "--update")
    assert snapshot(project).tree == project.git("write-tree")


def test_no_reference_hook_is_run(project):
    hook = ".git/hooks/reference-transaction"
    project.write({hook: "#!/bin/sh\necho > ran\nexit 1\n", "README.md": "Edited\n"})
    (project.root / hook).chmod(0o755)
    assert project.git("show", f"{snapshot(project).tree}:README.md") == "Edited"
    assert not (project.root / "ran").exists()


def test_it_names_the_commit_and_the_branch(branch):
    head = branch.git("rev-parse", "HEAD")
    assert snapshot(branch)[:2] == (head, "refunds")
    branch.git("switch", "-q", "--detach")
    assert snapshot(branch)[:2] == (head, None)


def test_a_records_path_cannot_put_a_file_outside_the_tree(project):
    file = ("100644", project.git("rev-parse", "HEAD:README.md"))
    paths = ("../up", ".GIT/config", "/root", "a//b", "", "a\0b", 'x"\nD shop')
    tree = overlay(
        Repository(project.root), project.git("rev-parse", "HEAD"), dict.fromkeys(paths, file)
    )
    changed = project.git("diff-tree", "-r", "-z", "--name-only", "HEAD", tree)
    assert changed == 'x"\nD shop\0'
