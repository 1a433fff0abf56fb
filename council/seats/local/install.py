"""Gets a release into the cache: once, with the user's consent, and whole or not at all."""

import os
import shutil
from dataclasses import asdict
from pathlib import Path

from filelock import AsyncFileLock, Timeout

from council.model.errors import CouncilError, NoSeats
from council.model.events import Remark, Transfer
from council.seats.discovery import OTHER_SEATS
from council.seats.local.catalog import Release, gigabytes
from council.seats.local.child import ChildFailed, spawn
from council.seats.provider import SeatContext

_OTHER_WAYS = "name a file with `--seat local:PATH.gguf`, or see `council doctor` for other seats."


async def install(release: Release, context: SeatContext, may_download: bool = True) -> None:
    target = release.path(context.environ)
    if target.exists():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    work = target.with_suffix(".partial")
    lock = AsyncFileLock(target.with_suffix(".lock"), run_in_executor=False)
    try:
        held = await lock.acquire(timeout=0)
    except Timeout:
        context.emit(Remark(f"Waiting for another run that is fetching {release.title}."))
        held = await lock.acquire()
    async with held:
        if target.exists():
            return
        try:
            _remove_unfinished(work, release)  # after a kill
            converted = await _make(release, work, context, may_download)
            with converted.open("rb+") as file:
                os.fsync(file.fileno())
            converted.replace(target)
            shutil.rmtree(work)
        finally:
            _remove_unfinished(work, release)


def _remove_unfinished(work: Path, release: Release) -> None:
    """Keep only finished downloads, which the next attempt need not repeat."""
    for path in work.glob("*"):
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name not in release.files:
            path.unlink()


async def _make(release: Release, work: Path, context: SeatContext, may_download: bool) -> Path:
    original = _already_downloaded(release)
    missing = 0 if original else release.download_bytes - _size(work)
    if missing > 0 and not may_download:
        raise NoSeats(
            f"The embedded model is a download of {gigabytes(missing)}, which nobody agreed to.",
            f"Agree with `council decide --seat local`, or get another seat:{OTHER_SEATS}",
        )
    _check_room(release, work.parent, missing + release.converted_bytes)
    if missing > 0:
        _ask(release, work.parent, missing, context)
    work.mkdir(exist_ok=True)
    converted = work / "converted.gguf"
    arguments = {
        "fields": asdict(release),
        "source": str(original or work),
        "target": str(converted),
        "download": missing > 0,
    }
    step, done, total = "Preparing", 0, release.download_bytes
    try:
        async with spawn("council.seats.local.fetch_job", arguments, context.environ) as job:
            async for report in job:
                done = min(total, report["bytes"] + (done if report["step"] == step else 0))
                step = report["step"]
                context.emit(Transfer(f"{step} {release.title}", done, total))
    except ChildFailed as error:
        if step == "Downloading":
            cause = f"{release.title} could not be downloaded ({error})."
            raise CouncilError(cause, f"Check the connection, {_OTHER_WAYS}") from None
        shutil.rmtree(work)  # or a damaged download would fail in the same way for ever
        cause = f"{release.title} could not be converted ({error})."
        raise CouncilError(cause, f"Try again, {_OTHER_WAYS}") from None
    return converted


def _already_downloaded(release: Release) -> Path | None:
    """The release's folder in the user's own Hugging Face cache, which council only reads."""
    from huggingface_hub import try_to_load_from_cache

    paths = [
        try_to_load_from_cache(release.repository, name, revision=release.revision)
        for name in release.files
    ]
    return Path(str(paths[0])).parent if all(isinstance(each, str) for each in paths) else None


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob("*"))


def _check_room(release: Release, folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise CouncilError(
            f"{release.title} needs {gigabytes(needed)} in {folder}, "
            f"which has {gigabytes(free)} free.",
            "Make room, or set XDG_CACHE_HOME to a folder on another disk.",
        )


def _ask(release: Release, folder: Path, size: int, context: SeatContext) -> None:
    from huggingface_hub import is_offline_mode

    if is_offline_mode():
        cause = f"{release.title} has not been downloaded, and HF_HUB_OFFLINE is set."
        raise CouncilError(cause, f"Unset it for one run, {_OTHER_WAYS}")
    context.emit(
        Remark(
            f"The embedded model, {release.title} (Apache-2.0), is a one-time download of "
            f"{gigabytes(size)} from Hugging Face. It is converted to "
            f"{gigabytes(release.converted_bytes)} in {folder}, and the download is deleted."
        )
    )
    if not context.confirm("Download it now?"):
        raise CouncilError(f"{release.title} was not downloaded.", f"Instead, {_OTHER_WAYS}")
