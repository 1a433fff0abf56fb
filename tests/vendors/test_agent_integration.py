"""Real coding agents find the skill and use the MCP server. Run with `pytest -m vendors`."""

import json
import subprocess
import sys

import pytest

from council import Council
from tests.support.project import COUNCIL
from tests.support.scripts import Script, finding

pytestmark = pytest.mark.vendors

HEADLESS = {"claude": ["-p", "--allowedTools", "mcp__council", "Skill"], "codex": ["exec", "-"]}
# What docs/agents.md suggests for Codex, with the variables that keep a test in its scratch home.
CODEX_SERVER = """
required = true
env_vars = ["PYTHONPATH", "COUNCIL_CONFIG"]
default_tools_approval_mode = "approve"
"""


def calling(name, tool, **arguments):
    if name == "claude":
        return f"mcp__council__{tool}", arguments
    return "exec", f"text(await tools.mcp__council__{tool}({json.dumps(arguments)}))"


def run(project, *command):
    done = subprocess.run(
        command, cwd=project.root, input="Go on.", capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", HEADLESS)
@pytest.mark.parametrize("scope", [[], ["--user"]], ids=["project", "user"])
def test_the_agent_lists_the_skill(project, real_agent, mock_model, name, scope):
    program = real_agent(name)
    project.council("init", *scope)
    mock_model.answer = lambda request: "Done."
    if name == "claude":
        mock_model.plan = lambda request: [("Skill", {"skill": "council"})]
    run(project, program, *HEADLESS[name])
    assert "- council: " in mock_model.received[0].text
    if name == "claude":  # Codex lists a skill by its name and file alone
        assert "Convenes a panel of models" in mock_model.received[0].text
        assert "at most twice in a conversation" in mock_model.received[-1].text


@pytest.mark.parametrize("name", HEADLESS)
def test_the_agent_reads_the_log_and_convenes_a_panel(branch, real_agent, mock_model, home, name):
    program = real_agent(name)
    Council(branch.root).record("Only admins refund", "An audit asked.", paths=["shop/auth.py"])
    reply = home / "reply.json"
    reply.write_text(Script("reject", [finding()]).reply(""))
    command = json.dumps([sys.executable, "-c", f"print(open({str(reply)!r}).read())"])
    (home / "council.toml").write_text(
        f'[seats.house]\nprovider = "command"\ncommand = {command}\n'
    )
    run(branch, program, "mcp", "add", "council", "--", *COUNCIL, "mcp")
    if name == "codex":
        with (home / ".codex/config.toml").open("a") as settings:
            settings.write(CODEX_SERVER)
    mock_model.answer = lambda request: "Done."
    mock_model.plan = lambda request: [
        calling(name, "why", path="shop/auth.py"),
        calling(name, "decide", mode="quick", context="We were in a hurry."),
    ]
    run(branch, program, *HEADLESS[name])
    explained, decided = mock_model.received[-1].results
    assert "An audit asked." in explained
    assert "The check is inverted" in decided
    assert "docs(council): record decision" in branch.git("log", "-1", "--format=%s")
    assert len(branch.entries()) == 2
