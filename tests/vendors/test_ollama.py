"""The `ollama` seat against the real server: the one in TEST_OLLAMA, or conda-forge's."""

import json
import socket
import subprocess
import time

import pytest

from council.model.settings import SeatConfig
from council.seats.provider import SeatContext
from tests.conftest import REAL_ENVIRON
from tests.seats.contract import ask, failure
from tests.seats.http.peer import PROVIDERS
from tests.vendors.small_model import STANCE, small_model

pytestmark = pytest.mark.vendors
OLLAMA = PROVIDERS["ollama"]


def install(prefix):
    command = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "ollama=*=cpu*"]
    subprocess.run(command, env=REAL_ENVIRON, check=True)
    return prefix / "bin/ollama"


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """The environment that leads to a server with one model, `tiny`."""
    folder = tmp_path_factory.mktemp("ollama")
    program = REAL_ENVIRON.get("TEST_OLLAMA") or install(folder / "program")
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = {"OLLAMA_HOST": f"127.0.0.1:{free.getsockname()[1]}"}
    env = {**host, "HOME": str(folder), "OLLAMA_NO_CLOUD": "1"}
    (folder / "Modelfile").write_text(f"FROM {small_model()}\n")
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen([program, "serve"], env=env, stdout=log, stderr=log) as server,
    ):
        try:
            deadline = time.monotonic() + 60
            while "no chat model" not in OLLAMA.probe(host).detail:
                assert time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.1)
            subprocess.run([program, "create", "tiny"], env=env, cwd=folder, stderr=log, check=True)
            yield host
        finally:
            server.terminate()


def seat(environ, provider="ollama", **settings):
    return PROVIDERS[provider].build(
        SeatConfig(provider=provider, **settings), SeatContext(environ)
    )


def test_the_model_and_its_window_are_found(ollama):
    assert OLLAMA.probe(ollama).model == "tiny:latest"
    assert OLLAMA.list_models(SeatConfig(provider="ollama"), ollama) == ["tiny:latest"]
    assert seat(ollama).traits.window == 8_192


@pytest.mark.parametrize("provider", ["ollama", "openai-compatible", "openai"])
def test_the_schema_is_enforced_on_a_model_that_cannot_think(ollama, provider):
    """Ollama also serves Chat Completions and Responses, so it is a real peer for those too."""
    where = {"base_url": f"http://{ollama['OLLAMA_HOST']}/v1", "model": "tiny"}
    seated = seat({"OPENAI_API_KEY": "unused"}, provider, **where, window=2_048)
    reply = ask(seated, schema=STANCE, effort="high")
    assert json.loads(reply.text)["stance"] in ("approve", "reject")
    assert reply.usage.input_tokens > 10


def test_a_long_prompt_is_refused_rather_than_truncated(ollama):
    assert failure(seat(ollama, window=2_048), evidence="word salad " * 3_000).kind == "overflow"


def test_a_cut_reply_fails(ollama):
    assert "token limit" in failure(seat(ollama, window=2_048), max_output_tokens=3).message


def test_a_missing_model_says_how_to_get_it(ollama):
    assert failure(seat(ollama, model="absent")).remedy == "Run `ollama pull absent`."
