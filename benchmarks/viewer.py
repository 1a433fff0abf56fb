"""How fast the viewer builds and searches: `python -m benchmarks.viewer [--large]`.

Search is timed in the Chromium on PATH, from a keystroke until the results are laid out.
"""

import argparse
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import synthetic_log
from benchmarks.adrs import PROSE, RECORD
from benchmarks.harness import COUNCIL, Timing, peer, report, report_timing, scratch_home, timed

VIEW = (COUNCIL, "view", "--no-open")
QUERIES = (
    "c",
    "ca",
    "cache",
    "cache ledger",
    "idempotent refund 7",
    "zebra",
    "ebra",
    "the a of to",
)
_KEYSTROKE = """(query) => {
  const box = document.getElementById("q"), started = performance.now();
  box.value = query;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  document.body.getBoundingClientRect();
  return performance.now() - started;
}"""
_SETTLED = "() => !document.getElementById('count').textContent.includes('searching')"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="10,000 decisions as well")
    large = parser.parse_args().large
    adr_viewer = peer("adr-viewer")
    with scratch_home() as home:
        small = synthetic_log.build(home / "small", 20)
        one = (*VIEW, "last")
        measure("20 decisions: one page", one, small.root, 5, lambda: None, 1)
        full_decisions(home / "thousand", 1_000, targets=True)
        plain_adrs(home / "adrs", adr_viewer)
        if large:
            full_decisions(home / "large", 10_000, targets=False)


def full_decisions(root: Path, count: int, targets: bool) -> None:
    log, caches = synthetic_log.build(root, count), root / ".git/council"
    runs, name = (3 if targets else 1), f"{count:,} decisions"
    site_limits, page_limits = ((3, 300), (1,)) if targets else ((), ())
    rulings = iter(log.ids)

    def rule() -> None:
        accept = [COUNCIL, "accept", next(rulings), "It still holds."]
        subprocess.run(accept, cwd=root, check=True, capture_output=True)

    measure(f"{name}: no site, and no cache", VIEW, root, runs, remover(caches), *site_limits)
    measure(f"{name}: no site", VIEW, root, runs, remover(caches / "site"), *site_limits)
    measure(f"{name}: after one new entry", VIEW, root, 5, rule, *site_limits)
    measure(f"{name}: `council list` after one, for scale", (COUNCIL, "list"), root, 5, rule)
    revisited = next(root.glob(f"{synthetic_log.RECORDS}/*/*-revisit-*")).parent.name
    page = root.parent / "page.html"
    one = (*VIEW, revisited, "--output", str(page))
    measure(f"{name}: one page, with a revisit", one, root, 5, lambda: None, *page_limits)
    size = page.stat().st_size / 1000
    report(f"{name}: that page's size", f"{size:.0f} KB", "150 KB", size < 150)
    search(name, caches / "site/index.html", 50 if targets else None)


def plain_adrs(root: Path, adr_viewer: str) -> None:
    (root / "doc/adr").mkdir(parents=True)
    for n in range(1, 1001):
        (root / f"doc/adr/{n:04}-use-queue.md").write_text(RECORD.format(n=n, prose=PROSE))
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Add the ADRs"]):
        subprocess.run(["git", *command], cwd=root, check=True)
    theirs = (adr_viewer, "--output", str(root.parent / "adr-viewer.html"))
    measure("1,000 plain ADRs: adr-viewer (one page, no search)", theirs, root, 3, lambda: None)
    measure("1,000 plain ADRs: council, no cache", VIEW, root, 3, remover(root / ".git/council"))
    edit = (root / "doc/adr/0001-use-queue.md").touch
    measure("1,000 plain ADRs: council, after one edit", VIEW, root, 3, edit)


def remover(folder: Path) -> Callable[[], None]:
    return lambda: shutil.rmtree(folder, ignore_errors=True)


def measure(
    case: str,
    command: tuple[str, ...],
    root: Path,
    runs: int,
    before: Callable[[], None],
    *limits: float,
) -> None:
    timings: list[Timing] = []
    for _ in range(runs):
        before()
        timings.append(timed(command, root))
    middle = sorted(timings, key=lambda each: each.seconds)[runs // 2]
    report_timing(case, middle, *limits)


def search(name: str, index: Path, target: int | None) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        page.goto(index.as_uri())
        report(f"{name}: the first page loads", f"{time.perf_counter() - started:.2f} s")
        started = time.perf_counter()
        page.evaluate(_KEYSTROKE, "ledger")
        while not page.evaluate(_SETTLED):
            time.sleep(0.01)
        report(f"{name}: then all text is searchable", f"{time.perf_counter() - started:.2f} s")
        slowest = max(
            statistics.median(page.evaluate(_KEYSTROKE, query) for _ in range(5))
            for query in QUERIES
        )
    limit = (f"{target} ms", slowest <= target) if target else ()
    report(f"{name}: the slowest of {len(QUERIES)} searches", f"{slowest:.0f} ms", *limit)


if __name__ == "__main__":
    main()
