import json
import re
import shutil
from pathlib import Path

import pytest
from mcp import MCPError

from council import Council
from council.mcp.tools import TOOLS
from tests.mcp_server.support import connect
from tests.support.scripts import Script, finding

ADR = "# 1. Use SQLite\n\n## Status\n\nAccepted\n\n## Decision\n\nKeep `shop/orders.py` simple.\n"


def titles(result):
    return [each["title"] for each in result["decisions"]]


def kinds(result):
    return [each["kind"] for each in result["findings"]]


def test_the_tools_declare_what_they_do(agent):
    tools = {tool.name: tool for tool in agent.ask("list_tools").tools}
    reading = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
    paid = {name for name, tool in tools.items() if tool.annotations.open_world_hint}
    assert reading == {"check", "why", "due", "list", "show"}
    assert paid == {"decide", "revisit", "nudge"}
    assert tools.keys() - reading - paid == {"outcome"}
    schemas = json.dumps([(tool.input_schema, tool.output_schema) for tool in tools.values()])
    assert "$ref" not in schemas
    assert "anyOf" not in schemas
    assert tools["nudge"].input_schema["required"] == ["id", "correction"]
    assert "title" in tools["show"].output_schema["required"]


def test_reads_follow_the_records_the_work_tree_and_head(project, agent):
    assert agent.call("list") == {"total": 0, "decisions": []}
    made = Council(project.root).record(
        "No ORM", "Plain SQL is enough.", paths=["shop"], tripwires=["text_appears:shop:sqlalchemy"]
    )
    assert titles(agent.call("list", query="plain sql")) == ["No ORM"]
    explained = agent.call("why", path="shop/orders.py:1")
    assert explained["decisions"][0]["decided"] == "Plain SQL is enough."
    assert explained["line_written_by"].endswith("Start the shop")
    assert agent.call("due")["total"] == agent.call("check")["total"] == 0

    for content, tripped in [("sqlalchemy", True), ("sqlalchemx", False), ("sqlalchemy", True)]:
        project.write({"shop/orders.py": f"import {content}\n"})
        checked = agent.call("check")
        assert (checked["passed"], "tripwire" in kinds(checked)) == (not tripped, tripped)
        assert agent.call("due")["total"] == tripped
    assert agent.call("due")["decisions"][0]["next_command"] == f"council revisit {made.id}"
    assert agent.call("check", staged=True)["passed"]
    project.git("add", "-A")
    assert not agent.call("check", staged=True)["passed"]

    project.git("switch", "-qc", "orm")
    project.commit("Use an ORM")
    assert not agent.call("check", base="main")["passed"]
    project.git("branch", "-f", "main", "orm")
    assert agent.call("check", base="main")["passed"]

    Council(project.root).retire(made.id)
    assert agent.call("show", id=made.id)["status"] == "retired"
    assert agent.call("due")["total"] == 0
    project.git("switch", "-q", "main")
    assert agent.call("show", id=made.id)["status"] == "accepted"

    project.write({"docs/adr/0001-use-sqlite.md": ADR})
    assert len(titles(agent.call("list"))) == 2
    assert "Keep `shop/orders.py` simple." in agent.call("show", id="0001")["text"]

    project.write({f"{made.path}/meta.json": "{"})
    listed = agent.call("list")
    assert listed["total"] == 1
    assert listed["warnings"][0].startswith(f"{made.path} was skipped")
    project.write({".council/config.toml": 'records = "elsewhere"\n'})
    assert "warnings" not in agent.call("list")


def test_a_merge_elsewhere_changes_the_status_here(branch, seat, agent):
    seat()
    decided = agent.call("decide")
    assert agent.call("list")["decisions"][0]["status"] == "proposed"
    branch.git("branch", "-f", "main", "HEAD")
    assert agent.call("show", id=decided["id"])["why_status"] == "its change was merged"


def test_a_wordy_panel_gives_a_short_result(branch, seat, agent):
    wordy = "word " * 2_000
    many = [
        finding(f"Problem {n} {wordy}", "major", detail=wordy, path=f"{n}.py", quote=f"q{n}")
        for n in range(12)
    ]
    said = {"recommendation": f"\x1b[31m{wordy}", "risks": [wordy] * 9, "next_step": wordy}
    seat(**{name: Script("revise", many, synthesis=said) for name in ("ash", "birch")})
    for tool, arguments in [("decide", {}), ("show", {"id": "last"})]:
        result = agent.start(tool, **arguments).result(60)
        text, data = result.content[0].text, result.structured_content
        verdict = data.get("panel") or data["latest"]
        assert json.loads(text) == data
        assert len(text) < 8_000
        assert len(verdict["findings"]) == 8
        assert verdict["findings_left_out"] > 0
        assert "\x1b" not in verdict["recommendation"]


def test_records_are_resources_and_long_lists_come_in_pages(project, agent):
    made = Council(project.root).record("Ship on Tuesdays", "Fridays hurt.")
    Council(project.root).outcome(made.id, "good", "Quiet weekends.")
    project.commit("Add ADRs", {f"docs/adr/{n:04}-café {n}.md": ADR for n in range(1, 211)})
    first = agent.ask("list_resources")
    second = agent.ask("list_resources", cursor=first.next_cursor)
    uris = {each.name: each.uri for each in [*first.resources, *second.resources]}
    assert (len(uris), second.next_cursor) == (211, None)

    def read(uri):
        return agent.ask("read_resource", uri).contents[0].text

    assert uris[made.id] == agent.call("show", id=made.id)["uri"]
    assert all(words in read(uris[made.id]) for words in ("Fridays hurt.", "Quiet weekends."))
    assert "Keep `shop/orders.py` simple." in read(uris["docs/adr/0007-café 7.md"])
    template = agent.ask("list_resource_templates").resource_templates[0].uri_template
    assert read(template.format(id="last")) == read(uris[made.id])

    listed = agent.call("list")
    assert (listed["total"], len(listed["decisions"])) == (211, 20)
    assert len(agent.call("list", offset=200)["decisions"]) == 11


def test_nothing_outside_the_repository_is_reached(project, seat, tmp_path):
    server = seat()
    outside = tmp_path / "outside.txt"
    outside.write_text("Not for the panel.")
    (project.root / "link.txt").symlink_to(outside)
    with connect(tmp_path, "--repo", str(project.root / "shop")) as agent:
        assert agent.call("why", path="shop/auth.py")["total"] == 0  # counted from the root
        for path in ("../outside.txt", str(outside)):
            assert "outside the repository" in agent.error("why", path=path)
            assert "outside the repository" in agent.error("list", path=path)
        for path in ("../outside.txt", str(outside), "link.txt"):
            assert "outside the repository" in agent.error("decide", question="Q?", files=[path])
        for uri in (outside.as_uri(), "council://decisions/..%2F..%2F..%2Foutside.txt"):
            with pytest.raises(MCPError):
                agent.ask("read_resource", uri)
        assert "not a branch" in agent.error("check", base=f"--output={outside}")
        assert "`repo`" in agent.error("list", repo=str(tmp_path))
    assert server.received == []
    assert outside.read_text() == "Not for the panel."


def test_mistakes_get_a_message_and_the_server_carries_on(project, home, agent):
    assert "`size`: Input should be less than or equal to 8" in agent.error("decide", size=9)
    assert "`rating`" in agent.error("outcome", id="last", rating="great")
    assert "`show` takes: id." in agent.error("show")
    assert "No decision is recorded" in agent.error("revisit", id="last")
    assert "The question is empty" in agent.error("decide", question=" ")
    for tool, arguments in [("why", {"path": "a\0b"}), ("check", {"base": "a\0b"})]:
        assert "NUL" in agent.error(tool, **arguments)
    with pytest.raises(MCPError, match="No such tool"):
        agent.call("merge")
    (home / "council.toml").write_text("sise = 3")
    assert "Did you mean `size`?" in agent.error("list")
    (home / "council.toml").unlink()
    shutil.rmtree(project.root / ".git")
    assert "not in a git repository" in agent.error("due")
    project.git("init", "-q")
    assert agent.call("due")["total"] == agent.call("check")["total"] == 0


def test_the_documented_arguments_are_the_real_ones():
    page = (Path(__file__).parents[2] / "docs/agents.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", page, re.MULTILINE))
    named = {tool: set(re.findall(r"`(\w+)`", text)) for tool, text in rows.items()}
    named["decide"] = (named["decide"] | named["revisit"]) - {"revisit", "id"}
    assert named == {name: set(tool.model_fields) for name, tool in TOOLS.items()}


def test_an_existing_adr_is_redacted(project, agent):
    token = "ghp_" + "aB3" * 12
    adr = "# 1. Use a token\n\n## Status\n\nAccepted\n\n"
    adr += f"## Decision\n\n`shop/auth.py` sends {token}.\n"
    project.commit("Decide", {"docs/adr/0001-token.md": adr})
    answer = str(agent.call("why", path="shop/auth.py"))
    assert ("sends" in answer, token in answer) == (True, False)
