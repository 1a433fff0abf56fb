"""action.yml, its install step, and the workflows that use it."""

import json
import re
import shutil
import subprocess

import pytest

from council.app.setup.workflow_file import PLACEHOLDER, WORKFLOW, action_reference, write_workflow
from council.forges.github.inputs import Inputs
from council.model.errors import CouncilError
from tests.action.runner import ACTION, ROOT, install_environment
from tests.action.tools import actionlint

MANUAL = (ROOT / "docs/github-action.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)


def test_actionlint_passes_every_workflow(project):
    """As a local action, so that actionlint also reads action.yml and checks the inputs."""
    shutil.copytree(ROOT / ".github", project.root / ".github")
    project.write({".council-action/action.yml": (ROOT / "action.yml").read_bytes()})
    for number, text in enumerate(EXAMPLES):
        local = text.replace(PLACEHOLDER, "./.council-action")
        project.write({f".github/workflows/example-{number}.yml": local})
    done = subprocess.run([actionlint()], cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_inputs_agree_between_the_action_the_code_and_the_manual():
    (step,) = [each for each in ACTION["runs"]["steps"] if each.get("id") == "council"]
    for name, declared in ACTION["inputs"].items():
        field = name.replace("-", "_")
        assert step["env"][f"INPUT_{field.upper()}"] == f"${{{{ inputs.{name} }}}}"
        assert f"`{name}`" in MANUAL
        if "default" in declared and name != "token":
            assert Inputs(**{field: declared["default"]}) == Inputs()
    assert all(name.replace("_", "-") in ACTION["inputs"] for name in Inputs.model_fields)


def test_the_install_takes_nothing_from_the_pull_request(hub, critics, tmp_path):
    ran = tmp_path / "ran"
    module = f"open({str(ran)!r}, 'w')\n"
    hub.push(
        {
            **dict.fromkeys(("pip/__main__.py", "sitecustomize.py", "setuptools.py"), module),
            **dict.fromkeys(("uv.toml", "pyproject.toml", ".python-version"), "[not valid"),
        }
    )
    job = hub.job(install=install_environment(tmp_path / "action"))
    job.env["PYTHONPATH"] = str(hub.checkout.root)
    assert job.start().outputs["verdict"] == "revise", job.log
    assert not ran.exists()
    assert hub.checkout.git("status", "--porcelain", "--ignored") == ""


def test_the_written_workflow_is_the_manuals_and_replaces_nothing(project, monkeypatch):
    monkeypatch.setattr("council.app.setup.workflow_file.installed_from", lambda: "")
    assert f"replace {PLACEHOLDER}" in write_workflow(project.root)
    assert project.read(WORKFLOW) == EXAMPLES[0]
    project.write({WORKFLOW: "mine"})
    assert "left as it is" in write_workflow(project.root)
    assert project.read(WORKFLOW) == "mine"


def test_the_workflow_is_not_written_through_a_link(project, home):
    (project.root / ".github").symlink_to(home)
    with pytest.raises(CouncilError, match="leads out of the repository"):
        write_workflow(project.root)


@pytest.mark.parametrize(
    ("url", "commit", "reference"),
    [
        ("https://github.com/acme/council.git", "abc123", "acme/council@abc123"),
        ("ssh://git@github.com/acme/council", "abc123", "acme/council@abc123"),
        ("https://github.com/acme/council/archive/refs/tags/v1.2.zip", None, "acme/council@v1.2"),
        ("https://github.com.example.invalid/acme/council", "abc123", None),
        ("file:///home/me/council", None, None),
    ],
)
def test_the_uses_line_follows_where_council_was_installed_from(url, commit, reference):
    origin = {"url": url} | ({"vcs_info": {"commit_id": commit}} if commit else {})
    assert action_reference(json.dumps(origin)) == reference
