"""The server as a process: its streams, its end, and what it will not start."""

import asyncio
import gc
import json
import signal
import sys
import weakref
from contextlib import nullcontext

import psutil
import pytest

from council.app.workspace import Workspace
from council.mcp.deliberations import Deliberations, ToolCall
from council.mcp.run import BackgroundRun
from council.mcp.tools import DecideTool
from council.model.errors import CouncilError, NoVerdict
from council.model.events import Remark
from tests.support.model_server import hang, http_error
from tests.support.scripts import Script

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


@pytest.fixture
def process(branch):
    process = branch.start("mcp")
    send(process, id=1, method="initialize", params=HELLO)
    assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "council"
    send(process, method="notifications/initialized")
    yield process
    process.kill()
    process.wait()


def send(process, **message):
    process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
    process.stdin.flush()


def decide(process):
    send(
        process, id=2, method="tools/call", params={"name": "decide", "_meta": {"progressToken": 7}}
    )


def test_only_protocol_is_on_stdout_and_children_cannot_read_stdin(branch, seat, process, tmp_path):
    noisy = f"echo noise; echo noise >&2; cat >> '{tmp_path}/read'"
    seat(f"context_command = {json.dumps(['sh', '-c', noisy])}")
    hook = branch.root / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\n{noisy}; echo ran > '{tmp_path}/hook'\n")
    hook.chmod(0o755)
    decide(process)
    process.stdin.write("not JSON\n")
    send(process, id=3, method="ping")
    messages = []
    while not {2, 3} <= {each.get("id") for each in messages}:
        messages.append(json.loads(process.stdout.readline()))
    out, err = process.communicate(timeout=30)
    assert (process.returncode, out, "Traceback" in err) == (0, "", False)
    assert {each["jsonrpc"] for each in messages} == {"2.0"}
    assert any(each.get("method") == "notifications/progress" for each in messages)
    assert next(m for m in messages if m.get("id") == 2)["result"]["structuredContent"]["commit"]
    assert (tmp_path / "hook").exists()
    assert "jsonrpc" not in (tmp_path / "read").read_text()


@pytest.mark.parametrize("ending", ["end of input", "signal"])
def test_the_server_leaves_no_seat_running(branch, server, home, process, tmp_path, ending):
    server.scripts = {"ash": Script(faults={"opinion": [hang]})}
    started = tmp_path / "pid"
    command = json.dumps(["sh", "-c", f"echo $$ > '{started}'; exec sleep 600"])
    slow = f'\n[seats.slow]\nprovider = "command"\ncommand = {command}\n'
    (home / "council.toml").write_text(server.settings() + slow)
    decide(process)
    server.wait_for(lambda: started.exists() and started.read_text(), 20)
    seat = psutil.Process(int(started.read_text()))
    if ending == "signal":
        process.send_signal(signal.SIGTERM)
    else:
        process.stdin.close()
    assert process.wait(20) == (130 if ending == "signal" else 0)
    assert not seat.is_running()
    assert "Traceback" not in process.stderr.read()
    assert branch.entries() == []


def test_a_download_is_refused_with_its_size():
    async def work(observer):
        observer.emit(Remark("The model is a download of 6.0 GB."))
        observer.confirm("Download it now?")

    with pytest.raises(CouncilError, match=r"6\.0 GB\. An agent cannot agree.* in a terminal"):
        BackgroundRun(work).result.result(10)


def test_a_missing_sdk_is_one_clear_line(project, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['mcp'] = None\n")
    paths = ":".join([str(tmp_path), *sys.path])
    failed = project.council("mcp", code=2, env={"PYTHONPATH": paths})
    assert failed.out == ""
    for installer in ("pip install", "pipx install --force", "uv tool install"):
        assert f'`{installer} ".[mcp]"`' in failed.err


@pytest.mark.parametrize("fails", [False, True])
def test_an_answered_call_keeps_nothing_of_the_repository_in_memory(branch, seat, fails):
    faults = {"opinion": [http_error(401)] * 3 * fails}
    seat(ash=Script(faults=faults), birch=Script())
    opened = []

    def open_workspace():
        workspace = Workspace.open(branch.root)
        opened.append(weakref.ref(workspace.repo))
        return workspace

    async def report(step, line):
        pass

    deliberations = Deliberations(open_workspace, 60)
    with pytest.raises(NoVerdict) if fails else nullcontext():
        asyncio.run(deliberations.call(DecideTool(), ToolCall(report)))
    deliberations.close()
    gc.collect()
    assert [each() for each in opened] == [None]
