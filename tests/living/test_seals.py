"""Anyone can write council's seal, so it hides no change from the gate."""

import pytest

from council.adrs.flat import with_mark
from council.app.check import check
from council.app.due import due
from council.app.requests import SubjectRequest
from council.app.site.output import write
from council.app.workspace import Workspace


@pytest.fixture
def watched(project):
    wires = ["--tripwire", "text_appears:*:zebra", "--tripwire", "path_appears:web/*"]
    project.council("record", "No zebra", "--path", "shop", *wires)
    project.git("switch", "-qc", "change")
    return project


def failures(project):
    return len(check(Workspace.open(project.root), SubjectRequest()).failures)


@pytest.mark.parametrize(
    ("path", "seal"),
    [
        ("web/index.html", "<!-- council page 0123456789abcdef -->"),
        ("web/0001-guide.md", "<!-- council export: an-id 0123456789ab -->"),
    ],
)
def test_a_pasted_seal_hides_nothing(watched, path, seal):
    watched.commit("Add", {path: f"zebra\n\n{seal}\n"})
    assert failures(watched) == 2
    (found,) = due(Workspace.open(watched.root)).due
    assert len(found.reasons) == 2


@pytest.mark.parametrize("path", ["web/index.html", "web/assets/page.js", "web/guide.md"])
def test_a_correct_checksum_opens_no_gate(watched, path):
    watched.write({path: with_mark("zebra", "an-id")})
    if not path.endswith(".md"):
        write(watched.root / path, "zebra()", "site")
    watched.commit("Add")
    watched.council("check", "--gate", code=1)
    assert failures(watched) == 2
    assert "zebra" in watched.council("context", "--full").out.partition(path)[2]


def test_an_export_passes_the_gate(watched):
    watched.council("export")
    watched.commit("Export the log")
    assert failures(watched) == 0
