import json
import os
import sys

import pytest
from typer.testing import CliRunner

from council.cli.main import build_app
from council.model.errors import CouncilError
from tests.support.project import Result


@pytest.fixture
def council(tmp_path, monkeypatch, home):
    """Runs a command in this process, outside any repository unless the test changes folder."""
    monkeypatch.chdir(home)

    def run(*arguments, code=0):
        done = CliRunner().invoke(build_app(arguments[0]), arguments)
        result = Result(done.exit_code, done.stdout, done.stderr)
        if isinstance(done.exception, CouncilError):
            result = Result(done.exception.exit_code, done.stdout, str(done.exception))
        elif done.exception and not isinstance(done.exception, SystemExit):
            raise done.exception
        assert result.code == code, result
        return result

    return run


@pytest.fixture
def program(tmp_path, monkeypatch, home):
    """Puts a stand-in on PATH. It logs its arguments and folder, then runs `body`."""
    folder = tmp_path / "programs"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def install(name, body=""):
        log = folder / f"{name}.log"
        note = f"print(json.dumps([os.getcwd(), *sys.argv[1:]]), file=open({str(log)!r}, 'a'))"
        (folder / name).write_text(f"#!{sys.executable} -IS\nimport json, os, sys\n{note}\n{body}")
        (folder / name).chmod(0o755)
        return lambda: list(map(json.loads, log.read_text().splitlines())) if log.exists() else []

    return install
