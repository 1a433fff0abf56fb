"""Who may start the embedded model's download. The hub is offline, so nothing ever is fetched."""

import asyncio

import pytest

from council.api import Council
from council.app.backtest.runner import BacktestRequest, BacktestRunner
from council.app.evidence_request import evidence_request_for
from council.app.panel.session import PanelSession
from council.app.requests import Observer, PanelRequest, SubjectRequest
from council.app.workspace import Workspace
from council.model.errors import CouncilError, NoSeats
from council.seats.local import install

HOUSE = '[seats.house]\nprovider = "local"\n'


class Reached(Exception):
    """The download was about to be proposed."""


@pytest.fixture(autouse=True)
def nothing_is_downloaded(monkeypatch, tmp_path, home):
    def reached(*arguments):
        raise Reached

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(install, "_already_downloaded", lambda release: None)
    monkeypatch.setattr(install, "_check_room", reached)


def prepare(hearing):
    for seat in hearing.seating.seats:
        asyncio.run(seat.prepare())


@pytest.mark.parametrize(
    ("user", "repository", "seats", "attended", "ending"),
    [
        ("", "", [], False, NoSeats),
        ("", 'panel = ["local"]', [], False, NoSeats),
        ("", HOUSE, [], False, NoSeats),
        ("", HOUSE, ["house"], False, NoSeats),
        ('chair = "local:smollm2-360m"', 'panel = ["local"]', [], False, NoSeats),
        ("", "", [], True, Reached),
        ("", "", ["local"], False, Reached),
        ('panel = ["local"]', "", [], False, Reached),
        (HOUSE, "", [], False, Reached),
    ],
)
def test_a_download_needs_the_users_own_choice_or_somebody_to_ask(
    branch, home, user, repository, seats, attended, ending
):
    (home / "council.toml").write_text(user)
    branch.write({".council/config.toml": repository})
    workspace = Workspace.open(branch.root)
    evidence_request = evidence_request_for(workspace, SubjectRequest())
    with pytest.raises(ending):
        prepare(
            PanelSession(
                workspace, PanelRequest(seats), evidence_request, Observer(attended=attended)
            )
        )


def test_a_backtests_later_cases_do_not_take_a_found_seat_for_a_named_one(branch):
    workspace = Workspace.open(branch.root)
    evidence_request = evidence_request_for(workspace, SubjectRequest())
    bench = BacktestRunner(workspace, BacktestRequest(), Observer())
    bench.session(evidence_request)
    with pytest.raises(NoSeats):
        prepare(bench.session(evidence_request))


def test_the_api_asks_only_a_caller_who_can_answer(branch):
    with pytest.raises(CouncilError, match="--seat local"):
        asyncio.run(Council(branch.root).decide())
    with pytest.raises(Reached):
        asyncio.run(Council(branch.root, confirm=lambda question: True).decide())


def test_with_no_seats_and_no_terminal_the_ways_to_get_one_are_listed(branch):
    said = branch.council("decide", code=2).err
    assert all(words in said for words in ("6.2 GB", "--seat local", "OPENAI_API_KEY", "ollama"))
