import re
from pathlib import Path

import council

RAW_GIT = re.compile(r"repo(sitory)?\.(run|text|names|stream|interactive)\(|\[\s*\"git\",")


def test_only_repo_runs_git():
    package = Path(council.__file__).parent
    running = {file for file in package.rglob("*.py") if RAW_GIT.search(file.read_text("utf-8"))}
    assert {file.parent for file in running} == {package / "repo"}
