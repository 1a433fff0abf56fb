"""How fast evidence is found in a long history: `python -m benchmarks.history [--large]`.

Each figure is a whole `council` process. `--large` adds ten times the history, which takes
minutes to build; `--keep FOLDER` reuses the repositories between runs.
"""

import argparse
import shutil
import subprocess
from pathlib import Path

from benchmarks.harness import COUNCIL, Timing, report_timing, scratch_home, timed, typical
from benchmarks.synthetic import build_history

_CONTEXT = [COUNCIL, "context", "--json"]
_SEATS = "".join(
    f'[seats.{name}]\nprovider = "openai-compatible"\nmodel = "{name}"\n'
    'base_url = "http://127.0.0.1:1/v1"\n'
    for name in ("ash", "birch", "cedar")
)


def measure(folder: Path, commits: int, files: int, cold: float | None, warm: float) -> None:
    if not folder.exists():
        build_history(folder, commits, files)

    def git(*arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=folder, text=True)

    def show(case: str, timing: Timing, seconds: float | None) -> None:
        report_timing(
            f"{commits:,} commits, {files:,} files: {case}", timing, seconds, seconds and 300
        )

    git("checkout", "-qf", "-B", "proposal", "main")
    question = git("log", "-1", "--no-merges", "--format=%s", "main~50").strip()
    # The busiest files have the longest histories, and so are the slowest to explain.
    for path in git("ls-files", "src/p0/q0").split()[:3]:
        text = (folder / path).read_text()
        (folder / path).write_text(text.replace(" > ", " >= ", 3))
    shutil.rmtree(folder / ".git" / "council", ignore_errors=True)
    show("cold", timed(_CONTEXT, folder), cold)
    show("warm", typical(_CONTEXT, folder, runs=3), warm)
    show("check", typical([COUNCIL, "check"], folder, runs=3), warm)
    git("commit", "-qam", "Include the boundary")
    show("one commit later", timed([*_CONTEXT, "--no-diff", question], folder), warm)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with scratch_home() as home:
        (home / "council.toml").write_text(_SEATS)
        place = arguments.keep or home
        measure(place / "medium", 20_000, 3_000, cold=3, warm=1)
        if arguments.large:
            measure(place / "large", 200_000, 30_000, cold=None, warm=3)


if __name__ == "__main__":
    main()
