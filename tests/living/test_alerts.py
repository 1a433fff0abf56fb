"""Every view of a decision says when it is due, was reverted or turned out badly."""

import pytest

from council.app.log import rulings
from council.app.log.listing import list_decisions
from council.app.log.timeline import show
from council.app.log.why import why
from council.app.site.page import decision_page
from council.app.workspace import Workspace
from council.mcp import present
from tests.living.conftest import merge


def alerts(project, decided):
    """The kinds of alert, on which `list`, `show`, `why` and MCP must agree."""
    workspace = Workspace.open(project.root)
    listing, timeline = list_decisions(workspace), show(workspace, decided)
    explanation = why(workspace, "shop/cache.py")
    kinds = [alert.kind for alert in timeline.decision.alerts]
    summaries = [
        present.listed(listing).decisions[0],
        present.shown(timeline),
        present.explained(explanation, 5).decisions[0],
    ]
    for summary in summaries:
        assert [alert.partition(":")[0] for alert in summary.alerts] == kinds
    return kinds


def test_alerts_follow_the_code_and_the_newest_outcome(project, decided):
    merge(project, "merge")
    workspace = Workspace.open(project.root)
    assert alerts(project, decided) == []
    project.commit("Scale out", {"deploy/app.yml": "workers: 4\n"})
    assert alerts(project, decided) == ["due"]
    rulings.outcome(workspace, decided, "bad", "Orders went stale.")
    assert alerts(project, decided) == ["bad outcome", "due"]
    assert "accepted, bad outcome, due" in project.council("list").out
    for command in (("show", decided), ("why", "shop/cache.py")):
        printed = project.council(*command).out
        assert "Orders went stale." in printed
        assert "deploy/app.yml:1" in printed
    head = decision_page(workspace, decided).partition('<p class="eyebrow">')[2].partition("<h1")[0]
    assert "bad outcome" in head
    assert 'data-tone="accepted"' not in head

    rulings.outcome(workspace, decided, "good")
    rulings.rule(workspace, "accept", decided, "Each worker has its own cache.")
    assert alerts(project, decided) == []


@pytest.mark.parametrize("record_deleted", [True, False])
def test_a_revert_is_told_even_once_it_is_settled(project, decided, record_deleted):
    landed = merge(project, "squash")
    project.git("revert", "--no-commit", landed)
    if not record_deleted:
        project.git("checkout", landed, "--", ".council")
    project.commit(f"Revert the cache\n\nThis reverts commit {landed}.")
    assert alerts(project, decided) == ["reverted"]
    rulings.rule(Workspace.open(project.root), "accept", decided, "It will come back.")
    assert alerts(project, decided) == ["reverted"]
