"""Read tools over real stdio, and the Python API, on 1,000 decisions: `python -m benchmarks.doors`.

Each figure is the median of the calls, as the client sees them. CPU time counts git's too.
"""

import asyncio
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

from benchmarks.harness import COUNCIL, report, scratch_home, typical
from benchmarks.synthetic_log import SyntheticLog, build
from council import Council
from council.store.rescan import SETTLE_SECONDS

DECISIONS = 1_000
TARGET_MS = 50
RUNS = 15

Case = tuple[str, str, Callable[[int], dict[str, object]]]  # a label, a tool, its nth arguments


def cases(log: SyntheticLog) -> Iterator[Case]:
    edits = count()

    def edit(_: int) -> dict[str, object]:
        with (log.root / log.paths[0]).open("a") as file:
            file.write(f"EDIT = {next(edits)}\n")
        return {}

    words = ("ledger", "replica", "invoice", "quota", "checksum")
    yield "list", "list", lambda n: {"offset": n * 20}
    yield "list, a different search each time", "list", lambda n: {"query": words[n % 5]}
    yield "show, a different decision each time", "show", lambda n: {"id": log.ids[n * 7]}
    yield "why, a different file each time", "why", lambda n: {"path": log.paths[n * 7]}
    yield "why, a different line each time", "why", lambda n: {"path": f"{log.paths[n * 7]}:3"}
    yield "due, after an edit each time", "due", edit
    yield "due, nothing changed", "due", lambda n: {}
    yield "check, after an edit each time", "check", edit
    yield "check, nothing changed", "check", lambda n: {}


async def over_mcp(log: SyntheticLog) -> None:
    started = time.perf_counter()
    server = StdioServerParameters(command=COUNCIL, args=["mcp"], cwd=log.root, env={**os.environ})
    async with Client(server) as client:
        tools = (await client.list_tools()).tools
        report("mcp: start and list the tools", f"{time.perf_counter() - started:.2f} s")
        told = [[tool.name, tool.description, tool.input_schema] for tool in tools]
        report("mcp: tool descriptions and arguments", f"{len(json.dumps(told)):,} characters")
        await client.call_tool("due")
        report("mcp: start, build every index and answer", f"{time.perf_counter() - started:.2f} s")
        process = psutil.Process().children()[0]
        for label, tool, arguments in cases(log):
            times, longest = [], 0
            for number in range(RUNS + 1):
                if number == 1:  # the first call builds what a later one reuses
                    times, cpu = [], sum(process.cpu_times()[:4])
                asked, began = arguments(number), time.perf_counter()
                result = await client.call_tool(tool, asked)
                times.append((time.perf_counter() - began) * 1000)
                assert not result.is_error, result.content
                longest = max(longest, len(result.content[0].text))
            cpu = (sum(process.cpu_times()[:4]) - cpu) * 1000 / RUNS
            took = statistics.median(times)
            measured = f"{took:.0f} ms, {cpu:.0f} CPU, {longest / 1000:.1f} kB"
            report(f"mcp: {label}", measured, f"{TARGET_MS} ms", took <= TARGET_MS)
        report("mcp: memory", f"{process.memory_info().rss / 2**20:.0f} MB")


def through_the_api(log: SyntheticLog) -> None:
    def cpu() -> float:
        whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        return sum(sum(resource.getrusage(each)[:2]) for each in whose)

    council = Council(log.root)
    for label, call in {
        "decisions": council.decisions,
        "show": lambda: council.show(log.ids[0]),
        "why": lambda: council.why(log.paths[0]),
        "due": council.due,
        "check": council.check,
    }.items():
        times, before = [], cpu()
        for _ in range(RUNS):
            began = time.perf_counter()
            call()
            times.append((time.perf_counter() - began) * 1000)
        used = (cpu() - before) * 1000 / RUNS
        report(f"api: {label}", f"{statistics.median(times):.0f} ms, {used:.0f} CPU")


def main() -> None:
    with scratch_home() as home:
        log = build(home / "log", DECISIONS)
        settle(log.root)
        asyncio.run(over_mcp(log))
        through_the_api(log)
        for statement in ("pass", "import council", "from council import Council"):
            report(f"python: {statement}", typical([sys.executable, "-c", statement], home))


def settle(root: Path) -> None:
    """Git and council both distrust the time stamps of files that were only just written."""
    time.sleep(SETTLE_SECONDS)
    subprocess.run(["git", "status"], cwd=root, check=True, capture_output=True)


if __name__ == "__main__":
    main()
