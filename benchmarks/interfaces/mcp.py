"""The MCP server over real stdio, as its client sees it."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.harness import COUNCIL, Timing, typical_call
from benchmarks.scenes import Scene

_WORDS = ("ledger", "replica", "invoice", "quota", "checksum")

Arguments = Callable[[int], dict[str, object]]  # of the nth call


def timings(scene: Scene) -> Iterator[tuple[str, Timing]]:
    def after_an_edit(number: int) -> dict[str, object]:
        scene.edit(number)
        return {}

    reads: dict[str, Arguments] = {
        "list": lambda n: {"offset": n * 20},
        "list, searching": lambda n: {"query": _WORDS[n % len(_WORDS)]},
        "show": lambda n: {"id": scene.nth(n)[0]},
        "why": lambda n: {"path": scene.nth(n)[1]},
        "why, of a line": lambda n: {"path": f"{scene.nth(n)[1]}:2"},
        "due": lambda n: {},
        "check": lambda n: {},
        "due, after an edit": after_an_edit,
        "check, after an edit": after_an_edit,
    }
    started, root = time.perf_counter(), scene.project.root
    server = StdioServerParameters(command=COUNCIL, args=["mcp"], cwd=root, env={**os.environ})
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        portal.call(client.list_tools)
        yield "start", Timing(time.perf_counter() - started)
        process = next(each for each in psutil.Process().children() if "mcp" in each.cmdline()[-1:])

        def time_tool(label: str, arguments: Arguments, runs: int) -> tuple[str, Timing]:
            def call(number: int) -> None:
                result = portal.call(client.call_tool, label.partition(",")[0], arguments(number))
                assert not result.is_error, result.content

            timing = typical_call(call, runs)
            return label, replace(timing, megabytes=process.memory_info().rss / 2**20)

        for label, arguments in reads.items():
            yield time_tool(label, arguments, 3 * scene.runs)
        yield time_tool("decide", lambda n: {"notes": [f"Note {n}"]}, scene.runs)
        yield time_tool("nudge", lambda n: {"id": "last", "correction": f"Fact {n}"}, scene.runs)
        yield time_tool("outcome", lambda n: {"id": scene.nth(n)[0], "rating": "good"}, scene.runs)
        scene.seat("keep", "undo")
        decision = scene.project.council("record", "Title", "--path", scene.paths[0], "--json")
        again = {"id": decision.json["id"]}
        yield time_tool("revisit", lambda n: again | {"notes": [f"Note {n}"]}, scene.runs)
