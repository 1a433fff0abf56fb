"""The child process that downloads a release and converts it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx2  # the library that huggingface_hub is built on
from huggingface_hub import constants, hf_hub_download, set_client_factory
from huggingface_hub.utils.tqdm import tqdm

from council import network
from council.seats.local.catalog import Release
from council.seats.local.child import Report
from council.seats.local.convert import convert


def _download(release: Release, folder: Path, advance: Callable[[int], None]) -> None:
    constants.HF_HUB_DISABLE_XET = True  # Xet would bring an HTTP client of its own
    settings = network.settings_for(constants.ENDPOINT)
    set_client_factory(lambda: httpx2.Client(**settings, follow_redirects=True, timeout=None))

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            advance(int(n or 0))

    for name in release.files:
        if (folder / name).exists():
            advance((folder / name).stat().st_size)
            continue
        hf_hub_download(
            release.repository,
            name,
            revision=release.revision,
            local_dir=folder,
            token=False,  # the weights are public, so the user's token has no reason to travel
            tqdm_class=Bar,
        )


def main(report: Report, fields: dict[str, Any], source: str, target: str, download: bool) -> None:
    """Report each step as it starts, and then every batch of bytes that it gets through."""
    release = Release(**fields)

    def start(step: str) -> Callable[[int], None]:
        report({"step": step, "bytes": 0})
        return lambda size: report({"step": step, "bytes": size})

    if download:
        _download(release, Path(source), start("Downloading"))
    advance = start("Converting")
    convert(release, Path(source), Path(target), advance)
    advance(release.download_bytes)  # what was left is not tensors
