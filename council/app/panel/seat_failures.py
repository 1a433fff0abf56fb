"""Remembers which discovered seats keep failing, so that they are left out for a day."""

import json
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from council.model.folders import user_folder
from council.model.seat import Absence

_FAILURES_TO_QUARANTINE = 3
_QUARANTINE_SECONDS = 24 * 60 * 60
_CAUSED_BY_THE_INPUT = ("overflow", "refused")

_Streaks = dict[str, tuple[int, float]]
"""By seat spec: how many runs in a row it has failed, and when the last was."""


def quarantined(environ: Mapping[str, str]) -> set[str]:
    return {
        spec
        for spec, (failures, last) in _read(_file(environ)).items()
        if failures >= _FAILURES_TO_QUARANTINE and 0 <= time.time() - last < _QUARANTINE_SECONDS
    }


def note_run(
    environ: Mapping[str, str],
    specs: Mapping[str, str],
    discovered: bool,
    absences: Iterable[Absence],
) -> None:
    """Resets the count of each seat that answered, and raises it for a discovered one that failed.

    `specs` holds each member's seat spec, by the member's name.
    """
    absent = {absence.seat: absence.kind for absence in absences if absence.stage == "opinion"}
    answered = {spec for name, spec in specs.items() if name not in absent}
    failed = {
        spec
        for name, spec in specs.items()
        if discovered and spec not in answered and absent[name] not in _CAUSED_BY_THE_INPUT
    }
    _update(_file(environ), answered, failed)


def note_recovery(environ: Mapping[str, str], specs: Collection[str]) -> None:
    _update(_file(environ), specs, ())


def _file(environ: Mapping[str, str]) -> Path:
    return user_folder("state", environ) / "health.json"


def _read(file: Path) -> _Streaks:
    try:
        content = file.read_bytes()
        return TypeAdapter(_Streaks).validate_json(content)
    except (OSError, ValueError):
        return {}


def _update(file: Path, answered: Collection[str], failed: Collection[str]) -> None:
    """Writes the counts. A failure to write is ignored, since it costs only one more try."""
    before = _read(file)
    after = {spec: streak for spec, streak in before.items() if spec not in answered}
    after |= {spec: (before.get(spec, (0, 0))[0] + 1, time.time()) for spec in failed}
    if after != before:
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(after))
