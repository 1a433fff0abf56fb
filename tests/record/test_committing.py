import shutil
import subprocess

import pytest

from tests.support.project import Project


@pytest.fixture(autouse=True)
def _panel(seat):
    seat()


def hook(project, name, script):
    project.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (project.root / ".git/hooks" / name).chmod(0o755)


def assert_left_uncommitted(project, reason):
    head, staged = project.git("rev-parse", "HEAD"), project.git("diff", "--cached", "--name-only")
    result = project.council("decide")
    (folder,) = project.entries()
    assert (folder / "README.md").exists()
    assert reason in result.err
    assert f"git add .council/decisions/{folder.name}" in result.err
    assert (project.git("rev-parse", "HEAD"), project.git("diff", "--cached", "--name-only")) == (
        head,
        staged,
    )


def test_the_record_is_committed_alone_and_with_hooks(branch):
    branch.write({"notes.txt": "staged\n", "README.md": "edited\n"})
    branch.git("add", "notes.txt")
    hook(branch, "commit-msg", 'echo "Hooked: yes" >> "$1"')
    before = branch.git("status", "--porcelain")
    path = branch.decide(cwd="shop")["path"]
    assert all(
        name.startswith(path)
        for name in branch.git("show", "--name-only", "--format=").splitlines()
    )
    assert "Hooked: yes" in branch.git("log", "-1", "--format=%B")
    assert branch.git("status", "--porcelain") == before
    assert branch.git("check-attr", "linguist-generated", f"{path}/opinions/ash.json").endswith(
        "true"
    )
    assert branch.git("check-attr", "linguist-generated", f"{path}/README.md").endswith(
        "unspecified"
    )


def test_the_commit_is_signed_if_the_users_are(branch, home):
    if not shutil.which("ssh-keygen"):
        pytest.skip("ssh-keygen is not installed")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / "key"], check=True)
    for key, value in {
        "gpg.format": "ssh",
        "user.signingkey": home / "key",
        "commit.gpgsign": "true",
    }.items():
        branch.git("config", key, str(value))
    branch.decide()
    assert "gpgsig" in branch.git("cat-file", "commit", "HEAD")


def test_a_refusing_hook_leaves_the_files_and_a_rerun_commits_them(branch, server):
    hook(branch, "pre-commit", "echo 'lint says no' >&2; exit 1")
    assert_left_uncommitted(branch, "lint says no")
    (branch.root / ".git/hooks/pre-commit").unlink()
    server.received.clear()
    assert branch.decide()["commit"] == branch.git("rev-parse", "HEAD")
    assert server.calls() == []


def test_a_detached_head(branch):
    branch.git("switch", "-q", "--detach")
    assert_left_uncommitted(branch, "HEAD is detached")


def test_an_ignored_folder(branch):
    branch.write({".git/info/exclude": "*.json\n"})
    assert_left_uncommitted(branch, "git ignores")


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_during_a_conflict(branch, operation):
    branch.git("switch", "-q", "main")
    branch.commit(
        "Rename the flag", {"shop/auth.py": "def may_refund(user):\n    return user.admin\n"}
    )
    branch.git("switch", "-q", "refunds")
    branch.git(operation, "main", check=False)
    assert_left_uncommitted(branch, f"a {operation} is in progress")


def test_no_commit(branch):
    result = branch.decide("--no-commit")
    assert (result["commit"], branch.git("status", "--porcelain")) == (None, "?? .council/")


def test_before_the_first_commit(tmp_path):
    project = Project(tmp_path / "new")
    project.write({"app.py": "print('hello')\n"})
    project.git("add", "app.py")
    project.decide()
    assert project.git("status", "--porcelain") == "A  app.py"


def test_in_a_linked_worktree_with_a_sparse_checkout(branch, tmp_path):
    branch.git("worktree", "add", "-q", "-b", "other", str(tmp_path / "other"))
    other = Project(tmp_path / "other", init=False)
    other.git("sparse-checkout", "set", "--cone", "shop")
    assert other.decide()["commit"] == other.git("rev-parse", "other")
    assert branch.entries() == []


def test_a_records_folder_that_links_outside_is_refused_before_any_call(branch, home, server):
    (branch.root / ".council").mkdir()
    (branch.root / ".council/decisions").symlink_to(home)
    assert "out of the repository" in branch.council("decide", code=2).err
    assert server.calls() == []


def test_on_a_machine_where_git_has_no_identity(branch, home):
    (home / ".gitconfig").unlink()
    assert branch.decide()["commit"] == branch.git("rev-parse", "HEAD")
