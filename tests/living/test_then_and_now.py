"""Two verdicts are compared with the reasons from every step between them."""

from council.app.log.timeline import diff
from council.app.site.page import decision_page
from council.app.workspace import Workspace
from tests.living.conftest import ONE_PROCESS, merge, panel

ADVICE = "Drop `CACHE` now, because four workers each hold a stale copy."


def test_the_first_verdict_against_the_third(project, seat, decided):
    seat(**panel(assumptions=[ONE_PROCESS]))
    project.council("nudge", decided, "Orders can be cancelled.")
    merge(project, "merge")
    project.commit("Scale out", {"deploy/web.ini": "workers = 4\n"})
    broke = [{"number": 1, "state": "broken", "reason": "There are four.", "evidence": ["E1"]}]
    seat(**panel("undo", ruling="reversed", assumption_checks=broke, recommendation=ADVICE))
    project.council("revisit", decided)

    workspace = Workspace.open(project.root)
    comparison = diff(workspace, decided, "1", "3")
    assert comparison.causes[:2] == [
        "The panel was told: Orders can be cancelled.",
        f"An assumption broke: {ONE_PROCESS['text']}",
    ]
    assert "deploy/web.ini" in comparison.causes[2]
    assert comparison.assumptions[0].state == "broken"
    assert diff(workspace, decided, "3", "1").causes == comparison.causes
    assert diff(workspace, decided).events == []

    printed = project.council("diff", decided, "--from", "1").out
    assert f"now   {ADVICE}" in printed
    assert "[-" not in printed
    pair = decision_page(workspace, decided).partition('data-pair="1-3"')[2].partition("</details>")
    assert pair[0].index("Orders can be cancelled.") < pair[0].index("Drop <code>CACHE</code> now")
    assert "<del>" not in pair[0]
