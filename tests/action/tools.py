"""Outside references that are too large to commit. Each is fetched once, into the user's cache."""

import json
import shutil
import subprocess
import tarfile
import tempfile
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from tests.conftest import REAL_ENVIRON
from tests.support.needs import needs

_CACHE = user_cache_path("council-tests")
_OPENAPI = "@octokit/openapi@24.0.0"
_ACTIONLINT = "github.com/rhysd/actionlint/cmd/actionlint@v1.7.12"


def program(name):
    return shutil.which(name, path=REAL_ENVIRON["PATH"])


def _run(*command, cwd=None, **env):
    done = subprocess.run(command, cwd=cwd, env=REAL_ENVIRON | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def _locked():
    _CACHE.mkdir(parents=True, exist_ok=True)
    return FileLock(_CACHE / "action.lock")


@cache
def openapi():
    """GitHub's own description of its REST API."""
    file = _CACHE / f"github-openapi-{_OPENAPI.rpartition('@')[2]}.json"
    with _locked(), tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
        if not file.exists():
            needs(program("npm"), f"npm, to fetch {_OPENAPI}")
            _run(program("npm"), "pack", "--silent", _OPENAPI, cwd=scratch)
            with tarfile.open(next(Path(scratch).glob("*.tgz")), "r|gz") as archive:
                member = next(m for m in archive if m.name.endswith("/api.github.com.json"))
                Path(scratch, "whole").write_bytes(archive.extractfile(member).read())
            Path(scratch, "whole").replace(file)
    return json.loads(file.read_bytes())


def actionlint():
    folder = _CACHE / "actionlint"
    fetched = folder / "bin" / "actionlint"
    if found := program("actionlint"):
        return found
    with _locked():
        if fetched.exists():
            return fetched
        if conda := program("micromamba") or program("conda"):
            channel = ("--override-channels", "-c", "conda-forge")
            _run(conda, "create", "-y", "-q", "-p", folder, *channel, "actionlint")
        else:
            needs(program("go"), "actionlint, or micromamba, conda or go to fetch it")
            _run(program("go"), "install", _ACTIONLINT, GOBIN=str(fetched.parent))
    return fetched
