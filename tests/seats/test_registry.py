"""A new provider is one file and one registration."""

import os
import sys

import pytest

from council.app.setup.context import SetupContext
from council.app.setup.doctor import run_doctor
from council.config.load import load
from council.model.errors import CouncilError
from council.model.providers import REGISTERED, Registration
from council.model.settings import SeatConfig
from council.seats.provider import SeatContext, provider
from tests.seats.contract import GOOD, ask
from tests.seats.http.peer import Peer

AGENT = f"""
from council.seats.agents.adapter import Launch
from council.seats.agents.provider import AgentProvider

def finish(call, output, transcript):
    transcript.set_reply(output)
    transcript.close()

PROVIDER = AgentProvider(
    name="toy", title="Toy", program={sys.executable!r}, recipient="Toy", reads_files=False,
    launch=lambda call: Launch(["-c", {f"print({GOOD!r})"!r}]), finish=finish,
)
"""
SERVICE = """
from council.seats.http.chat import ChatSeat
from council.seats.http.provider import HttpProvider

PROVIDER = HttpProvider(
    name="toy", seat_type=ChatSeat, label="Toy", default_model="small",
    url_variables=("TOY_URL",), key_variables=("TOY_API_KEY",),
)
"""


@pytest.mark.parametrize(
    ("kind", "source"), [("cli", AGENT), ("http", SERVICE)], ids=["cli", "http"]
)
def test_one_file_and_one_registration_add_a_provider(kind, source, tmp_path, monkeypatch):
    module = f"toy_{kind}"
    (tmp_path / f"{module}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(REGISTERED, "toy", Registration(kind, module))

    seat_table = b'[seats.mine]\nprovider = "toy"'
    assert load({}, user_toml=seat_table).settings.seats["mine"].provider == "toy"
    with pytest.raises(CouncilError, match="refused in a repository's file"):
        load({}, seat_table, user_toml=b"")
    assert load({}, b'panel = ["toy"]', user_toml=b"").passed_over == ["panel"]
    assert module not in sys.modules

    with Peer() as peer:
        environ = {**os.environ, "TOY_URL": f"{peer.url}/v1", "TOY_API_KEY": "toy-key"}
        assert run_doctor(SetupContext(environ, None)).panel == ["toy"]
        seat = provider("toy").build(SeatConfig(provider="toy"), SeatContext(environ))
        assert ask(seat).text == GOOD
