from types import SimpleNamespace

from council.app.backtest import results
from council.app.backtest.old_names import old_name
from council.repo import memo
from council.repo.diff import read_changes
from council.repo.repository import Repository


def test_paid_results_outlive_the_version_that_wrote_them(project, monkeypatch):
    repo, result = Repository(project.root), results.CaseResult(stances={"ash": "approve"})
    monkeypatch.setattr(memo, "VERSION", "0.1.0")
    memo.remember(repo, "backtest-old", result.model_dump(mode="json"))  # as 0.1.0 kept them
    assert results.keep(repo, "new", result)
    monkeypatch.setattr(memo, "VERSION", "9.0.0")
    assert results.recall(repo, "old") == results.recall(repo, "new") == result


def test_a_case_has_the_name_that_version_0_1_0_gave_it(branch):
    changes = read_changes(Repository(branch.root), "main", "refunds", ".council/decisions")
    pack = SimpleNamespace(items=[SimpleNamespace(kind="diff", text="The diff")], omitted=[])
    inputs = SimpleNamespace(question="Merge?", options=(), pack=pack)
    assert (
        old_name(inputs, pack, changes, (["ash"], None, "quick", False))
        == "12011d063b4f0f1cf1b39493f42f6952"
    )
