import hashlib
import os
import shutil
import signal
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gguf
import numpy as np
import psutil
import pytest

from tests.seats.local.toy import start_install


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch, home):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "council" / "models"


@pytest.fixture
def hub(toy, monkeypatch, home):
    """Serves the toy release on loopback. Clear `flowing` to hold back its weights."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.removeprefix(f"/example/toy/resolve/{toy.release.revision}/")
            if name not in toy.release.files or name in server.missing:
                return self.send_error(404)
            content = (toy.source / name).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", toy.release.revision)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return name, content

        def do_GET(self):
            if found := self.do_HEAD():
                server.sent.append(found[0])
                if found[0] == "model.safetensors":
                    server.reached.set()
                    server.flowing.wait()
                self.wfile.write(found[1])

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.sent, server.missing = [], set()
    server.reached, server.flowing = threading.Event(), threading.Event()
    server.flowing.set()
    server.handle_error = lambda *arguments: None
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    yield server
    server.flowing.set()
    server.shutdown()
    server.server_close()


def finish(process, code=0):
    out, err = process.communicate(timeout=120)
    assert process.returncode == code, err
    return out + err


def test_conversion_keeps_the_weights_and_pairs_rotary_rows(toy):
    tensors = {each.name: each for each in gguf.GGUFReader(toy.gguf).tensors}
    read = {name: gguf.dequantize(each.data, each.tensor_type) for name, each in tensors.items()}
    order = [head + half + pair for head in (0, 32) for pair in range(16) for half in (0, 16)]
    expected = {
        "token_embd": toy.weights["model.embed_tokens"],
        "output_norm": toy.weights["model.norm"],
        "blk.0.attn_v": toy.weights["model.layers.0.self_attn.v_proj"],
        "blk.0.attn_q": toy.weights["model.layers.0.self_attn.q_proj"][order],
        "blk.0.attn_k": toy.weights["model.layers.0.self_attn.k_proj"][order],
    }
    for name, weights in expected.items():
        np.testing.assert_allclose(read[f"{name}.weight"], weights, atol=0.1)


def test_two_runs_at_once_ask_once_download_once_and_keep_only_the_result(toy, hub, models):
    hub.flowing.clear()
    first = start_install(toy.release)
    assert hub.reached.wait(60)
    second = start_install(toy.release)
    assert "Waiting for another run" in second.stdout.readline()
    hub.flowing.set()
    said = finish(first)
    assert said.index("one-time download of") < said.index("Asked") < said.index("Downloading Toy")
    size = toy.release.download_bytes
    assert f"label='Converting Toy', done={size}, total={size}" in said
    assert finish(second) == ""
    assert sorted(hub.sent) == sorted(toy.release.files)
    assert toy.release.path(os.environ).read_bytes() == toy.gguf.read_bytes()
    assert {path.suffix for path in models.iterdir()} <= {".gguf", ".lock"}


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_download_stops_and_is_taken_up_again(toy, hub, how, code):
    hub.flowing.clear()
    run = start_install(toy.release)
    assert hub.reached.wait(60)
    (job,) = psutil.Process(run.pid).children()
    run.send_signal(how)
    finish(run, code)
    assert not psutil.wait_procs([job], 5)[1] or job.status() == psutil.STATUS_ZOMBIE
    assert not toy.release.path(os.environ).exists()
    hub.flowing.set()
    finish(start_install(toy.release))
    assert hub.sent.count("config.json") == 1
    assert toy.release.path(os.environ).read_bytes() == toy.gguf.read_bytes()


def test_nothing_is_fetched_without_consent_or_room(toy, hub):
    assert "was not downloaded" in finish(start_install(toy.release, "no"), 1)
    said = finish(start_install(replace(toy.release, converted_bytes=10**18)), 1)
    assert "XDG_CACHE_HOME" in said
    assert "Asked" not in said
    assert hub.sent == []


def test_a_failed_download_is_one_line(toy, hub):
    hub.missing.add("model.safetensors")
    said = finish(start_install(toy.release), 1).splitlines()[-1]
    assert said.startswith("Toy could not be downloaded (")
    assert "local:PATH.gguf" in said


def test_offline_is_said_before_asking(toy):
    assert finish(start_install(toy.release), 1).startswith("Toy has not been downloaded, and HF_")


def test_the_users_own_download_is_used_and_left_alone(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    snapshot = tmp_path / "hub/models--example--toy/snapshots" / toy.release.revision
    shutil.copytree(toy.source, snapshot)
    whole = (snapshot / "model.safetensors").read_bytes()
    (snapshot / "model.safetensors").write_bytes(whole[:-100])
    assert "could not be converted" in finish(start_install(toy.release), 1)
    assert not toy.release.path(os.environ).exists()
    (snapshot / "model.safetensors").write_bytes(whole)
    assert "Asked" not in finish(start_install(toy.release))
    assert toy.release.path(os.environ).exists()
    assert sorted(path.name for path in snapshot.iterdir()) == sorted(toy.release.files)
