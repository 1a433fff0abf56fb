"""A real git repository, with council run in it as a user would run it."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support import preloaded

COUNCIL = [sys.executable, "-m", "council"]


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Project:
    def __init__(self, root: Path, init=True):
        self.root = root
        if init:
            root.mkdir(parents=True)
            self.git("init", "-q", "-b", "main")

    def git(self, *arguments, check=True, env=None):
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.root,
            capture_output=True,
            env={**os.environ, **(env or {})},
        )
        assert not check or done.returncode == 0, done.stderr.decode()
        return done.stdout.decode(errors="backslashreplace").strip()

    def write(self, files):
        """Text or bytes by path; None deletes the file."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, message, files=None, date=None):
        self.write(files or {})
        self.git("add", "-A")
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else None
        self.git("commit", "-q", "--allow-empty", "-m", message, env=dates)
        return self.git("rev-parse", "HEAD")

    def clone(self, target: Path, *options):
        self.git("clone", "-q", *options, self.root.as_uri(), str(target))
        return Project(target, init=False)

    def start(self, *arguments, cwd=".", env=None, **options):
        return subprocess.Popen(
            [*COUNCIL, *arguments],
            cwd=self.root / cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            **options,
        )

    def council(self, *arguments, code=0, stdin="", timeout=120, **how):
        """Runs council and checks its exit code; `code=None` accepts any."""
        if preloaded.AVAILABLE and how.keys() <= {"cwd"}:
            result = Result(
                *preloaded.run(arguments, self.root / how.get("cwd", "."), stdin, timeout)
            )
        else:
            result = self._run_new_python(arguments, stdin, timeout, how)
        assert "Traceback" not in result.err, result.err
        assert code in (None, result.code), f"exit {result.code}\n{result.out}\n{result.err}"
        return result

    def _run_new_python(self, arguments, stdin, timeout, how):
        process = self.start(*arguments, **how)
        try:
            out, err = process.communicate(stdin, timeout=timeout)
        finally:
            process.kill()
        return Result(process.returncode, out, err)

    def decide(self, *arguments, **how):
        return self.council("decide", "--json", *arguments, **how).json

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def entries(self):
        return sorted(path.parent for path in self.root.glob(".council/decisions/**/meta.json"))
