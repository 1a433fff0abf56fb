import re
import shlex

import pytest
import typer
import yaml

from council.app.setup import skill
from council.app.setup.skill import install_skill, skill_text
from council.cli.main import build_app
from council.mcp.tools import TOOLS
from council.model.errors import CouncilError

AGENTS, CLAUDE = (f"{folder}/skills/council/SKILL.md" for folder in (".agents", ".claude"))
SPANS = re.findall(r"`([^`]+)`", skill_text())


def test_the_skill_follows_the_agent_skills_format(project):
    install_skill(project.root, user=False)
    start, header, body = project.read(AGENTS).split("---\n", 2)
    fields = yaml.safe_load(header)
    assert (start, fields["name"]) == ("", "council")
    assert fields.keys() <= {"name", "description", "license", "compatibility", "metadata"}
    assert 0 < len(fields["description"]) <= 1024
    assert 0 < len(fields["compatibility"]) <= 500
    assert body.count("\n") < 500


def test_every_command_that_it_names_parses():
    commands = [shlex.split(span)[1:] for span in SPANS if span.startswith("council ")]
    options = [["decide", *shlex.split(span)] for span in SPANS if span.startswith("--")]
    assert len(commands) > 15
    assert len(options) > 12
    for words in commands + options:
        command = typer.main.get_command(build_app())
        while hasattr(command, "commands"):
            command, words = command.commands[words[0]], words[1:]
        command.make_context("council", words)


def test_every_tool_and_argument_that_it_names_exists():
    listed = re.search(r"MCP tools \((.*?)\)", skill_text(), re.DOTALL)[1]
    assert re.findall(r"`(\w+)`", listed) == list(TOOLS)
    named = re.findall(r"^\|.*`--.*\| `(\w+)` \|$", skill_text(), re.MULTILINE)
    assert len(named) > 10
    assert set(named) <= TOOLS["decide"].model_fields.keys()


def test_the_setting_that_it_names_turns_suggestions_off(project):
    read, write = (shlex.split(span)[1:] for span in SPANS if span.startswith("council config"))
    assert project.council(*read).out.strip() == "true"
    project.council(*write)
    assert project.council(*read).out.strip() == "false"


def test_an_update_replaces_only_unedited_copies(project, monkeypatch):
    assert install_skill(project.root, False) == [f"Installed {AGENTS}.", f"Installed {CLAUDE}."]
    # As a checkout on Windows, or an editor, may leave it.
    project.write({AGENTS: "\ufeff" + project.read(AGENTS).replace("\n", "\r\n")})
    assert all(line.endswith("up to date.") for line in install_skill(project.root, False))

    edited = project.read(CLAUDE) + "Always seat a skeptic.\n"
    project.write({CLAUDE: edited})
    monkeypatch.setattr(skill, "skill_text", lambda: "A newer skill.")
    updated, kept = install_skill(project.root, False)
    assert (updated, kept.split(". ")[0]) == (f"Updated {AGENTS}.", f"Kept your edited {CLAUDE}")
    assert project.read(AGENTS).startswith("A newer skill.")
    assert project.read(CLAUDE) == edited

    project.write({AGENTS: project.read(AGENTS).replace("newer", "better"), CLAUDE: b"\xff mine"})
    assert all(line.startswith("Kept") for line in install_skill(project.root, False))


@pytest.mark.parametrize("link", [".claude", ".claude/skills/council", CLAUDE])
@pytest.mark.parametrize("leads_to", ["../elsewhere", ".git/hooks/new"])
def test_a_link_is_not_followed_out(project, link, leads_to):
    (project.root / link).parent.mkdir(parents=True, exist_ok=True)
    (project.root / link).symlink_to(project.root / leads_to)
    installed, skipped = install_skill(project.root, False)
    assert (installed, skipped.split(":")[0]) == (f"Installed {AGENTS}.", f"Skipped {CLAUDE}")
    assert not (project.root / leads_to).exists()


def test_folders_that_are_shared_or_in_the_way(project):
    (project.root / ".claude").symlink_to(".agents")
    assert install_skill(project.root, False)[1] == f"{CLAUDE} is up to date."
    (project.root / ".claude").unlink()
    project.write({".claude": "a file"})
    assert install_skill(project.root, False)[1] == f"Skipped {CLAUDE}: Not a directory."


def test_installing_for_the_user(project, home, tmp_path, monkeypatch):
    assert install_skill(project.root, True) == [f"Installed ~/{AGENTS}.", f"Installed ~/{CLAUDE}."]
    assert (home / CLAUDE).read_text(encoding="utf-8").startswith(skill_text())
    assert project.git("status", "--porcelain") == ""
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "moved"))
    install_skill(None, True)
    assert (tmp_path / "moved/skills/council/SKILL.md").exists()
    with pytest.raises(CouncilError, match="needs a git repository"):
        install_skill(None, False)
