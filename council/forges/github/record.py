"""Carries a record from run to run. A copy counts only if it has the hash in the comment."""

import hashlib
import io
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from council.app.workspace import Workspace
from council.forges.github.job import Job
from council.forges.github.memory import CommentState
from council.forges.github.payloads import Artifacts
from council.model.entry import Entry
from council.model.errors import CouncilError
from council.repo.files import inside
from council.repo.objects import list_tree
from council.repo.repository import Repository, literal, to_os_path
from council.store.entries import parse_entry
from council.store.history import files_at

Files = dict[str, bytes]

_FOLDER = "council-record"  # action.yml restores a re-run's copy here
_REPLIES = "replies"
_MOST_BYTES = 64_000_000  # of an artifact, packed or unpacked
_COPIES_TRIED = 3


@dataclass(frozen=True)
class RecordBundle:
    files: Files = field(default_factory=dict)  # by path from the repository's root
    replies: Files = field(default_factory=dict)  # by path within the spool

    @property
    def entries(self) -> list[Entry]:
        folders = [path.rpartition("/")[0] for path in self.files if path.endswith("/meta.json")]
        return [parse_entry(folder, _under(self.files, folder)) for folder in sorted(folders)]

    def lacking_in(self, repo: Repository, commit: str, folder: str) -> Files:
        """Nothing recorded is rewritten, so a file that the commit has is left as it is."""
        present = list_tree(repo, commit, literal(folder))
        return {path: content for path, content in self.files.items() if path not in present}

    def remembered(self, memory: CommentState, folder: str) -> CommentState:
        record = fingerprint(_under(self.files, folder))
        hashes = {"record": record, "replies": fingerprint(self.replies)}
        return memory.model_copy(update={"folder": folder if record else "", **hashes})


def fingerprint(files: Files) -> str:
    listing = sorted((path, hashlib.sha256(content).hexdigest()) for path, content in files.items())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest() if files else ""


def artifact_name(memory: CommentState) -> str:
    return f"council-{memory.record[:12]}{memory.replies[:12]}"


def recall(job: Job, repo: Repository, memory: CommentState, commit: str) -> RecordBundle:
    """The remembered record from `commit`, this run's last attempt or an artifact; else empty."""
    found = RecordBundle()
    if not (memory.record or memory.replies):
        return found
    for files in _copies(job, repo, memory, commit):
        own, replies = _under(files, memory.folder), _under(files, _REPLIES)
        if own and fingerprint(own) == memory.record:
            found = replace(found, files={f"{memory.folder}/{name}": own[name] for name in own})
        if replies and fingerprint(replies) == memory.replies:
            found = replace(found, replies=replies)
        if found.remembered(memory, memory.folder) == memory:
            break
    return found


def committed_files(repo: Repository, commit: str, folder: str) -> Files:
    return {f"{folder}/{name}": content for name, content in files_at(repo, commit, folder).items()}


def with_trusted_record(workspace: Workspace, record: RecordBundle) -> Workspace:
    """A workspace that knows the record's entries, and will not buy its replies again."""
    restore_replies(workspace.repo, record)
    return workspace.trusting(record.entries)


def restore_replies(repo: Repository, record: RecordBundle) -> None:
    _write(_spool(repo), record.replies)


def latest_replies(repo: Repository) -> Files:
    runs = sorted(_spool(repo).glob("*"), key=lambda folder: folder.stat().st_mtime)
    return {f"{run.name}/{name}": reply for run in runs[-1:] for name, reply in _read(run).items()}


def written(workspace: Workspace, earlier: RecordBundle, unfinished: bool = False) -> RecordBundle:
    """The earlier record with what this run added and, if a seat is still owed, its replies."""
    repo = workspace.repo
    added = repo.names("ls-files", "-z", "--others", "--", literal(workspace.settings.records))
    files = earlier.files | {path: (repo.root / to_os_path(path)).read_bytes() for path in added}
    return RecordBundle(files, latest_replies(repo) if unfinished else {})


def write_artifact(job: Job, record: RecordBundle, name: str, entry: Entry | None) -> None:
    """Lays out the artifact, so that unzipping it at the repository's root adds the record."""
    folder = job.temp / _FOLDER
    shutil.rmtree(folder, ignore_errors=True)
    replies = {f"{_REPLIES}/{path}": content for path, content in record.replies.items()}
    _write(folder, record.files | replies)
    if record.files or record.replies:
        job.result.outputs |= {"artifact-name": name, "artifact-path": str(folder)}
    if entry and f"{entry.path}/meta.json" in record.files:
        job.result.outputs["path"] = str(folder / entry.path)


def add_page(job: Job, workspace: Workspace, decision: str) -> None:
    from council.app.site import decision_page

    try:
        page = decision_page(workspace, decision)
    except CouncilError as error:  # the verdict must still be posted
        job.warn(f"The artifact has no HTML page. {error}")
    else:
        _write(job.temp / _FOLDER, {"decision.html": page.encode()})


def _copies(job: Job, repo: Repository, memory: CommentState, commit: str) -> Iterator[Files]:
    if memory.folder and repo.resolve(commit):
        yield committed_files(repo, commit, memory.folder)
    yield _read(job.temp / _FOLDER)
    with job.attempt("The earlier record could not be fetched."):
        listed = job.github.get(Artifacts, "/actions/artifacts", name=artifact_name(memory))
        usable = [a for a in listed.artifacts if not a.expired and a.size_in_bytes <= _MOST_BYTES]
        for artifact in usable[:_COPIES_TRIED]:
            yield _unzipped(job.github.download(f"/actions/artifacts/{artifact.id}/zip"))


def _unzipped(content: bytes) -> Files:
    """In memory only: any workflow run can upload an artifact under any name."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
            if sum(each.file_size for each in members) > _MOST_BYTES:
                return {}
            return {each.filename: archive.open(each).read(each.file_size) for each in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError):
        return {}


def _spool(repo: Repository) -> Path:
    return repo.cache_dir / "spool"


def _under(files: Files, folder: str) -> Files:
    prefix = f"{folder}/"
    return {path.removeprefix(prefix): files[path] for path in files if path.startswith(prefix)}


def _read(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _write(folder: Path, files: Files) -> None:
    for path, content in files.items():
        file = inside(folder, to_os_path(path))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
