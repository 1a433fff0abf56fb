"""What a citation opens: evidence rebuilt from git when the page is made."""

import html
import json
import random
import re

import pytest

from council.app.site.page import decision_page
from council.app.workspace import Workspace
from council.evidence.diff.blocks import diff_blocks
from council.model.evidence import file_lines
from tests.support.scripts import Script

_EVERY_ITEM = [{"text": "See these.", "evidence": [f"E{n}" for n in range(1, 30)]}]
_SETTINGS = "".join(f"OPTION_{n} = {n}\n" for n in range(1, 61))


@pytest.fixture
def citing(seat):
    return seat(**{name: Script(opinion={"reasons": _EVERY_ITEM}) for name in ("ash", "birch")})


def evidence_text(project):
    page = decision_page(Workspace.open(project.root), "last")
    section = re.search(r'data-name="Evidence".*?</section>', page, re.DOTALL)[0]
    return html.unescape(re.sub(r"<[^>]+>", "", section))


def test_a_diff_shows_the_lines_that_were_sent_and_no_others(project, citing):
    project.commit("Add settings", {"shop/settings.txt": _SETTINGS})
    project.git("switch", "-qc", "change")
    edited = _SETTINGS.replace("OPTION_30 = 30", "OPTION_30 = '<b>'")
    project.commit("Turn it up\n\nThe old value was too low.", {"shop/settings.txt": edited})
    project.decide()
    project.commit("Move on", {"shop/settings.txt": None})
    shown, sent = evidence_text(project), citing.calls("opinion")[0].prompt
    assert re.findall(r"OPTION_\d+", shown) == re.findall(r"\d [-+|] (OPTION_\d+)", sent)
    assert "30 -OPTION_30 = 30" in shown
    assert "30 +OPTION_30 = '<b>'" in shown
    assert "The old value was too low." in shown


def test_secrets_stay_hidden_and_what_is_gone_or_ignored_is_named(project, citing, tmp_path):
    secrets = "MAIL_HOST=mail.internal.example\nMAIL_LOGIN=harbour-lantern-41\n"
    project.commit("Add the environment", {".env": secrets})
    project.git("switch", "-qc", "change")
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    files = {
        "notes.txt": secrets,
        "shop/client.py": f'TOKEN = "{token}"\n',
        "shop/tax.py": "VAT = 1",
    }
    project.commit("Add a client", files)
    project.write({"shop/auth.py": "NEVER_COMMITTED = 1\n"})
    project.decide()
    shown = evidence_text(project)
    assert all(text in shown for text in ("NEVER_COMMITTED", "VAT = 1", "MAIL_LOGIN=", "TOKEN = "))
    assert token not in shown
    assert "harbour-lantern" not in shown

    clone = project.clone(tmp_path / "clone")
    clone.write({".councilignore": "shop/tax.py\n"})
    shown = evidence_text(clone)
    assert re.search(r"This version of shop/auth.py \(\w+\) is not in this clone", shown)
    assert "Withheld by .councilignore" in shown
    assert "VAT = 1" not in shown


@pytest.mark.parametrize("hidden", ["private/plan.txt", ".env"])
@pytest.mark.parametrize("disguise", ["renamed", "relative", "subtree", "submodule", "old side"])
def test_a_blob_is_shown_only_under_a_path_that_git_gives_it(project, citing, hidden, disguise):
    project.commit("Add", {hidden: "PLAN=harbour-lantern-41\n", ".councilignore": "/private/\n"})
    project.git("switch", "-qc", "change")
    project.commit("Add a tax", {"shop/tax.py": "VAT = 1\n"})
    project.decide()
    blob, path, anchor = project.git("rev-parse", f"HEAD:{hidden}"), "shop/tax.py", {}
    if disguise == "relative":
        path = f"shop/../{hidden}"
    elif disguise == "subtree":
        path, tree = "plan.txt", project.git("rev-parse", "HEAD:" + hidden.rpartition("/")[0])
        anchor = dict.fromkeys(("tree", "head", "base"), tree)
    elif disguise == "submodule":
        project.git("update-index", "--add", "--cacheinfo", f"160000,{blob},{(path := 'linked')}")
        project.git("commit", "-qm", "Link it")
        anchor = {"head": project.git("rev-parse", "HEAD")}
    [file] = project.root.glob(".council/decisions/*/meta.json")
    meta = json.loads(file.read_bytes())
    forged = {"kind": "file", "blob": blob}
    if disguise == "old side":
        forged = {"kind": "diff", "before": blob}
    meta["evidence"] = [{"id": "E1", "title": "A file", "path": path, **forged}]
    meta["anchor"] |= anchor
    file.write_text(json.dumps(meta))
    shown = evidence_text(project)
    assert "harbour-lantern" not in shown
    assert re.search("is in no known commit|Withheld", shown)


def test_a_squashed_change_is_shown_after_its_file_has_moved_on(project, citing, tmp_path):
    project.commit("Add a tax", {"shop/tax.py": "VAT = 1\n"})
    project.git("switch", "-qc", "change")
    project.commit("Raise it", {"shop/tax.py": "VAT = 2\n"})
    project.decide()
    project.git("switch", "-q", "main")
    project.git("merge", "--squash", "change")
    project.commit("Raise the tax")
    project.commit("Raise it again", {"shop/tax.py": "VAT = 3\n"})
    project.git("branch", "-D", "change")
    assert "+VAT = 2" in evidence_text(project.clone(tmp_path / "clone", "--no-local"))


def test_a_rebuilt_diff_holds_both_versions():
    chance = random.Random(1)
    for _ in range(300):
        old, new = (chance.choices("abc", k=chance.randint(1, 12)) for _ in range(2))
        [lines] = diff_blocks(*(file_lines("\n".join(x)) for x in (old, new)), [(1, len(new))])
        assert [x.text for x in lines if x.mark != "+"] == old
        assert [(x.number, x.text) for x in lines if x.mark != "-"] == list(enumerate(new, 1))
