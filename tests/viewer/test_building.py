import json
import shutil
import sys
import time
from pathlib import Path

import pytest

from benchmarks import synthetic_log
from council.app.site.build import build_site
from council.app.site.page import decision_page, write_page
from council.app.workspace import Workspace
from council.model.errors import CouncilError
from tests.support.project import Project
from tests.support.scripts import Script
from tests.viewer.conftest import build, page_of

ADR = "doc/adr/0001-keep-orders-in-sqlite.md"


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def record(shop, decision):
    return shop.root / ".council/decisions" / decision


def test_by_default_it_opens_a_browser_and_leaves_nothing_to_commit(shop, tmp_path):
    opener, opened = tmp_path / "opener", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho chatter\necho "$1" >> "{opened}"\n')
    opener.chmod(0o755)
    opened.touch()
    env = {"BROWSER": str(opener)}
    shop.council("view", "--no-open", env=env)
    shown = [
        shop.council("view", *which, "--json", cwd="shop", env=env).json for which in ([], ["last"])
    ]
    deadline = time.monotonic() + 30
    while len(opened.read_text().split()) < 2 and time.monotonic() < deadline:
        time.sleep(0.02)
    assert sorted(opened.read_text().split()) == sorted(each["url"] for each in shown)
    assert all(Path(each["path"]).is_file() for each in shown)
    assert shop.git("status", "--porcelain", "--ignored") == ""


def test_a_second_build_writes_only_what_changed(shop, story):
    build(shop)
    assert build_site(Workspace.open(shop.root)).written == 0
    site = build(shop)
    before = {file: file.stat().st_ino for file in site.glob("decisions/*")}
    shop.council("accept", story.eight, "--no-commit")  # every page names the commit
    build(shop)
    assert [f for f in before if f.stat().st_ino != before[f]] == [page_of(site, story.eight)]


def test_a_site_built_in_steps_equals_one_built_afresh(shop, story, tmp_path):
    opinion = record(shop, story.reversed) / "opinions/birch.json"
    site = build(shop)
    changes = [
        lambda: opinion.write_text(opinion.read_text().replace("Proof that", "A sign that")),
        lambda: shop.write({"doc/adr/images/storage.svg": "<svg/>"}),
        lambda: shop.write({ADR: shop.read(ADR) + "\n![](new.png)\n"}),
        lambda: shop.write({"doc/adr/new.png": b"picture"}),
        lambda: shop.write({"shop/currencies.py": None}),
        lambda: shutil.rmtree(record(shop, story.recorded)),
        lambda: shop.write({"doc/adr/0002-sessions.md": None}),
    ]
    for number, change in enumerate(changes):
        before = contents(site)
        change()
        assert contents(build(shop)) == contents(build(shop, tmp_path / str(number))) != before
    whole = contents(site)
    for name in ("search/text-0-of-1.js", "assets/site.css", page_of(site, ADR)):
        (site / name).unlink()
        assert contents(build(shop)) == whole


def test_other_files_in_the_folder_are_left_alone(shop, story, tmp_path):
    site = tmp_path / "site"
    build(shop, site)
    write_page(Workspace.open(shop.root), story.eight, site / "decisions/shared.html")
    edited = page_of(site, story.recorded)
    edited.write_bytes(edited.read_bytes().replace(b"<h1>", b"<h1>Mine: "))
    for name in ("CNAME", "about.html", "decisions/notes.html", "assets/logo.css"):
        (site / name).write_text("mine")
    before = contents(site)
    shutil.rmtree(record(shop, story.recorded))
    shutil.rmtree(record(shop, story.degraded))
    build(shop, site)
    after = contents(site)
    assert before.keys() - after.keys() == {f"decisions/{story.degraded}.html"}
    assert sum(text == b"mine" for text in after.values()) == 4


def test_a_file_in_the_way_stops_the_build_before_it_writes(shop, story, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (site / "index.html").write_text("mine")
    assert "index.html was not written" in shop.council("view", "--output", str(site), code=2).err
    with pytest.raises(CouncilError, match="was not written by council"):
        write_page(Workspace.open(shop.root), story.eight, site / "index.html")
    assert contents(site) == {"index.html": b"mine"}


def test_a_copy_of_the_site_is_still_its_own_but_an_edited_file_is_not(shop, tmp_path):
    copy = shutil.copytree(build(shop), tmp_path / "copy")
    for file in copy.glob("*.html"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    build(shop, copy)
    with (copy / "assets/site.css").open("a") as styles:
        styles.write("h1 { color: teal }")
    with pytest.raises(CouncilError, match=r"site\.css .* has been edited"):
        build(shop, copy)


def test_output_is_never_sent_through_a_link_or_into_the_log(shop, story, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (shop.root / "public").symlink_to(outside)
    (shop.root / "site").mkdir()
    (shop.root / "site/decisions").symlink_to(outside)
    refusals = {
        "public": "leads out of the repository",
        "site": "is a link",
        ".council/decisions/site": "belongs to the decision log",
        "shop/db.py": "names a folder",
    }
    for folder, problem in refusals.items():
        with pytest.raises(CouncilError, match=problem):
            build(shop, Path(folder))
    with pytest.raises(CouncilError, match="names a file"):
        write_page(Workspace.open(shop.root), story.eight, Path("shop"))
    assert contents(outside) == {}


def test_damage_gets_a_notice_until_it_is_repaired(shop, story):
    revisit = next(record(shop, story.reversed).glob("*-revisit-*"))
    (revisit / "synthesis.json").write_text("{")
    (record(shop, story.eight) / "opinions/elm.json").write_text("[]")
    (record(shop, story.recorded) / "meta.json").write_text(json.dumps({"format": 99}))
    for _ in range(2):
        result = shop.council("view", "--no-open", "--json")
        assert len(result.json["damaged"]) == result.err.count("was skipped") == 3
    site = Path(result.json["path"]).parent
    assert "upgrade council" in (site / "index.html").read_text(encoding="utf-8")
    reversal, eight = (page_of(site, each) for each in (story.reversed, story.eight))
    assert "synthesis.json is not valid JSON" in reversal.read_text(encoding="utf-8")
    assert "Keep prices in an in-memory cache" in reversal.read_text(encoding="utf-8")
    assert "opinions/elm.json is invalid" in eight.read_text(encoding="utf-8")
    shop.git("restore", ".")
    assert not any(b"could not be read" in text for text in contents(build(shop)).values())


def test_code_that_cannot_be_checked_is_not_called_healthy(shop, story, tmp_path):
    shallow = shop.clone(tmp_path / "shallow", "--depth", "1")
    assert "clone is shallow" in (build(shallow) / "due.html").read_text(encoding="utf-8")
    shop.git("config", "filter.absent.required", "true")
    shop.write({".gitattributes": "*.py filter=absent\n", "shop/db.py": "edited\n"})
    html = decision_page(Workspace.open(shop.root), story.reversed)
    assert "code was not checked" in html
    assert "not tripped" not in html
    assert "Nothing is due" not in (build(shop) / "due.html").read_text(encoding="utf-8")


def test_a_ruling_with_a_reason_settles_a_tripped_wire(shop, story):
    shop.council("accept", story.reversed, "Pounds are converted elsewhere.")
    html = decision_page(Workspace.open(shop.root), story.reversed)
    assert "tripped, and looked at" in html
    assert "Due for another look" not in html
    assert "goes against the panel's advice, which was undo" in html


def test_an_adr_as_people_save_it_and_after_a_revisit(shop, seat):
    clean = decision_page(Workspace.open(shop.root), ADR)
    shop.write({ADR: "\ufeff" + shop.read(ADR).replace("\n", "\r\n")})
    saved = decision_page(Workspace.open(shop.root), ADR)
    assert saved.replace(" and uncommitted edits", "") == clean
    seat(ash=Script("keep"), birch=Script("keep"))
    shop.council("revisit", ADR, "--quick")
    html = decision_page(Workspace.open(shop.root), ADR)
    for part in ("Then against now", "a few hundred orders", "This was a quick run"):
        assert part in html


def test_a_long_history_keeps_the_page_in_proportion(shop, story):
    nudge = next(record(shop, story.reversed).glob("*-nudge-*"))
    meta = json.loads((nudge / "meta.json").read_bytes())
    for number in range(27):
        copy = shutil.copytree(nudge, nudge.with_name(f"again-{number}"))
        (copy / "meta.json").write_text(json.dumps(meta | {"id": copy.name}))
    html = decision_page(Workspace.open(shop.root), story.reversed)
    assert html.count('class="earlier"') == 29
    assert 29 <= html.count('class="pair"') < 3 * 30
    assert 'data-pair="1-30"' in html


def test_whatever_is_kept_under_the_git_directory_is_disposable(shop):
    whole = contents(build(shop))
    for file in (shop.root / ".git/council").rglob("*"):
        if file.is_file():
            file.write_bytes(b"\0" * 40)
    assert contents(build(shop)) == whole


def test_a_failed_write_is_reported_once_and_the_next_build_recovers(tmp_path):
    log = synthetic_log.build(tmp_path / "large", 60)
    project = Project(log.root, init=False)
    site = Path(project.council("view", "--no-open", "--json").json["path"]).parent
    (site / "search/text-0-of-1.js").unlink()
    (last := page_of(site, max(log.ids))).unlink()
    last.mkdir()
    assert project.council("view", "--no-open", code=2).err.count("Is a directory") == 1
    last.rmdir()
    project.council("view", "--no-open")
    assert contents(site) == contents(build(project, tmp_path / "afresh"))


def test_a_wrong_id_leaves_no_scratch_files(project, tmp_path):
    slow = f'"{Path(sys.executable).as_posix()}" -c "import time; time.sleep(1)"'
    project.git("config", "filter.slow.clean", slow)
    project.write({".git/info/attributes": "README.md filter=slow\n", "README.md": "Edited\n"})
    (scratch := tmp_path / "scratch").mkdir()
    project.council("view", "nothing", code=2, env={"TMPDIR": str(scratch)})
    assert not [*scratch.iterdir()]
