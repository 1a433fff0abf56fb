"""The job that `council init --gitlab` writes, run by gitlab-ci-local against a local GitLab."""

import json
import os
import subprocess

import pytest
import yaml

from council.app.setup.ci_files import JOB
from tests.action.conftest import FIXED, critics  # noqa: F401
from tests.action.runner import install_environment
from tests.forges.conftest import lab  # noqa: F401
from tests.vendors.namespace import system_tool
from tests.vendors.programs import install

pytestmark = pytest.mark.vendors


def test_the_job_gates_and_leaves_what_the_next_push_needs(lab, critics, seat, vendor_store):  # noqa: F811
    system_tool("rsync")  # gitlab-ci-local copies the checkout with it
    lab.project.council("init", "--gitlab", "--no-skill")
    lab.project.commit("Add the job")
    lab.push()
    package = lab.folder / "package"
    variables = lab.start_job() | {"COUNCIL_PACKAGE": package, "COUNCIL_GATE": "true"}
    variables["COUNCIL_PANEL"] = ",".join(critics.scripts)  # so that no real seat is looked for
    # For a job with an image, gitlab-ci-local names the container's folder even in a shell.
    variables["CI_PROJECT_DIR"] = "."
    command = [install("node", vendor_store), install("gitlab-ci-local", vendor_store)]
    command += ["--force-shell-executor", "--shell-isolation", "--no-artifacts-to-source"]
    command += [f"--variable={name}={value}" for name, value in variables.items()]
    environ = os.environ | install_environment(package)
    done = subprocess.run(command, cwd=lab.checkout.root, env=environ, capture_output=True)
    log = (done.stdout + done.stderr).decode()
    print(log)
    assert done.returncode == 1
    assert "The gate did not pass" in log
    state = lab.checkout.root / ".gitlab-ci-local"
    # gitlab-ci-local exports no Code Quality report, so it is read where the job declares it.
    declared = yaml.safe_load(lab.project.read(JOB))["council"]["artifacts"]["reports"]
    report = state / "builds/council" / declared["codequality"]
    assert [each["severity"] for each in json.loads(report.read_text())] == ["blocker"]
    lab.upload(state / "artifacts/council")

    seat()
    lab.push(FIXED)
    lab.run(gate="true")
    assert "revise → approve · 1 fixed" in lab.comment
    assert len(list(lab.checkout.root.glob("council-record/**/meta.json"))) == 2
