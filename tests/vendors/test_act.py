"""The workflow that `council init --github` writes, and action.yml, run by act on this machine.

act runs in a namespace that holds only loopback. The nested actions are clones at their pinned
commits. act copies the work tree in place of running actions/checkout, which needs GitHub.
actions/upload-artifact finds its files, but act's artifact server refuses its request.
"""

import os
import platform
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from council.app.setup.ci_files import PLACEHOLDER, WORKFLOW
from tests.action.conftest import hub  # noqa: F401
from tests.action.github import PREFIX, REPOSITORY, TOKEN
from tests.action.runner import ACTION, ROOT, install_environment
from tests.conftest import REAL_ENVIRON
from tests.support.scripts import Script, finding
from tests.vendors.namespace import system_tool
from tests.vendors.programs import install

pytestmark = pytest.mark.vendors

COUNCIL = f"acme/council@{'a' * 40}"
TOOLS = ("bash", "sh", "env", "mktemp", "tar", "gzip", "realpath", "dirname")


def run(*command, **variables):
    subprocess.run(command, env=REAL_ENVIRON | variables, check=True)


def nested_actions(store):
    """Maps `owner/name@commit` to a clone at that commit, made on first use."""
    clones = {}
    for used in (step["uses"] for step in ACTION["runs"]["steps"] if "uses" in step):
        name, commit = re.fullmatch(r"([^/]+/[^/]+).*@(\w{40})", used).groups()
        clones[f"{name}@{commit}"] = folder = store / "actions" / commit
        if not (folder / "action.yml").exists():
            run("git", "init", "-q", folder)
            run("git", "-C", folder, "fetch", "--depth=1", f"https://github.com/{name}", commit)
            run("git", "-C", folder, "checkout", "-q", commit)
    return clones


def serve_inside(namespace, server):
    """Moves a running server into the namespace, and returns its new address."""
    server.shutdown()
    server.socket.close()
    server.socket = namespace.listen()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return f"http://127.0.0.1:{server.socket.getsockname()[1]}"


def cache_python(tool_cache):
    """Adds a Python that starts only with its library path, as on a self-hosted runner."""
    architecture = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    home = tool_cache / "Python" / platform.python_version() / architecture
    (home / "bin").mkdir(parents=True)
    (home / "lib").mkdir()
    home.with_suffix(".complete").touch()
    libc = re.search(r"/\S+/libc\.so\.6", Path("/proc/self/maps").read_text())[0]
    (home / "lib/libC.so.6").symlink_to(libc)
    standard_library = Path(os.__file__).parent
    (home / "lib" / standard_library.name).symlink_to(standard_library)
    python = home / "bin/python"
    python.write_bytes(Path(sys._base_executable).read_bytes().replace(b"libc.so.6", b"libC.so.6"))
    python.chmod(0o755)
    assert subprocess.run([python, "-V"], capture_output=True).returncode == 127


def test_the_action_reviews_gates_and_caches_its_record(
    hub,  # noqa: F811
    seat,
    server,
    namespace,
    vendor_store,
    tmp_path,
):
    act, uv = install("act", vendor_store), install("uv", vendor_store)
    action, tools, cache = tmp_path / "action", tmp_path / "tools", tmp_path / "act"
    install_environment(action)
    (action / "action.yml").write_bytes((ROOT / "action.yml").read_bytes())
    # The job has no network, so it installs from a cache that is filled here.
    packages = {"UV_CACHE_DIR": str(vendor_store / "uv-cache")}
    warm = ("--python", sys._base_executable, "--target", tmp_path / "packages", action)
    run(uv, "pip", "install", "-q", *warm, **packages)
    packages = {k: v for k, v in REAL_ENVIRON.items() if k.startswith("UV_")} | packages
    tools.mkdir()
    for program in (uv, install("node", vendor_store), *map(system_tool, TOOLS)):
        (tools / Path(program).name).symlink_to(program)
    cache_python(cache / "tool_cache")

    server.url = f"{serve_inside(namespace, server)}/v1"
    seat(ash=Script("revise", [finding()]), birch=Script("revise", [finding()]))
    job = hub.job()
    hub.checkout.council("init", "--github", "--no-skill")
    workflow = hub.checkout.read(WORKFLOW).replace(
        PLACEHOLDER, f"{COUNCIL}\n        with: {{gate: true}}"
    )
    hub.checkout.write({WORKFLOW: workflow})
    variables = {
        "GITHUB_API_URL": serve_inside(namespace, hub.github._api) + PREFIX,
        "GITHUB_REPOSITORY": REPOSITORY,
        "GITHUB_RUN_ATTEMPT": "2",  # so that the cache is looked in
    }
    command = [*namespace.enter, act, "pull_request", "--platform=ubuntu-latest=-self-hosted"]
    command += [f"--eventpath={job.env['GITHUB_EVENT_PATH']}", f"--secret=GITHUB_TOKEN={TOKEN}"]
    command += [f"--action-cache-path={cache}", "--container-daemon-socket=-"]
    command += [f"--artifact-server-path={tmp_path / 'artifacts'}"]
    command += ["--artifact-server-addr=127.0.0.1", "--cache-server-addr=127.0.0.1"]
    command += [f"--env={name}={value}" for name, value in variables.items()]
    repositories = nested_actions(vendor_store) | {COUNCIL: action}
    command += [f"--local-repository={name}={folder}" for name, folder in repositories.items()]
    environ = os.environ | packages | {"UV_OFFLINE": "1", "ACT_DISABLE_VERSION_CHECK": "1"}
    environ["PATH"] = f"{tools}:{environ['PATH']}"
    done = subprocess.run(command, cwd=hub.checkout.root, env=environ, capture_output=True)
    log = (done.stdout + done.stderr).decode()
    print(log)

    assert done.returncode == 1
    assert "The gate did not pass" in log
    assert "Council: revise" in hub.comment
    assert not hub.github.violations
    assert "Cache not found" in log
    assert "Cache saved" in log
    assert "Artifact name is valid" in log
    assert re.search(r"there will be \d+ files uploaded", log)
