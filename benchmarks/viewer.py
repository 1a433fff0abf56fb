"""How fast the viewer builds and searches: `python -m benchmarks.viewer [--large]`.

Search is timed in the Chromium on PATH, from a keystroke until the results are laid out.
"""

import argparse
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import synthetic_log
from benchmarks.adrs import write_adrs
from benchmarks.harness import (
    COUNCIL,
    Timing,
    peer,
    report,
    report_timing,
    scratch_home,
    timed,
    typical,
)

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
        report_timing("20 decisions: one page", typical((*VIEW, "last"), small.root), 1)
        full_decisions(home / "thousand", 1_000, targets=True)
        plain_adrs(home / "adrs", adr_viewer)
        if large:
            full_decisions(home / "large", 10_000, targets=False)


def full_decisions(root: Path, count: int, targets: bool) -> None:
    synthetic_log.build(root, count)
    caches, name = root / ".git/council", f"{count:,} decisions"
    site_limits, page_limits = ((3, 300), (1,)) if targets else ((), ())
    report_timing(f"{name}: no site, and no cache", without(caches, root), *site_limits)
    report_timing(f"{name}: no site", without(caches / "site", root), *site_limits)
    revisited = next(root.glob(f"{synthetic_log.RECORDS}/*/*-revisit-*")).parent.name
    page = root.parent / "page.html"
    one = typical((*VIEW, revisited, "--output", str(page)), root)
    report_timing(f"{name}: one page, with a revisit", one, *page_limits)
    size = page.stat().st_size / 1000
    report(f"{name}: that page's size", f"{size:.0f} KB", "150 KB", size < 150)
    search(name, caches / "site/index.html", 50 if targets else None)


def plain_adrs(root: Path, adr_viewer: str) -> None:
    write_adrs(root)
    subprocess.run(["git", "commit", "-qm", "Add the ADRs"], cwd=root, check=True)
    theirs = typical((adr_viewer, "--output", str(root.parent / "adr-viewer.html")), root, 3)
    report_timing("1,000 plain ADRs: adr-viewer (one page, no search)", theirs)
    report_timing("1,000 plain ADRs: council, no cache", without(root / ".git/council", root))


def without(folder: Path, root: Path) -> Timing:
    """The median of three builds of the site, before each of which the folder is removed."""
    timings = []
    for _ in range(3):
        shutil.rmtree(folder, ignore_errors=True)
        timings.append(timed(VIEW, root))
    return sorted(timings, key=lambda each: each.seconds)[1]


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
