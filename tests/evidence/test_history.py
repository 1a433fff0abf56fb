import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council.history import History, messages
from council.history.graph import CommitGraph
from council.repo.repository import Repository
from tests.evidence.support import RECORDS, module, pack_of, propose


def history(project, tip="HEAD"):
    repo = Repository(project.root)
    return History(repo, repo.resolve(tip), RECORDS)


def subjects(project, *patterns, tip="HEAD", **how):
    with history(project, tip) as past:
        return [commit.subject for commit in past.touching(patterns, **how)]


def test_renames_are_followed_both_ways(project):
    project.commit("Add tax", {"tax.py": module("tax")})
    project.commit("Move tax", {"tax.py": None, "shop/tax.py": module("tax", f1="return 1")})
    project.commit("Rename tax", {"shop/tax.py": None, "shop/vat.py": module("tax", f1="return 1")})
    gone = project.commit("Drop auth", {"shop/auth.py": None})

    for name in ("tax.py", "shop/vat.py"):
        assert subjects(project, name) == ["Rename tax", "Move tax", "Add tax"]
    with history(project) as past:
        assert past.former_names("shop/vat.py") == ["shop/tax.py", "tax.py"]
        assert past.fate("tax.py").path == past.renames["tax.py"] == "shop/vat.py"
        assert (past.fate("shop/auth.py").path, past.fate("shop/auth.py").commit.sha) == (
            None,
            gone,
        )
        assert past.fate("never.py") == (None, None)


def test_a_new_file_under_an_old_name_is_another_file(project):
    project.commit("Add tax", {"tax.py": module("tax")})
    project.commit("Rename", {"tax.py": None, "vat.py": module("tax")})
    project.commit("Reuse the name", {"tax.py": "other = 1\n"})
    assert subjects(project, "vat.py") == ["Rename", "Add tax"]


def test_folders_globs_times_and_ranges(project):
    old = project.commit("Old", {"shop/a.py": "1"}, date="2030-01-01T00:00:00Z")
    project.git("switch", "-qc", "side", "HEAD~1")
    project.commit("Side", {"shop/b.py": "1"}, date="2029-01-01T00:00:00Z")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-edit", "side")
    project.commit("New", {"shop/a.py": "2", "shopping.py": "1"}, date="2032-01-01T00:00:00Z")
    project.commit("Elsewhere", {"shopping.py": "2"})

    assert subjects(project, "shop", after=old) == ["New", "Side"]
    assert subjects(project, "shop/*.py", since=datetime(2031, 1, 1, tzinfo=UTC)) == ["New"]
    assert subjects(project, "shop/a.py", after="f" * 40) == ["New", "Old"]


def test_answers_are_right_after_a_rebase_a_switch_and_an_old_checkout(project):
    start = project.git("rev-parse", "HEAD")
    propose(project, {"shop/auth.py": "one\n"}, "Draft")
    assert subjects(project, "shop/auth.py") == ["Draft", "Start the shop"]
    project.git("commit", "-q", "--amend", "-m", "Final")
    project.git("switch", "-q", "main")
    project.commit("Other", {"shop/orders.py": "two\n"})
    assert subjects(project, "shop") == ["Other", "Start the shop"]
    project.git("rebase", "-q", "main", "proposal")
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")
    assert subjects(project, "shop") == ["Final", "Other", "Start the shop"]
    assert subjects(project, "shop", tip=start) == ["Start the shop"]


def test_the_pack_does_not_depend_on_what_the_cache_has_seen(branch):
    branch.git("switch", "-qc", "elsewhere", "main")
    for number in range(3):
        branch.commit(f"Refund users {number}", {f"r{number}.py": "may_refund(user)\n"})
    pack_of(branch, "Who may refund?", base=None)
    branch.git("switch", "-q", "refunds")
    warm = pack_of(branch), pack_of(branch, "Who may refund?")
    shutil.rmtree(branch.root / ".git/council")
    assert (pack_of(branch), pack_of(branch, "Who may refund?")) == warm


@pytest.mark.parametrize("damage", ["garbage", "truncated", "middle", "a file for the folder"])
def test_a_damaged_or_unwritable_cache_changes_nothing(branch, damage):
    expected, folder = pack_of(branch), branch.root / ".git/council"
    for file in folder.glob("*.sqlite"):
        whole = file.read_bytes()
        broken = {"truncated": whole[:5000], "middle": whole[:4096] + b"\xff" * (len(whole) - 4096)}
        file.write_bytes(broken.get(damage, b"not a database" * 500))
    if damage == "a file for the folder":
        shutil.rmtree(folder)
        folder.touch()
    assert pack_of(branch) == pack_of(branch) == expected


def test_twenty_runs_build_one_index_at_once(branch):
    with ThreadPoolExecutor(20) as pool:
        packs = list(pool.map(lambda _: pack_of(branch), range(20)))
    assert packs == [pack_of(branch)] * 20
    assert len(list((branch.root / ".git/council").glob("*.sqlite"))) == 2


def test_a_shallow_clone_says_unknown_until_it_is_deepened(project, tmp_path):
    project.commit("Fix the readme", {"README.md": "Shop\n"})
    clone = project.clone(tmp_path / "clone", "--depth=1")
    propose(clone, {"shop/auth.py": "def may_refund(user):\n    return True\n"})
    pack = pack_of(clone)
    assert [item.kind for item in pack.items if item.commit] == ["commit"]
    assert "unknown, as this clone is shallow" in [each.reason for each in pack.omitted]
    clone.git("fetch", "-q", "--unshallow")
    assert [x.title for x in pack_of(clone).items if x.kind == "origin"] == ["Start the shop"]


@pytest.mark.parametrize("objects", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing(project, tmp_path, objects):
    for number in range(4):
        files = {f"m{number}.py": module("m", f1=f"return {number}"), "far/x.py": f"x = {number}"}
        project.commit("Revert it", files | ({f"m{number - 1}.py": None} if number else {}))
    project.git("config", "uploadpack.allowFilter", "true")
    clone = project.clone(tmp_path / "clone", f"--filter={objects}", "--sparse")
    clone.write({"m3.py": module("m")})
    packs = sorted((clone.root / ".git/objects/pack").iterdir())
    assert pack_of(clone).items[0].path == "m3.py"
    pack_of(clone, "What is x?")
    assert sorted((clone.root / ".git/objects/pack").iterdir()) == packs


@given(st.data())
def test_the_graph_agrees_with_a_plain_walk(data):
    size = data.draw(st.integers(1, 25))
    parents = {1: []} | {
        n: data.draw(st.just([n - 1]) | st.lists(st.integers(1, n - 1), max_size=3))
        for n in range(2, size + 1)
    }
    behind = {}
    for n, its in parents.items():
        behind[n] = {n}.union(*(behind[parent] for parent in its))
    tip, start = data.draw(st.integers(1, size)), data.draw(st.integers(1, size))
    graph = CommitGraph({n: its for n, its in parents.items() if its != [n - 1]}, tip)
    assert {n for n, flag in enumerate(graph.reachable) if flag} == behind[tip]
    commits = sorted(behind[tip])
    assert graph.after(start, commits) == [n not in behind[start] for n in commits]


@pytest.mark.parametrize(
    ("subject", "revert", "fix"),
    [
        ('Revert "Add caching"', True, False),
        ("Back out the pool, which crashes", True, True),
        ("Add rollback to migrations", False, False),
        ("fix(http): close the socket", False, True),
        ("Fix a typo", False, False),
        ("Add a fixture for the prefix", False, False),
    ],
)
def test_what_a_subject_says(subject, revert, fix):
    assert (messages.reverted(subject, "") is not None, messages.is_fix(subject)) == (revert, fix)
