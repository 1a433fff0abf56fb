"""What worked with release 0.1.0 still does: today's program has every name that it had."""

from pathlib import Path

import pytest

from tests.released import surveys


def lost(name, found):
    released = Path(__file__).with_name("0.1.0") / f"{name}.txt"
    return sorted(set(released.read_text(encoding="utf-8").splitlines()) - set(found))


@pytest.mark.parametrize("name", ["command_lines", "settings", "action", "python_api"])
def test_no_name_is_lost(name):
    assert lost(name, getattr(surveys, name)()) == []


def test_no_mcp_tool_argument_or_result_field_is_lost(project):
    assert lost("mcp_tools", surveys.mcp_tools(project)) == []


def test_no_json_field_is_lost_or_changes_its_type(branch, seat):
    assert lost("json_fields", surveys.json_fields(branch, seat)) == []
