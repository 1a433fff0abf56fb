"""Times every command through every interface: `python -m benchmarks [--large]`.

`--large` adds inputs of ten times the usual size, and takes about an hour and a half on two cores.
Peers are installed on the first run. Measure on a machine that is otherwise idle.
"""

import argparse
import subprocess
import sys

# Each benchmark, with its arguments for the usual sizes and for the large ones.
SUITE = {
    "deliberation": ([], []),
    "commands": ([], ["--large"]),
    "action": ([], []),
    "viewer": ([], ["--large"]),
    "adrs": ([], []),
    "drift": ([], []),
    "snapshot": ([], []),
    "caching": ([], []),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--only", nargs="+", choices=SUITE, default=SUITE)
    arguments = parser.parse_args()
    failed = []
    for name in arguments.only:
        print(f"\n== {name}", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{name}", *SUITE[name][arguments.large]]
        if subprocess.run(command).returncode:
            failed.append(name)
    sys.exit(f"Did not finish: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
