"""The Action's budgets at full size: `python -m benchmarks.large_action [--keep FOLDER]`.

A push at 200,000 commits, and a merge and the schedule at 10,000 decisions, each on a new runner.
Seats answer at once.
"""

import argparse
from pathlib import Path

from benchmarks.harness import report_timing
from benchmarks.interfaces.action import hosted, timed_job
from benchmarks.scenes import KEEP_HELP, open_scene

_SECONDS = 6
_SEED = 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help=KEEP_HELP)
    keep = parser.parse_args().keep

    with open_scene("200,000 commits", _SEED, keep) as scene, hosted(scene) as hub:
        scene.seat()
        report_timing("200,000 commits, action: push", timed_job(hub), _SECONDS)

    with open_scene("10,000 decisions", _SEED, keep) as scene, hosted(scene) as hub:
        scene.seat()
        report_timing("10,000 decisions, action: push", timed_job(hub))
        hub.merge()
        report_timing("10,000 decisions, action: merge", timed_job(hub, record="merge"), _SECONDS)
        schedule = timed_job(hub, name="schedule", event={})
        report_timing("10,000 decisions, action: schedule", schedule, _SECONDS)


if __name__ == "__main__":
    main()
