"""Records that a release wrote keep opening, whole. The `format_N` folders are never edited."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.scripts import Script

RECORDS = ".council/decisions"


@pytest.fixture
def recorded(project):
    shutil.copytree(Path(__file__).with_name("format_1"), project.root / RECORDS)
    project.commit("Add the records")
    return project


def holds(found, written):
    if isinstance(written, dict):
        return all(holds(found[name], value) for name, value in written.items())
    if isinstance(written, list):
        return len(found) == len(written) and all(map(holds, found, written))
    return found == written


def test_their_state_is_the_same(recorded):
    listing = recorded.council("list", "--json")
    assert listing.err == ""
    assert {each["title"]: each["status"] for each in listing.json} == {
        "Only admins refund": "superseded",
        "Tighten the admin check": "retired",
        "Refund in cash": "rejected",
    }


def test_every_field_of_every_file_is_read(recorded):
    shown = (
        recorded.council("show", x["id"], "--json") for x in recorded.council("list", "--json").json
    )
    entries = {entry["path"]: entry for each in shown for entry in each.json["entries"]}
    assert len({entry["kind"] for entry in entries.values()}) == 8
    for file in (recorded.root / RECORDS).rglob("*.json"):
        reply = file.parent.name in ("opinions", "reviews")
        entry = entries[file.parents[reply].relative_to(recorded.root).as_posix()]
        found = {"meta": entry, "synthesis": entry["synthesis"]}.get(file.stem)
        if reply:
            [found] = [each for each in entry[file.parent.name] if each["seat"] == file.stem]
        assert holds(found, json.loads(file.read_text(encoding="utf-8"))), file


def test_they_can_be_viewed_and_exported(recorded):
    for command in (("view", "--no-open"), ("export",), ("stats",), ("due",)):
        assert recorded.council(*command).err == ""
    assert len(list((recorded.root / "doc/adr").iterdir())) == 3


def test_they_can_be_nudged_and_revisited_and_their_entries_stay_as_written(recorded, seat):
    keeps = Script("keep", opinion={"moved_by": "Staff are not admins."})
    seat(ash=keeps, birch=keeps)
    start = recorded.git("rev-parse", "HEAD")
    for command in (("nudge", "jvx2wy", "Staff are not admins."), ("revisit", "jvx2wy")):
        assert recorded.council(*command, "--json").json["verdict"] == "keep"
    recorded.council("revisit", "cwfscv")
    shown = recorded.council("show", "jvx2wy", "--json").json
    assert [entry["kind"] for entry in shown["entries"]][-2:] == ["nudge", "revisit"]
    assert recorded.git("diff", "--name-only", "--diff-filter=a", start, "--", "*.json") == ""
    page = recorded.root / "page.html"
    recorded.council("view", "jvx2wy", "--no-open", "--output", str(page))
    assert "Staff are not admins." in page.read_text(encoding="utf-8")
