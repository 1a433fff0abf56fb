from council.app.backtest import results
from council.repo import memo
from council.repo.repository import Repository


def test_paid_results_outlive_the_version_that_wrote_them(project, monkeypatch):
    repo, result = Repository(project.root), results.CaseResult(stances={"ash": "approve"})
    monkeypatch.setattr(memo, "VERSION", "0.1.0")
    memo.remember(repo, "backtest-old", result.model_dump(mode="json"))  # as 0.1.0 kept them
    assert results.keep(repo, "new", result)
    monkeypatch.setattr(memo, "VERSION", "9.0.0")
    assert results.recall(repo, "old") == results.recall(repo, "new") == result
