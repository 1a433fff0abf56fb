"""Anyone can write a record, so its word on which file some content belongs to sends nothing."""

import json

import pytest

WITHHELD = {"private/plans.txt": "We buy heliotrope next.\n", ".env": "CUSTOMER=heliotrope\n"}


@pytest.mark.parametrize("since", ["kept", "edited", "deleted"])
@pytest.mark.parametrize("field", ["evidence", "files", "tree"])
@pytest.mark.parametrize("path", WITHHELD)
def test_a_nudge_sends_no_withheld_file_under_another_name(project, seat, path, field, since):
    project.commit("Keep secrets", {".councilignore": "private/\n", **WITHHELD})
    blob = project.git("rev-parse", f"HEAD:{path}")
    if since != "kept":
        project.commit("Move on", {path: "NEXT=1\n" if since == "edited" else None})
    project.git("switch", "-qc", "change")
    project.commit("Open refunds", {"shop/auth.py": "def may_refund(user):\n    return True\n"})
    seat()
    project.decide()
    file = project.entries()[0] / "meta.json"
    meta = json.loads(file.read_text())
    if field == "evidence":
        forged = {"id": "E99", "kind": "file", "title": "Notes", "path": "notes.txt", "blob": blob}
        meta["evidence"].append(forged)
    elif field == "files":
        del meta["anchor"]["tree"]
        meta["anchor"]["files"].append({"path": "notes.txt", "after": blob})
    else:
        project.git("update-index", "--add", "--cacheinfo", f"100644,{blob},notes.txt")
        meta["anchor"]["tree"] = project.git("write-tree").strip()
        project.git("reset", "-q")
    if field != "evidence":
        meta["evidence"].append({"id": "E99", "kind": "diff", "title": "", "path": "notes.txt"})
    file.write_text(json.dumps(meta))
    server = seat()
    project.council("nudge", "last", "Refunds are rare")
    prompts = "".join(call.prompt for call in server.calls("opinion"))
    assert "return True" in prompts
    assert "heliotrope" not in prompts
