"""Runs the steps of action.yml as a runner does, with stand-ins for the actions that it uses."""

import io
import re
import shutil
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from council.app.requests import Observer
from council.forges.github.run import run as run_in_process
from tests.action.github import TOKEN
from tests.action.tools import REAL_ENVIRON, program

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))


@dataclass
class Run:
    """One attempt at a job. Without `shell`, council's step is a call rather than a process."""

    github: object
    env: dict
    inputs: dict
    cache: Path
    shell: bool = False
    install: dict | None = None  # further variables for the install step, which then runs
    code: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)
    seconds: dict = field(default_factory=dict)  # by step

    def __post_init__(self):
        assert self.inputs.keys() <= ACTION["inputs"].keys()
        self._context = {
            "github.token": TOKEN,
            "github.run_id": self.env["GITHUB_RUN_ID"],
            "github.run_attempt": self.env["GITHUB_RUN_ATTEMPT"],
            "runner.temp": self.env["RUNNER_TEMP"],
        }
        for name, declared in ACTION["inputs"].items():
            value = self.inputs.get(name, self._fill(declared.get("default", "")))
            self._context[f"inputs.{name}"] = value

    def start(self):
        for step in ACTION["runs"]["steps"]:
            if self._wanted(step.get("if", "")):
                started = time.perf_counter()
                outputs = self._script(step) if "run" in step else self._action(step)
                self.seconds[step.get("id")] = time.perf_counter() - started
                prefix = f"steps.{step.get('id')}.outputs"
                self._context |= {f"{prefix}.{name}": text for name, text in outputs.items()}
        self.outputs = {name: self._fill(each["value"]) for name, each in ACTION["outputs"].items()}
        return self

    def _fill(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self._value(found[1]), str(text))

    def _value(self, name):
        return self._context.get(name, "") if name.startswith("steps.") else self._context[name]

    def _wanted(self, condition):
        always, test = condition.startswith("always() && "), condition.removeprefix("always() && ")
        name, other = re.fullmatch(r"(\S+) != '(.*)'", test).groups() if test else (None, None)
        return (always or not self.code) and (not test or self._value(name) != other)

    def _script(self, step):
        if step["id"] == "install" and not self.install:
            return {"python": sys.executable}
        assert step["shell"] == "bash"
        assert "${{" not in step["run"], "an expression would be pasted into the script"
        temp = Path(self.env["RUNNER_TEMP"])
        script, output, summary = (temp / f"{step['id']}.{kind}" for kind in ("sh", "out", "md"))
        script.write_text(step["run"])
        output.write_text("")
        summary.write_text("")
        env = self.env | {name: self._fill(text) for name, text in step["env"].items()}
        env |= {"GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(summary)}
        env |= self.install if step["id"] == "install" else {}
        if self.shell:
            command = [program("bash"), "--noprofile", "--norc", "-eo", "pipefail", script]
            streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
            done = subprocess.run(command, cwd=env["GITHUB_WORKSPACE"], env=env, **streams)
            self.code, self.log = done.returncode, self.log + done.stdout
        else:
            self.code = run_in_process(env, Observer()).exit_code
        self.summary += summary.read_text(encoding="utf-8")
        return dict(row.split("=", 1) for row in output.read_text(encoding="utf-8").splitlines())

    def _action(self, step):
        given = {name: self._fill(text) for name, text in step["with"].items()}
        match step["uses"].partition("@")[0]:
            case "actions/setup-python":
                return {"python-path": sys._base_executable}
            case "actions/upload-artifact":
                content = zipped(Path(given["path"]), given["include-hidden-files"] == "True")
                self.github.add_artifact(given["name"], content, self.env["GITHUB_RUN_ID"])
            case "actions/cache/save":
                shutil.copytree(given["path"], self.cache / given["key"])
            case "actions/cache/restore":
                for saved in sorted(self.cache.glob(f"{given['restore-keys']}*"))[-1:]:
                    shutil.copytree(saved, given["path"])
            case other:
                raise AssertionError(f"no stand-in for {other}")
        return {}


def zipped(folder, hidden=True):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.rglob("*"):
            name = file.relative_to(folder).as_posix()
            if file.is_file() and (hidden or "/." not in f"/{name}"):
                archive.write(file, name)
    return buffer.getvalue()


def install_environment(action_path):
    """Variables for a job that really installs: a copy of the Action, and the user's registry."""
    ignored = shutil.ignore_patterns("__pycache__")
    for name in ("council", "templates"):
        shutil.copytree(ROOT / name, action_path / name, ignore=ignored)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, action_path)
    registry = re.compile(r"HOME|PATH|(PIP|UV|SSL)_.*|.*_(PROXY|CA_BUNDLE)", re.IGNORECASE)
    kept = {name: value for name, value in REAL_ENVIRON.items() if registry.fullmatch(name)}
    return kept | {"GITHUB_ACTION_PATH": str(action_path)}
