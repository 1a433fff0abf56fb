"""Remembers which discovered seats keep failing, so that they are left out for a day."""

import json
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from council.model.folders import user_folder
from council.model.seat import Absence
from council.seats.provider import Environ

_FAILURES_TO_QUARANTINE = 3
_QUARANTINE_SECONDS = 24 * 60 * 60
_CAUSED_BY_THE_INPUT = ("overflow", "refused")
# By seat spec: how many runs in a row it has failed, and when the last was.
_Streaks = dict[str, tuple[int, float]]


def quarantined(environ: Environ) -> set[str]:
    return {
        spec
        for spec, (failures, last) in _read_streaks(_streaks_file(environ)).items()
        if failures >= _FAILURES_TO_QUARANTINE and 0 <= time.time() - last < _QUARANTINE_SECONDS
    }


def note_run(
    environ: Environ, specs: Mapping[str, str], discovered: bool, absences: Iterable[Absence]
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
    update_streaks(environ, answered, failed)


def _streaks_file(environ: Environ) -> Path:
    return user_folder("state", environ) / "health.json"


def _read_streaks(file: Path) -> _Streaks:
    try:
        content = file.read_bytes()  # first, as there is seldom a file to build a validator for
        return TypeAdapter(_Streaks).validate_json(content)
    except (OSError, ValueError):
        return {}


def update_streaks(environ: Environ, answered: Collection[str], failed: Collection[str]) -> None:
    """Writes the counts. A failure to write is ignored, since it costs only one more try."""
    file = _streaks_file(environ)
    before = _read_streaks(file)
    after = {spec: streak for spec, streak in before.items() if spec not in answered}
    after |= {spec: (before.get(spec, (0, 0))[0] + 1, time.time()) for spec in failed}
    if after != before:
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(after))
