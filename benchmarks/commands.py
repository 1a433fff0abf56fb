"""Every command through every interface: `python -m benchmarks.commands [--large]`.

Seats answer at once, so the figures are council's own time. The inputs are drawn from a new seed
on each run, so nothing can have been tuned to them.
"""

import argparse
import random
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Timing, report, report_timing
from benchmarks.scenes import KEEP_HELP, LARGE, USUAL, open_scene

_INTERFACES = ("cli", "api", "mcp", "action", "gitlab")
_MCP_READS = (
    *("list", "list, searching", "show", "why", "why, of a line", "due", "check"),
    *("due, after an edit", "check, after an edit"),
)
_ON_A_LOG = {
    **dict.fromkeys(("list", "list rollback", "why PATH", "why PATH:2"), 0.4),
    **dict.fromkeys(("due", "check", "due, first in a clone"), 1),
}
_ANYWHERE = {"cli: --help": 0.1, "cli: --version": 0.1, "cli: show ID": 0.4}
_PUSH = {"action: push": 2, "action: push, unchanged": 2}
# In seconds, by scene.
_TARGETS = {
    "small": _ANYWHERE | _PUSH | {"cli: decide --fresh": 0.6},
    "1,000 decisions": _ANYWHERE
    | _PUSH
    | {f"cli: {command}": limit for command, limit in _ON_A_LOG.items()}
    | {f"mcp: {tool}": 0.4 for tool in _MCP_READS}
    | {"cli: view, first": 3},
    "10,000 decisions": {f"cli: {command}": 10 * limit for command, limit in _ON_A_LOG.items()}
    | {"action: merge": 6, "action: schedule": 6},
    "20,000 commits": {"cli: context, first in a clone": 3, "cli: context": 1},
    "200,000 commits": {"cli: context": 3, "action: push": 6},
}
_MEGABYTES = {
    ("200,000 commits", "cli: context"): 300,
    ("1,000 decisions", "cli: view, first"): 300,
}


def report_growth(name: str, usual: dict[str, Timing], large: dict[str, Timing]) -> None:
    for what, figure in (("time", "seconds"), ("memory", "megabytes")):
        pairs = {
            case: (getattr(large[case], figure), getattr(usual[case], figure)) for case in large
        }
        ratios = [(after / before, case) for case, (after, before) in pairs.items() if before]
        for ratio, case in sorted(ratios)[-1:]:
            report(
                f"{name}: most growth in {what}", f"{ratio:.1f} times, {case}", "10", ratio <= 10
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="ten times the usual sizes as well")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--through", nargs="+", choices=_INTERFACES, default=_INTERFACES)
    parser.add_argument("--on", default="", help="only the scenes with this in their name")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help=KEEP_HELP)
    asked = parser.parse_args()
    names = [*USUAL, *LARGE] if asked.large else [*USUAL]
    report("Seed", asked.seed)
    found: dict[str, dict[str, Timing]] = {}
    for name in (each for each in names if asked.on in each):
        found[name] = {}
        with open_scene(name, asked.seed, asked.keep) as scene:
            for interface in asked.through:
                module = import_module(f"benchmarks.interfaces.{interface}")
                with scene.borrowed():
                    for command, timing in module.timings(scene):
                        found[name][case := f"{interface}: {command}"] = timing
                        limits = _TARGETS.get(name, {}).get(case), _MEGABYTES.get((name, case))
                        report_timing(f"{name}, {case}", timing, *limits)
        if name in LARGE and LARGE[name][1] in found:
            report_growth(name, found[LARGE[name][1]], found[name])


if __name__ == "__main__":
    main()
