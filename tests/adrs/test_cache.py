"""The cache may save time, but never change an answer."""

import os
from unittest.mock import patch

import pytest

from council.adrs.parse import read_record
from tests.adrs.support import found, nygard

FIRST = "doc/adr/0001-a.md"


@pytest.fixture
def recorded(project):
    project.commit("Add", {FIRST: nygard(decision="See `shop/pay.py`."), ".gitignore": "none\n"})
    project.write({"doc/adr/0002-b.md": nygard()})
    return project


@pytest.mark.parametrize(
    "change",
    [
        {FIRST: None},
        {"doc/adr/0003-c.md": nygard()},
        {"doc/adr/new/0001-c.md": nygard()},
        {"shop/docs/adr/0001-c.md": nygard()},
        {"shop/pay.py": ""},
        {".gitignore": "0002-*\n"},
        {".git/info/exclude": "0002-*\n"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_change_is_seen_at_once(recorded, change):
    before = found(recorded)
    recorded.write(change)
    assert found(recorded) != before


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(recorded):
    found(recorded)
    file = recorded.root / FIRST
    was = file.stat()
    file.write_text(file.read_text().replace("Accepted", "Rejected"))
    os.utime(file, ns=(was.st_atime_ns, was.st_mtime_ns))
    assert found(recorded)[FIRST].status == "rejected"


def test_the_first_record_in_a_folder_that_was_empty_is_seen(project):
    (project.root / "doc/adr").mkdir(parents=True)
    assert not found(project)
    project.write({FIRST: nygard()})
    assert list(found(project)) == [FIRST]


def test_a_change_of_settings_is_seen(project):
    project.write({"why/1-a.md": nygard()})
    assert not found(project)
    assert list(found(project, ["why"])) == ["why/1-a.md"]


@pytest.mark.parametrize("damage", [b"", b"\xff{", b"[]", b'{"by_path": {"a": 1}, "adrs": 1}'])
def test_a_damaged_cache_is_rebuilt(recorded, damage):
    before = found(recorded)
    files = list(recorded.root.glob(".git/council/adr*"))
    assert len(files) == 1
    for file in files:
        file.write_bytes(damage)
    assert found(recorded) == before


def test_a_cache_that_cannot_be_written_is_done_without(recorded):
    recorded.write({".git/council": "in the way"})
    assert len(found(recorded)) == 2


def test_only_an_edited_record_is_parsed_again(recorded):
    found(recorded)
    recorded.write({FIRST: nygard(decision="Pay later.")})
    with patch("council.adrs.find.read_record", wraps=read_record) as parser:
        assert len(found(recorded)) == 2
    assert [call.args[0] for call in parser.call_args_list] == [FIRST]
