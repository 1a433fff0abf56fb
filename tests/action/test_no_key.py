"""Forks, Dependabot and repositories without a secret still get the model-free check."""

from collections import defaultdict

import pytest

from tests.action.conftest import FIXED
from tests.support.scripts import Script


@pytest.fixture
def tripped(hub):
    """A standing decision whose tripwire the pull request trips."""
    hub.project.git("switch", "-q", "main")
    hub.project.council(
        *("record", "Only admins refund", "--path", "shop/auth.py"),
        *("--assume", "Refunds need an admin", "--tripwire", "text_appears:shop/*.py:not user"),
    )
    hub.on_main({})
    return hub


def test_without_a_secret_the_check_is_the_comment(tripped):
    run = tripped.run()
    assert run.outputs["verdict"] == "none"
    for said in ("**Tripwire.**", "/.council/decisions/", "No model key is set"):
        assert said in tripped.comment
        assert said in run.summary
    assert "did not pass: `not user` appears" in tripped.run(gate="tripwires", code=1).summary
    tripped.push(FIXED)
    tripped.run(gate="tripwires")
    assert "no full panel" in tripped.run(gate="true", code=1).summary


def test_a_named_seat_without_its_secret_does_not_fail_the_job(hub):
    hub.run(seats="anthropic", env={"ANTHROPIC_API_KEY": ""})
    assert "The key of the seat `anthropic` is not set" in hub.comment
    assert "Did you mean `anthropic`" in hub.run(seats="antropic", code=2).summary


def test_a_fork_gets_a_summary_and_later_a_maintainers_verdict(hub, seat):
    server = seat()
    hub.fork()
    hub.push()
    hub.github.read_only = True
    run = hub.run(gate="true", code=1)
    assert "no secrets to a pull request from a fork" in run.summary
    assert "403" not in run.summary
    assert not server.received

    hub.github.read_only = False
    hub.say("/council decide", shallow=True)
    hub.github.read_only = True
    assert hub.run(gate="true").outputs["verdict"] == "approve"
    hub.push(FIXED)
    assert hub.run(gate="true", code=1).outputs["verdict"] == "none"


def test_dependabot_gets_the_check_until_its_secrets_hold_a_key(hub, server):
    server.scripts = defaultdict(Script)
    env = {"GITHUB_ACTOR": "dependabot[bot]", "OPENROUTER_BASE_URL": server.url}
    hub.run(env=env | {"OPENROUTER_API_KEY": ""})
    assert "Dependabot" in hub.comment
    assert not server.received
    run = hub.run(env=env | {"OPENROUTER_API_KEY": "sk-or-local-only"}, gate="true")
    assert run.outputs["verdict"] == "approve"


def test_one_secret_is_enough_although_the_others_arrive_empty(hub, server):
    server.scripts = defaultdict(Script)
    unset = dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"), "")
    key = {"OPENROUTER_API_KEY": "sk-or-local-only", "OPENROUTER_BASE_URL": server.url}
    assert hub.run(env=unset).outputs["verdict"] == "none"
    assert hub.run(env=unset | key, gate="true").outputs["verdict"] == "approve"
    assert "Council: approve" in hub.comment


def test_a_record_that_the_base_cannot_read_fails_the_tripwire_gate(tripped):
    tripped.push(FIXED)
    tripped.on_main({".council/decisions/newer/meta.json": '{"format": 99}'})
    assert "upgrade council" in tripped.run(gate="tripwires", code=1).summary
    assert "Nothing in the repository's history" not in tripped.comment
