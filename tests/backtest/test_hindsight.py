"""Nothing from after a change may reach a seat that judges it."""

import json
import sys

import pytest

from tests.backtest.conftest import day, module, run
from tests.support.scripts import Script

ADR = "# 1. {title}\n\n## Status\n\nAccepted\n\n## Decision\n\n`shop/fees.py` must {what}.\n"
# A seat that copies its whole snapshot into a log, and approves.
SPY = """
import pathlib, sys
from tests.support.scripts import Script
with open(sys.argv[1], "a") as log:
    for path in pathlib.Path().rglob("*"):
        print(path, path.read_text() if path.is_file() else "", file=log)
print(Script().reply(sys.stdin.read()))
"""


@pytest.fixture
def twice(past):
    """A change that was tried before, under earlier decisions, with more of each after it."""
    past.git("reset", "-q", "--hard", past.shas["huge"])
    old, new = module("fees", 12), module("fees", 12).replace("'sound', 5", "'racy', 5")
    adr = ADR.format(title="Round fees early", what="round")
    past.commit("Add fees", {"shop/fees.py": old, "docs/adr/0001-fees.md": adr}, day(91))
    past.council("record", "Fees stay flat", "--path", "shop/fees.py")
    # Its kept twin.
    past.commit("Tune the mail", {"shop/mail.py": module("mail", 4) + "a = 1\nb = 2\n"})
    past.commit("Try it", {"shop/fees.py": new})
    past.commit("Back out the fees, which deadlocked", {"shop/fees.py": old})
    tried = past.commit("Try it again", {"shop/fees.py": new})
    past.commit(f"Revert with hindsight\n\nThis reverts commit {tried}.", {"shop/fees.py": old})
    past.council("record", "Fees need hindsight", "--path", "shop/fees.py")
    past.council("retire", "flat", "With hindsight, no.")
    later = ADR.format(title="Round fees with hindsight", what="use hindsight")
    past.commit("More hindsight", {"docs/adr/0001-fees.md": later, "docs/adr/0002-fees.md": later})
    past.commit("Much later", {"NOTES": "hindsight\n"}, "2099-01-01T00:00:00Z")
    past.write({"shop/fees.py": old + "# hindsight\n"})
    return past


def evidence(server):
    return "\n".join(call.prompt for call in server.received)


def test_the_evidence_has_what_came_before_and_nothing_later(twice, seat):
    command = json.dumps([sys.executable, "-c", "print('hindsight')"])
    server = seat(f"context_command = {command}")
    twice.council("check", "--base", "HEAD~5")  # so that every cache knows the future
    report = run(twice)
    assert report.cases[0].change.subject == "Try it again"
    first = server.received[0].prompt
    assert all(text in first for text in ("deadlocked", "Fees stay flat", "Round fees early"))
    assert "hindsight" not in evidence(server).lower()
    assert not any(case.change.by[:7] in evidence(server) for case in report.cases[::2])


def test_history_can_be_left_out_of_the_same_cases(twice, seat):
    server = seat()
    cases = [case.change for case in run(twice, cases=2).cases]
    server.received.clear()
    assert [case.change for case in run(twice, cases=2, history=False).cases] == cases
    assert "Try it again" in evidence(server)
    assert not any(text in evidence(server) for text in ("deadlocked", "stay flat", "Add fees"))


def test_a_snapshot_holds_the_change_and_nothing_later(twice, home, tmp_path):
    log, spy = tmp_path / "seen", tmp_path / "spy.py"
    spy.write_text(f"import sys; sys.path = {sys.path!r}\n{SPY}")
    command = json.dumps([sys.executable, str(spy), str(log)])
    (home / "council.toml").write_text(
        f'size = 2\n[seats.spy]\nprovider = "command"\ncommand = {command}\n'
    )
    assert run(twice, cases=2).run.failed == 0
    seen = log.read_text()
    assert "fees_5 = compute('racy', 5)" in seen
    assert "hindsight" not in seen.lower()
    assert ".git" not in seen


def test_what_is_ignored_today_is_not_sent_under_a_former_name(past, seat):
    server = seat(ash=Script(), birch=Script())
    past.git("mv", "shop/stock.py", "shop/private.py")
    past.commit("Hide the stock", {".councilignore": "private.py\n"})
    assert len(run(past).cases) == 2
    assert "stock_" not in evidence(server)
