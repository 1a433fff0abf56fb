"""The child process that downloads a release and converts it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from council import network
from council.seats.local.catalog import Release
from council.seats.local.child import Message, read_arguments


class _StepProgress:
    """Reports a long step once for each thousandth of it."""

    def __init__(self, step: str, total: int, report: Callable[[Message], None]) -> None:
        self._step, self._total, self._report = step, total, report
        self.done = 0
        report({"step": step, "done": 0, "total": total})

    def advance(self, size: int) -> None:
        before, self.done = self.done, min(self._total, self.done + size)
        if 1000 * self.done // self._total != 1000 * before // self._total:
            self._report({"step": self._step, "done": self.done, "total": self._total})


def _download(release: Release, folder: Path, meter: _StepProgress) -> None:
    import httpx2  # the library that huggingface_hub is built on
    from huggingface_hub import constants, hf_hub_download, set_client_factory
    from huggingface_hub.utils.tqdm import tqdm

    constants.HF_HUB_DISABLE_XET = True  # Xet would bring an HTTP client of its own
    settings = network.settings_for(constants.ENDPOINT)
    set_client_factory(lambda: httpx2.Client(**settings, follow_redirects=True, timeout=None))

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            meter.advance(int(n or 0))

    finished = 0
    for name in release.files:
        if not (folder / name).exists():
            # The weights are public, so the user's token has no reason to travel.
            hf_hub_download(
                release.repository,
                name,
                revision=release.revision,
                local_dir=folder,
                token=False,
                tqdm_class=Bar,
            )
        finished += (folder / name).stat().st_size
        meter.advance(finished - meter.done)


def main() -> None:
    arguments, report = read_arguments()
    release, source = Release(**arguments["release"]), Path(arguments["source"])
    if arguments["download"]:
        _download(release, source, _StepProgress("Downloading", release.download_bytes, report))
    meter = _StepProgress("Converting", release.download_bytes, report)
    from council.seats.local.convert import convert

    convert(release, source, Path(arguments["target"]), meter.advance)
    meter.advance(release.download_bytes)


if __name__ == "__main__":
    main()
