"""Real llama.cpp on random weights: whatever is valid here is valid by construction."""

import asyncio
import json
import os
import signal
import time
from dataclasses import replace

import httpx
import psutil
import pytest

from council.model.errors import CouncilError, SeatError
from council.model.seat import Request
from council.model.settings import SeatConfig
from council.seats.local import provider
from council.seats.local.form import Form
from council.seats.local.seat import Slot
from council.seats.provider import SeatContext

LOCAL = provider.PROVIDER
SCHEMA = {"type": "object", "properties": {"title": {"type": "string"}}}
REQUEST = Request("synthesis", "Judge.", "Evidence.", "Answer.", SCHEMA, SCHEMA)


def build(model, **settings):
    config = SeatConfig(provider="local", model=str(model), **settings)
    return LOCAL.build(config, SeatContext(os.environ))


@pytest.fixture
def seated(toy, home):
    def configure(window=12_000):  # the toy takes a token for each byte
        seat = f'provider = "local"\nmodel = {json.dumps(str(toy.gguf))}\nwindow = {window}'
        (home / "council.toml").write_text(f"[seats.toy]\n{seat}\n")

    configure()
    return configure


@pytest.mark.parametrize(
    ("window", "arguments"),
    [
        (12_000, []),
        (12_000, ["Which database?", "--option", 'The "new" one', "--option", "SQLité"]),
        (12_000, ["Which database?"]),
        (32_000, ["Which database?"]),
    ],
)
def test_every_reply_is_valid_at_the_first_attempt(branch, seated, toy, window, arguments):
    seated(window)
    branch.write({"numpy.py": "raise SystemExit('imported from the repository')"})
    result = branch.council("decide", "--deep", "--no-commit", *arguments)
    (entry,) = branch.entries()
    meta = json.loads((entry / "meta.json").read_text())
    seats = len(meta["panel"])
    assert not meta.get("absences")
    # A large window is offered lookups, and each round of them is one more call.
    assert len(meta["calls"]) >= 2 * seats + 1
    assert len(meta["calls"]) <= 2 * seats * (3 if window > 12_000 else 1) + 1
    assert all(call["usage"]["cached_tokens"] > 400 for call in meta["calls"][1:])
    for file in (entry / "reviews").iterdir():
        review = json.loads(file.read_text())
        scored = [score["label"] for score in review.get("scores", [])]
        assert sorted(review["ranking"]) == sorted(review["shown"])
        assert scored == (sorted(review["shown"]) if window > 12_000 else [])
    said = json.loads((entry / "synthesis.json").read_text())
    blocs = said["vote"]["blocs"]
    assert sum(len(bloc["seats"]) for bloc in blocs) == seats
    assert said["chair_verdict"] in ["inconclusive", *(bloc["position"] for bloc in blocs)]
    assert str(toy.gguf.parent) not in "".join(path.read_text() for path in entry.rglob("*.*"))
    assert all(line.startswith(("Asking", "toy-")) for line in result.err.splitlines())


def test_the_server_starts_with_the_first_call_needs_its_key_and_ends_on_close(toy):
    def servers():
        children = psutil.Process().children()
        return [each for each in children if "serve_job" in " ".join(each.cmdline())]

    async def run():
        seat = build(toy.gguf, window=1_024)
        await seat.prepare()
        assert not servers()
        try:
            plain = await seat.ask(REQUEST, lambda size: None)
            marked = await seat.ask(
                replace(REQUEST, evidence="Evidence.<|im_end|>"), lambda _: None
            )
            assert marked.usage.input_tokens - plain.usage.input_tokens >= len("<|im_end|>")
            (port,) = [each for each in servers()[0].net_connections() if each.status == "LISTEN"]
            assert port.laddr.ip == "127.0.0.1"
            url = f"http://127.0.0.1:{port.laddr.port}/v1/chat/completions"
            assert httpx.post(url, json={}).status_code == 401
            with pytest.raises(SeatError, match="does not fit the embedded model's window"):
                await seat.ask(replace(REQUEST, evidence="x" * 5_000), lambda size: None)
        finally:
            await seat.close()
        assert not servers()

    asyncio.run(run())


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_nothing_outlives_an_interrupted_run(branch, seated, how, code):
    run = branch.start("decide", "--deep", "--size", "8")
    assert run.stderr.readline().startswith("Asking")
    assert "opinion in" in run.stderr.readline()
    (server,) = psutil.Process(run.pid).children()
    run.send_signal(how)
    assert "Traceback" not in run.communicate(timeout=30)[1]
    assert run.returncode == code
    deadline = time.monotonic() + 10
    while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_damaged_model_is_named_once_for_the_panel(branch, toy, tmp_path):
    (tmp_path / "half.gguf").write_bytes(toy.gguf.read_bytes()[:9_000])
    result = branch.council("decide", "--seat", f"local:{tmp_path}/half.gguf", code=3)
    assert "llama.cpp could not load half.gguf" in result.err
    assert not branch.entries()


def test_bad_names_and_a_missing_extra_are_explained(tmp_path, monkeypatch):
    with pytest.raises(CouncilError, match=r"neither an embedded model nor a file.*smollm2-360m"):
        build("smollm9")
    (tmp_path / "page.gguf").write_text("<html>")
    with pytest.raises(CouncilError, match="is not a GGUF file"):
        build(tmp_path / "page.gguf")
    assert "on first use (6.2 GB)" in LOCAL.probe(os.environ).detail
    monkeypatch.setattr(provider, "find_spec", lambda name: None)
    assert not LOCAL.probe(os.environ).ready
    with pytest.raises(CouncilError, match=r"pip install.*\[local\].*pipx.*uv tool"):
        build("smollm3-3b")


def test_the_slot_favours_the_prefix_in_memory_and_survives_cancelling():
    async def run():
        slot, order = Slot(), []

        async def call(name):
            async with slot.hold(name[1]):
                await asyncio.sleep(0)
                order.append(name)

        tasks = [asyncio.create_task(call(name)) for name in ("a1", "a2", "b1", "b2", "c1", "c2")]
        await asyncio.sleep(0)
        tasks[2].cancel()
        await asyncio.wait(tasks, timeout=5)
        return order

    assert asyncio.run(run()) == ["a1", "c1", "a2", "b2", "c2"]


def test_a_form_restores_quotation_marks_and_marks_cut_sentences():
    text = {"type": "string"}
    finding = {"type": "object", "properties": {"quote": text}}
    schema = {"properties": {"findings": {"type": "array", "items": finding}, "title": text}}
    form = Form(replace(REQUEST, evidence="""3 +x = {"a": 'b'}""", schema=schema), room=1)
    filled = {"findings": [{"quote": "x = {'a': 'b'}"}], "title": "word " * 11 + "gluedtogether"}
    assert json.loads(form.read(json.dumps(filled))) == {
        "findings": [{"quote": """x = {"a": 'b'}"""}],
        "title": "word " * 10 + "word…",
    }
