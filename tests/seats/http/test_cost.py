"""Money, as a user of `decide` and `context` meets it."""

import asyncio
import json

import pytest

from council import Council
from council.seats import prices
from tests.seats.contract import KEY
from tests.seats.http.billing import Biller
from tests.support.scripts import Script, finding

PANEL = ["openai:gpt-6.2-sol", "anthropic:claude-sonnet-5-6", "anthropic:claude-opus-5-6"]
SEATS = [word for spec in PANEL for word in ("--seat", spec)]


@pytest.fixture
def biller(peer, branch):
    items = "".join(f"ITEM_{number} = {number * 7}\n" for number in range(300))
    branch.commit("List the prices", {"shop/prices.py": items})
    scripts = [Script("reject", [finding()]), Script("revise", [finding()]), Script(delay=0.3)]
    peer.plays = [
        Biller({spec.split(":")[1]: each for spec, each in zip(PANEL, scripts, strict=True)})
    ]
    return peer.plays[0]


def test_a_contested_run_is_cached_recorded_and_within_its_estimate(peer, branch, biller):
    expected = branch.council("context", "--json", *SEATS, env=peer.environ).json["estimate"]
    assert peer.received == []
    result = branch.council("decide", *SEATS, env=peer.environ)

    assert len(biller.bills) == expected["calls"] == 7
    assert biller.evidence_share() <= 0.6
    (folder,) = branch.entries()
    usages = [call["usage"] for call in json.loads((folder / "meta.json").read_text())["calls"]]
    assert sum(each["cached_tokens"] for each in usages) == sum(each.read for each in biller.bills)
    assert sum(each["input_tokens"] for each in usages) == sum(each.input for each in biller.bills)
    assert 0 < sum(each["cost_usd"] for each in usages) < expected["cost_usd"]
    assert KEY not in result.out + result.err + branch.git("show")


def test_the_cap_refuses_before_the_first_call(peer, branch, biller, home):
    (home / "council.toml").write_text("max_cost = 0.05")
    result = branch.council("decide", *SEATS, env=peer.environ, code=2)
    assert "over the cap of $0.05" in result.err
    assert peer.received == branch.entries() == []


def test_a_paid_seat_with_no_price_cannot_slip_under_the_cap(peer, branch, home):
    peer.plays = [Biller({"unlisted": Script()})]
    settings = 'max_cost = 5\n[seats.new]\nprovider = "openai"\nmodel = "unlisted"\n'
    (home / "council.toml").write_text(settings)
    assert "no price is known for new-" in branch.council("decide", env=peer.environ, code=2).err
    assert peer.received == []

    (home / "council.toml").write_text(f"{settings}input_price = 1\noutput_price = 2\n")
    assert branch.decide(env=peer.environ)["verdict"] == "approve"


def test_the_estimate_follows_the_mode(peer, branch):
    modes = (["--quick"], [], ["--deep"])
    previews = [
        branch.council("context", "--json", *SEATS, *each, env=peer.environ) for each in modes
    ]
    costs = [each.json["estimate"]["cost_usd"] for each in previews]
    assert costs == sorted(set(costs))


def test_no_price_is_looked_up_before_the_first_request(peer, branch, biller, monkeypatch):
    sent = []
    monkeypatch.setattr(prices, "_list_price", lambda *listing: sent.append(len(peer.received)))
    for name, value in peer.environ.items():
        monkeypatch.setenv(name, value)
    asyncio.run(Council(branch.root).decide(seats=PANEL))
    assert min(sent) > 0
