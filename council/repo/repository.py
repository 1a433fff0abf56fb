"""A git repository, and the one place where git is run."""

import hashlib
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from types import ModuleType
from typing import IO, Any
from weakref import WeakSet

from council.model.errors import CouncilError

# Reading must give the same output under any user settings, and must take no locks.
_NEUTRAL_CONFIG = (
    "color.ui=false",
    "core.attributesFile=" + os.devnull,
    "core.bigFileThreshold=512m",
    "core.fsmonitor=false",
    "core.packedGitLimit=160m",  # or reading one tree can map a whole pack into memory
    "core.packedGitWindowSize=2m",
    "core.quotePath=false",
    "diff.indentHeuristic=true",
    "diff.orderFile=" + os.devnull,
    "diff.renameLimit=1000",
    "diff.suppressBlankEmpty=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showSignature=false",
)
_NEUTRAL_ENVIRONMENT = {
    "GIT_DIFF_OPTS": "",
    "GIT_OPTIONAL_LOCKS": "0",
    **{f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")},
}
_ESCAPED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")
_OBJECT_FOLDERS: WeakSet[tempfile.TemporaryDirectory[str]] = WeakSet()


class GitError(CouncilError):
    def __init__(self, command: str, stderr: str) -> None:
        lines = stderr.strip().splitlines() or ["it gave no reason"]
        reason = next((line for line in lines if line.startswith("fatal:")), lines[-1])
        super().__init__(f"git {command} failed: {reason.removeprefix('fatal: ')}")
        self.stderr = stderr


def load_gitpython() -> ModuleType:
    """Import GitPython on first use. It cannot load without git, and `council doctor` must."""
    try:
        import git
    except ImportError as error:
        raise CouncilError("git was not found.", "Install git 2.30 or later.") from error
    return git


def git_version() -> tuple[int, ...]:
    return tuple(load_gitpython().Git().version_info)


def decode(output: bytes) -> str:
    """Bytes that are not UTF-8 become `\\xNN`, so that any path or line can be shown and stored."""
    return output.decode(errors="backslashreplace")


def to_os_path(path: str) -> str:
    """The inverse of `decode`, for handing a path back to git or the file system."""
    encoded = path.encode(errors="surrogateescape")
    return os.fsdecode(_ESCAPED_BYTE.sub(lambda match: bytes.fromhex(match[1].decode()), encoded))


def literal(path: str) -> str:
    """A pathspec that matches this path alone, whatever characters it holds."""
    return f":(literal){to_os_path(path)}"


def excluding(path: str) -> str:
    return f":(exclude,literal){to_os_path(path)}"


def named_within(folder: str, name: str, magic: str = "glob") -> str:
    """A pathspec for the files of this name, at any depth in the folder."""
    return f":({magic}){_escaped(folder)}/**/{name}"


def _escaped(path: str) -> str:
    return re.sub(r"[][*?\\]", r"\\\g<0>", to_os_path(path))


def may_skip(records: str) -> bool:
    """Whether a search of the files may skip the records folder: only under `.council/`.

    Skipping the records saves much time, but a folder that a repository chose could be any.
    """
    return records.startswith(".council/")


def skipping_default_records(records: str) -> list[str]:
    """Pathspecs that skip the records, where that is safe."""
    return [excluding(records)] if may_skip(records) else []


def skipping_entries(records: str) -> tuple[str, ...]:
    """`ls-files` options that skip the entries, of which there may be thousands."""
    return ("-x", f"/{_escaped(records)}/*/") if records else ()


def _raise_if_failed(command: str, process: Any) -> None:
    """Raises git's error. Call it only once all the output has been read."""
    if not process.stdout.read(1):
        stderr = process.stderr.read()
        if process.proc.wait():  # GitPython's own `wait` raises an error of its own
            raise GitError(command, decode(stderr))


def _is_writable(folder: Path) -> bool:
    """Find out by trying, since `os.access` does not see every sandbox's rules."""
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def remove_temporary_objects() -> None:
    """Cleans up after read-only repositories, for a process that ends without a normal exit."""
    for folder in list(_OBJECT_FOLDERS):
        folder.cleanup()


class Repository:
    def __init__(self, start: Path) -> None:
        self._git = load_gitpython().Git(start)
        self._temporary: tempfile.TemporaryDirectory[str] | None = None
        try:
            places = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir")
            found = self.run("rev-parse", *places, "--git-path", "objects", "--show-object-format")
        except GitError as error:
            if "not a git repository" not in error.stderr:
                raise
            remedy = "Run council inside one, or start one with `git init`."
            raise CouncilError("This folder is not in a git repository.", remedy) from None
        root, git_dir, common_dir, objects, object_format = os.fsdecode(found).splitlines()
        self.root = Path(root)
        self.git_dir = Path(git_dir)
        self.common_dir = (start / common_dir).resolve()
        self.cache_dir = self.common_dir / "council"  # disposable, and shared by worktrees
        self.worktree_cache = self.git_dir / "council"  # likewise, but this worktree's own
        self.damage_seen = False  # some history could not be read, and was done without
        self.unread_history: str | None = None  # this commit and its ancestors are not indexed
        self._object_format = object_format
        self.empty_tree = self.object_id("tree", b"")
        # Calls a function of this repository whose result cannot change, and keeps the last few.
        self.cached = lru_cache(maxsize=8)(lambda read, *arguments: read(self, *arguments))
        self._git = load_gitpython().Git(self.root)
        self.objects_dir = (start / objects).resolve()
        self.read_only = not _is_writable(self.objects_dir)
        if self.read_only:
            with suppress(OSError):  # with no temporary folder, committed code can still be read
                self._write_objects_elsewhere()

    def _write_objects_elsewhere(self) -> None:
        """Send new objects to a temporary folder, as reading uncommitted edits makes some."""
        self._temporary = tempfile.TemporaryDirectory(prefix="council-objects-")
        _OBJECT_FOLDERS.add(self._temporary)
        alternates = Path(self._temporary.name, "info", "alternates")
        alternates.parent.mkdir()
        alternates.write_bytes(os.fsencode(self.objects_dir) + b"\n")
        self._git.update_environment(GIT_OBJECT_DIRECTORY=self._temporary.name)

    def run(
        self,
        *arguments: str,
        stdin: bytes | None = None,
        env: Mapping[str, str] | None = None,
        allow: tuple[int, ...] = (),
        as_user: bool = False,
        detached: bool = False,
    ) -> bytes:
        """Git's output. `allow` lists harmless exit codes; `as_user` keeps the user's settings;
        a `detached` git outlives a signal to council's process group."""
        process = self._start(arguments, subprocess.PIPE, env, as_user, detached)
        stdout, stderr = process.communicate(stdin or b"")
        if process.returncode not in (0, *allow):
            command = next(each for each in arguments if each != "-c" and "=" not in each)
            raise GitError(command, decode(stderr or stdout[-2000:]))
        return bytes(stdout)

    def text(self, *arguments: str, allow: tuple[int, ...] = ()) -> str:
        return decode(self.run(*arguments, allow=allow)).strip()

    def names(self, *arguments: str) -> list[str]:
        """The output of a command run with `-z`."""
        return decode(self.run(*arguments)).split("\0")[:-1]

    @contextmanager
    def stream(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> Iterator[IO[bytes]]:
        """Git's output as it comes. Leaving before its end stops git."""
        with tempfile.TemporaryFile() as source:
            source.write(stdin)
            source.seek(0)
            process = self._start(arguments, source, env)
            try:
                yield process.stdout
            except (EOFError, ValueError, LookupError, StopIteration):  # the output broke off
                _raise_if_failed(arguments[0], process)
                raise
            else:
                _raise_if_failed(arguments[0], process)
            finally:
                process.kill()
                process.communicate()

    @contextmanager
    def interactive(self, *arguments: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The input and output of a git command that answers one request at a time."""
        process = self._start(arguments, subprocess.PIPE)
        try:
            yield process.stdin, process.stdout
        finally:
            process.kill()
            process.communicate()

    def _start(
        self,
        arguments: tuple[str, ...],
        stdin: object,
        env: Mapping[str, str] | None = None,
        as_user: bool = False,
        detached: bool = False,
    ) -> Any:
        settings = [] if as_user else [word for each in _NEUTRAL_CONFIG for word in ("-c", each)]
        if self._temporary:  # Git LFS stores each file that it hashes
            settings += ["-c", f"lfs.storage={self._temporary.name}/lfs"]
        if arguments[0] == "diff-tree" and "-p" not in arguments:
            # It would load the whole index, for attributes that only a patch needs.
            env = {"GIT_INDEX_FILE": str(self.git_dir / "no-index"), **(env or {})}
        execute: Any = self._git.execute
        try:
            return execute(
                ["git", *settings, *arguments],
                istream=stdin,
                as_process=True,
                start_new_session=detached,
                env={**_NEUTRAL_ENVIRONMENT, **(env or {})},
            )
        except (load_gitpython().GitCommandNotFound, OSError, ValueError) as error:
            reason = f"it could not be started ({error.__cause__ or error})"
            raise GitError(arguments[0], reason) from None

    def object_id(self, kind: str, content: bytes) -> str:
        """The id that git gives this content. Nothing is stored."""
        stored = b"%b %d\0%b" % (kind.encode(), len(content), content)
        return hashlib.new(self._object_format, stored).hexdigest()

    def resolve(self, ref: str, kind: str = "commit") -> str | None:
        spec = f"{ref}^{{{kind}}}"
        found = self.text("rev-parse", "-q", "--verify", "--end-of-options", spec, allow=(1, 128))
        return found or None

    def tree_of(self, commit: str | None) -> str:
        return self.text("rev-parse", f"{commit}^{{tree}}") if commit else self.empty_tree

    def head(self) -> str | None:
        """The id of HEAD, or None before the first commit."""
        return self.resolve("HEAD")

    def branch(self) -> str | None:
        """The current branch, or None on a detached HEAD."""
        ref = self.text("symbolic-ref", "-q", "HEAD", allow=(1,))
        return ref.removeprefix("refs/heads/") or None

    def author(self) -> str:
        """The name git would commit under. Email addresses stay out of records."""
        identity = self.text("var", "GIT_AUTHOR_IDENT", allow=(128,))
        return identity.rpartition(" <")[0] or "unknown"

    @property
    def shallow(self) -> bool:
        return (self.common_dir / "shallow").exists()

    @property
    def sparse(self) -> bool:
        """Whether the work tree may lack files that are tracked."""
        return self.text("config", "--type=bool", "core.sparseCheckout", allow=(1,)) == "true"

    @property
    def partial(self) -> bool:
        """Whether this is a partial clone, where git fetches an absent object when it is read."""
        return bool(self._promisor_config)

    @property
    def treeless(self) -> bool:
        """Whether this is a partial clone that lacks old trees as well as old files."""
        return "tree:" in self._promisor_config

    @cached_property
    def _promisor_config(self) -> str:
        if not any((self.common_dir / "objects" / "pack").glob("*.promisor")):
            return ""
        keys = r"^(remote\..*\.(promisor|partialclonefilter)|extensions\.partialclone)$"
        return self.text("config", "--get-regexp", keys, allow=(1,))
