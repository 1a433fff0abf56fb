"""Carries a record from run to run. A copy counts only if it has the hash in the comment."""

import hashlib
import io
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Self

from council.app.log.front_page import front_page_changes
from council.app.pull_request.job import Job
from council.app.pull_request.state import CommentState
from council.app.site.page import decision_page
from council.app.workspace import Workspace
from council.model.entry import DamagedEntry, Entry
from council.model.errors import CouncilError
from council.repo.detached import new_files
from council.repo.files import inside
from council.repo.objects import list_tree
from council.repo.repository import Repository, literal, to_os_path
from council.store.entries import parse_entry
from council.store.history import files_at

Files = dict[str, bytes]

ARTIFACT_FOLDER = "council-record"  # the CI job uploads it, and restores a re-run's copy here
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
        """Returns the files that the commit lacks, and its own top README brought up to date.

        No entry is rewritten, and whatever a person has written in that README stays.
        """
        present = list_tree(repo, commit, literal(folder))
        lacking = {path: content for path, content in self.files.items() if path not in present}
        for decision in _decision_folders(
            e for e in self.entries if f"{e.path}/meta.json" in lacking
        ):
            lacking |= _front_page(lacking | committed_files(repo, commit, decision), decision)
        return lacking

    def hashed_into(self, state: CommentState, folder: str) -> CommentState:
        """Returns the state with this bundle's hashes, by which a later run recognizes it."""
        record = _fingerprint(_under(self.files, folder))
        hashes = {"record": record, "replies": _fingerprint(self.replies)}
        return state.model_copy(update={"folder": folder if record else "", **hashes})

    def with_new_files(self, workspace: Workspace, unfinished: bool = False) -> Self:
        """Adds what this run recorded and, if a seat has yet to answer, the others' replies."""
        repo = workspace.repo
        paths = new_files(repo, workspace.settings.records)
        added = {path: (repo.root / to_os_path(path)).read_bytes() for path in paths}
        replies = latest_replies(repo) if unfinished else {}
        files = self.files | added
        for decision in _decision_folders(RecordBundle(added).entries):
            files |= _front_page(files, decision)
        return replace(self, files=files, replies=replies)

    def restore_into(self, workspace: Workspace) -> Workspace:
        """Returns a workspace that knows these entries, and will not buy these replies again."""
        self.restore_replies(workspace.repo)
        return workspace.trusting(self.entries)

    def restore_replies(self, repo: Repository) -> None:
        _write(_spool(repo), self.replies)


def load_bundle(
    job: Job, repo: Repository, number: int, state: CommentState, commit: str
) -> RecordBundle:
    """Finds the bundle with the state's hashes: in `commit`, a last attempt or an artifact."""

    def copies() -> Iterator[Files]:
        if state.folder and repo.resolve(commit):
            yield committed_files(repo, commit, state.folder)
        yield _read(job.temp / ARTIFACT_FOLDER)
        with job.result.attempt("The earlier record could not be fetched."):
            archives = job.forge.artifacts(number, state.artifact_name, _MOST_BYTES)
            for files in map(_unzipped, islice(archives, _COPIES_TRIED)):
                # GitLab zips the folder itself, and GitHub its contents.
                yield _under(files, ARTIFACT_FOLDER) or files

    found = RecordBundle()
    if not (state.record or state.replies):
        return found
    for files in copies():
        own, replies = _under(files, state.folder), _under(files, _REPLIES)
        if own and _fingerprint(own) == state.record:
            found = replace(found, files={f"{state.folder}/{name}": own[name] for name in own})
        if replies and _fingerprint(replies) == state.replies:
            found = replace(found, replies=replies)
        if found.hashed_into(state, state.folder) == state:
            break
    return found


def write_artifact(job: Job, record: RecordBundle, name: str) -> None:
    """Lays out the artifact, so that unzipping it at the repository's root adds the record."""
    folder = job.temp / ARTIFACT_FOLDER
    shutil.rmtree(folder, ignore_errors=True)
    replies = {f"{_REPLIES}/{path}": content for path, content in record.replies.items()}
    _write(folder, record.files | replies)
    if record.files or record.replies:
        job.result.outputs |= {"artifact-name": name, "artifact-path": str(folder)}


def add_page(job: Job, workspace: Workspace, entry: Entry, check_code: bool = True) -> None:
    """Adds an HTML page of the entry's decision to an artifact that holds a record."""
    folder = job.temp / ARTIFACT_FOLDER
    if (folder / to_os_path(entry.path)).is_dir():
        job.result.outputs["path"] = str(folder / entry.path)
    try:
        page = decision_page(workspace, entry.meta.decision, check_code)
    except CouncilError as error:  # the verdict must still be posted
        job.result.warn(f"The artifact has no HTML page. {error}")
    else:
        _write(folder, {"decision.html": page.encode()})


def committed_files(repo: Repository, commit: str, folder: str) -> Files:
    return {f"{folder}/{name}": content for name, content in files_at(repo, commit, folder).items()}


def latest_replies(repo: Repository) -> Files:
    runs = sorted(_spool(repo).glob("*"), key=lambda folder: folder.stat().st_mtime)
    return {f"{run.name}/{name}": reply for run in runs[-1:] for name, reply in _read(run).items()}


def _decision_folders(entries: Iterable[Entry]) -> set[str]:
    """The folders of the decisions that these entries continue."""
    return {each.path.rpartition("/")[0] for each in entries if each.meta.id != each.meta.decision}


def _front_page(files: Files, decision: str) -> Files:
    entries = []
    for path in files:
        folder, _, name = path.rpartition("/")
        if name == "meta.json" and path.startswith(f"{decision}/"):
            with suppress(DamagedEntry):
                entries.append(parse_entry(folder, _under(files, folder)))
    return front_page_changes(entries, files)


def _fingerprint(files: Files) -> str:
    listing = sorted((path, hashlib.sha256(content).hexdigest()) for path, content in files.items())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest() if files else ""


def _unzipped(content: bytes) -> Files:
    """Unzips in memory only, since any job can upload an artifact under any name."""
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
