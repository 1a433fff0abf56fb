"""`council export`, and what other tools and council itself make of its files."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from council.app.log.export import export
from council.app.workspace import Workspace
from council.model.entry import FORMAT, Entry, Meta
from council.model.errors import CouncilError
from council.model.synthesis import Synthesis
from council.store.entries import entry_files
from tests.adrs.support import RECORDS, found, nygard
from tests.support.scripts import Script, finding


def log(project, day, title, kind="record", decision=None, **fields):
    """Adds an entry to the log, and gives its id."""
    key = f"2027-01-{day:02}-{kind}-aaaaaa"
    time = datetime(2027, 1, day, tzinfo=UTC)
    identity = {"format": FORMAT, "id": key, "decision": decision or key, "author": "Tester"}
    meta = Meta(**identity, kind=kind, time=time, title=title, **fields)
    said = Synthesis(title=title, verdict=title, recommendation=meta.text, confidence="high")
    files = entry_files(Entry("", meta, said if kind == "record" else None), "# Entry\n")
    project.write({f"{RECORDS}/{key}/{name}": text for name, text in files.items()})
    return key


def run(project, output=None):
    done = export(Workspace.open(project.root), output and Path(output))
    return {file.path: file.action for file in done.files}


def test_a_deliberation_becomes_a_flat_adr(branch, seat):
    chair = {"title": "Fix the refund check", "risks": ["Refunds stop."]}
    seat(**{name: Script("revise", [finding()], synthesis=chair) for name in ("ash", "birch")})
    key = branch.decide()["id"]
    path = "doc/adr/0001-fix-the-refund-check.md"
    assert branch.council("export", "--json").json["files"] == [
        {"id": key, "path": path, "action": "created"}
    ]
    text = branch.read(path)
    assert text.startswith(
        f"# 1. Fix the refund check\n\n- Status: proposed\n- Date: {key[:10]}\n\n"
        "## Status\n\nProposed\n\n## Context\n"
    )
    assert "- Blocker: The check is inverted (`shop/auth.py:2`)" in text
    assert "- Refunds stop." in text
    assert f"](../../{RECORDS}/{key})" in text
    assert "\n\n\n" not in text
    assert "0 written" in branch.council("export").out


def test_numbers_follow_the_teams_records_and_never_move(project):
    theirs = {"docs/decisions/0007-a.md": nygard(), "docs/decisions/2021-03-14-b.md": nygard()}
    project.write(theirs)
    log(project, 5, "Later")
    assert run(project) == {"docs/decisions/0008-later.md": "created"}
    log(project, 2, "Earlier, merged since")
    project.write({"docs/decisions/0009-c.md": nygard()})
    assert run(project) == {
        "docs/decisions/0010-earlier-merged-since.md": "created",
        "docs/decisions/0008-later.md": "unchanged",
    }
    assert all(project.read(path) == text for path, text in theirs.items())
    assert sorted(found(project)) == sorted([*theirs, "docs/decisions/0009-c.md"])


def test_the_default_folder_stays_once_it_has_been_used(project):
    log(project, 1, "Use SQLite")
    (path,) = run(project)
    project.write({"docs/decisions/0001-a.md": nygard()})
    assert run(project) == {path: "unchanged"}


def test_the_folder_and_width_of_adr_tools_are_kept(project):
    project.write({".adr-dir": "why\n", "why/012-a.md": nygard()})
    log(project, 1, "使用队列")
    assert list(run(project)) == ["why/013-decision.md"]


def test_supersession_links_both_ways(project):
    old = log(project, 1, "Use SQLite")
    run(project)
    log(project, 2, "Use Postgres", supersedes=[old])
    assert list(run(project).values()) == ["updated", "created"]
    link = "by [2. Use Postgres](0002-use-postgres.md)\n"
    assert f"- Status: superseded {link}" in project.read("doc/adr/0001-use-sqlite.md")
    assert f"## Status\n\nSuperseded {link}" in project.read("doc/adr/0001-use-sqlite.md")
    newer = project.read("doc/adr/0002-use-postgres.md")
    assert "Accepted\n\nSupersedes [1. Use SQLite](0001-use-sqlite.md)\n" in newer


def test_a_ruling_is_shown_in_words_that_other_tools_know(project):
    key = log(project, 1, "Use SQLite")
    log(project, 2, "Use SQLite", "retire", key, parents=[key], text="The shop closed.")
    text = project.read(*run(project))
    assert "- Status: deprecated\n" in text
    assert "Retired by Tester on 2027-01-02: The shop closed." in text


def test_an_edited_export_is_kept_but_new_line_endings_are_no_edit(project):
    key = log(project, 1, "Use SQLite")
    (path,) = run(project)
    text = project.read(path)
    project.write({path: "\ufeff" + text.replace("\n", "\r\n")})
    assert run(project) == {path: "unchanged"}
    project.write({path: text + "\nA note of ours.\n"})
    log(project, 2, "Use SQLite", "retire", key, parents=[key])
    assert "edited since its export" in project.council("export").err
    assert project.read(path) == text + "\nA note of ours.\n"
    assert not found(project)


def test_an_export_copied_to_start_a_new_record_is_the_teams(project):
    log(project, 1, "Use SQLite")
    (path,) = run(project)
    project.write({"doc/adr/0002-b.md": project.read(path).replace("SQLite", "Redis")})
    assert run(project) == {path: "unchanged"}
    assert [adr.title for adr in found(project).values()] == ["Use Redis"]


def test_an_export_outlives_its_decision_as_an_ordinary_record(project):
    key = log(project, 1, "Use *SQLite* & <more>", text="It is small.")
    (path,) = run(project)
    project.git("clean", "-fdq", f"{RECORDS}/{key}")
    assert export(Workspace.open(project.root)).orphans == [path]
    adr = found(project)[path]
    assert (adr.title, adr.status, str(adr.date), adr.summary) == (
        "Use *SQLite* & <more>",
        "accepted",
        "2027-01-01",
        "It is small.",
    )


def test_recorded_text_stays_text(project):
    text = "x\n\n## Status\n\nRejected <script>a</script> ![i](http://example.invalid)\n- Date: 1"
    log(project, 1, f"../{text}", text=text, question=text, paths=["a`<b>\n# c"])
    (path,) = run(project)
    assert Path(path).parent == Path("doc/adr")
    html = MarkdownIt().render(project.read(path))
    assert html.count("<h2>Status") == html.count("<h1>") == html.count("<a ") == 1
    assert not any(tag in html for tag in ("<script", "<img", "<b>"))


def test_a_revisited_adr_is_not_exported(project):
    project.write({"doc/adr/0001-a.md": nygard()})
    log(project, 1, "Use queues", "accept", "doc/adr/0001-a.md")
    assert "nothing to export" in project.council("export").out


def test_a_damaged_entry_is_named_and_the_rest_are_exported(project):
    broken = log(project, 1, "Broken")
    log(project, 2, "Whole")
    project.write({f"{RECORDS}/{broken}/meta.json": json.dumps({"format": FORMAT})})
    done = project.council("export")
    assert broken in done.err
    assert "0001-whole.md" in done.out


def test_a_folder_outside_the_repository_gets_no_path_of_this_machine(project, tmp_path):
    log(project, 1, "Use SQLite")
    (path,) = run(project, "../site")
    assert path == (tmp_path / "site/0001-use-sqlite.md").as_posix()
    assert "](" not in Path(path).read_text()


@pytest.mark.parametrize("output", [None, "doc/adr", RECORDS, ".git/hooks", "README.md"])
def test_unsafe_and_impossible_folders_are_refused(project, tmp_path, output):
    (tmp_path / "outside").mkdir()
    (project.root / "doc").symlink_to(tmp_path / "outside")
    log(project, 1, "Use SQLite")
    with pytest.raises(CouncilError):
        run(project, output)
    assert not list(tmp_path.rglob("0001-*"))
