"""action.yml, its install step, and the workflows that use it."""

import json
import re
import shutil
import subprocess
import sysconfig

import pytest
import yaml

from council.app.setup.ci_files import PLACEHOLDER, WORKFLOW, action_reference, write_workflow
from council.forges.github.run import Inputs
from council.model.errors import CouncilError
from tests.action.runner import ACTION, ROOT, install_environment
from tests.action.tools import actionlint, program
from tests.support.scripts import Script, finding

MANUAL = (ROOT / "docs/github-action.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)


def test_actionlint_passes_every_workflow(project):
    """As a local action, so that actionlint also reads action.yml and checks the inputs."""
    shutil.copytree(ROOT / ".github", project.root / ".github")
    project.write({".council-action/action.yml": (ROOT / "action.yml").read_bytes()})
    for number, text in enumerate(EXAMPLES):
        local = text.replace(PLACEHOLDER, "./.council-action")
        project.write({f".github/workflows/example-{number}.yml": local})
    command = [actionlint(), "-ignore", 'unexpected key "queue"']  # newer than actionlint 1.7.12
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_zizmor_passes_the_action_and_every_workflow(project):
    shutil.copytree(ROOT / ".github", project.root / ".github")
    shutil.copy(ROOT / "action.yml", project.root)
    for number, text in enumerate(EXAMPLES):
        pinned = text.replace(PLACEHOLDER, f"acme/council@{'a' * 40}")
        project.write({f".github/workflows/example-{number}.yml": pinned})
    zizmor = shutil.which("zizmor", path=sysconfig.get_path("scripts")) or program("zizmor")
    command = [zizmor, "--offline", "--strict-collection", project.root]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("text", [*EXAMPLES, (ROOT / WORKFLOW).read_text()], ids=range(3))
def test_workflows_serve_merge_queues_and_new_bases_and_drop_no_command(text):
    workflow = yaml.load(text, yaml.BaseLoader)
    assert "merge_group" in workflow["on"]
    assert "edited" in workflow["on"]["pull_request"]["types"]
    if "issue_comment" in workflow["on"]:
        assert workflow["jobs"]["council"]["concurrency"]["queue"] == "max"


def test_a_merge_queue_is_not_blocked(hub):
    run = hub.run(name="merge_group", event={"action": "checks_requested"}, gate="true")
    assert run.outputs["verdict"] == "skipped"


def test_a_new_base_is_judged_again_but_a_new_title_is_not(hub, seat):
    """The pull request is first stacked on its own first commit, which has the bug."""
    hub.project.git("push", "-q", "hub", "HEAD:refs/heads/stack")
    hub.pull["base"]["ref"] = "stack"
    head = hub.push({"shop/limit.py": "LIMIT = 3\n"})
    stale = hub.remote.git("commit-tree", f"{head}^{{tree}}", "-p", "stack", "-p", head, "-m", "M")
    hub.remote.git("branch", "stale-test-merge", stale)
    how = {"gate": "true", "env": {"GITHUB_SHA": stale}}
    seat()
    first = hub.run(**how)
    assert first.outputs["verdict"] == "approve"

    server = seat(ash=Script("revise", [finding()]), birch=Script("revise", [finding()]))
    old_event, hub.pull["base"]["ref"] = hub.event, "main"
    edited = old_event | {"action": "edited", "before": None, "pull_request": hub.pull}
    assert hub.run(event=edited, code=1, **how).outputs["verdict"] == "revise"
    server.received.clear()
    assert hub.run(event=edited, code=1, **how).outputs["verdict"] == "revise"
    hub.run(event=old_event, again=first, code=1, **how)
    assert not server.received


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
    monkeypatch.setattr("council.app.setup.ci_files.installed_from", lambda: "")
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
