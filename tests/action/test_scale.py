"""A job reads only what its event needs."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from council.repo.gaps import RECENT_ONLY
from council.store import history

NOT_READ = "and the commits before it were not read"


@pytest.fixture
def long_history(hub, monkeypatch):
    """Returns a function that commits to main, so many days from now. Two commits are recent."""
    monkeypatch.setattr("council.app.pull_request.push.RECENT_COMMITS", 2)

    def commit(days, files, message="Work on main"):
        with monkeypatch.context() as dated:
            when = datetime.now(UTC) + timedelta(days=days)
            dated.setenv("GIT_COMMITTER_DATE", when.isoformat(timespec="seconds"))
            return hub.on_main(files, message)

    return commit


def rebase(hub):
    hub.project.git("rebase", "-q", "main")
    hub.push()


def test_a_push_reads_recent_history_and_says_so(hub, long_history, seat):
    why = "The payment provider refuses larger refunds, so that a higher limit would lose orders."
    paths = [f"shop/rule_{n}.py" for n in range(4)]
    steps = [
        long_history(n, {path: f"REFUND_LIMIT = {n}\n"}, f"Explain rule {n}\n\n{why}")
        for n, path in enumerate(paths)
    ]
    rebase(hub)
    hub.push(dict.fromkeys(paths[1:3], "REFUND_LIMIT = 9\n"))
    hub.run()
    assert f"{steps[1]}) {NOT_READ}" in hub.comment

    server = seat()
    hub.run(gate="true")
    assert RECENT_ONLY.cause in hub.comment
    prompt = server.calls("opinion")[0].prompt
    assert "Explain rule 2" in prompt
    assert "Explain rule 1" not in prompt
    assert RECENT_ONLY.cause in prompt

    hub.say("/council decide --fresh")
    assert "Explain rule 1" in server.calls("opinion")[-1].prompt
    assert RECENT_ONLY.cause not in hub.comment


def test_a_push_searches_a_very_large_tree_only_near_the_change_and_for_callers(
    hub, seat, monkeypatch
):
    monkeypatch.setattr("council.evidence.nearby.LARGE_TREE", 3)
    monkeypatch.setattr("council.evidence.nearby.NEAREST", 2)
    caller = "from shop.auth import may_refund\n\n\ndef {}(user):\n    return may_refund(user)\n"
    near, far = "tests/shop/test_auth.py", "reports/monthly.py"
    hub.on_main({near: caller.format("close_by"), far: caller.format("far_away"), "x.py": "x = 1"})
    rebase(hub)
    server = seat()
    hub.run()
    prompt = server.calls("opinion")[0].prompt
    assert "close_by" in prompt
    assert "far_away" in prompt
    assert "far from the change" in prompt

    hub.say("/council decide --fresh")
    prompt = server.calls("opinion")[-1].prompt
    assert "far_away" in prompt
    assert "far from the change" not in prompt


def test_a_tripwire_follows_a_rename_that_is_not_recent(hub, long_history):
    long_history(-2, {"old.cfg": "workers = 1\n"})
    hub.project.git("switch", "-q", "main")
    wire = ("--assume", "There is one worker", "--tripwire", "text_appears:old.cfg:pool")
    hub.project.council("record", "Run one worker", "--path", "old.cfg", *wire)
    hub.project.git("mv", "old.cfg", "new.cfg")
    for day in range(1, 5):
        long_history(day, {"notes.txt": f"{day}\n"})
    rebase(hub)
    hub.push({"new.cfg": "workers = 1\npool = 8\n"})
    assert "did not pass: `pool` appears" in hub.run(gate="tripwires", code=1).summary
    assert NOT_READ in hub.comment


def test_a_merge_reads_only_its_own_decision(hub, critics, monkeypatch):
    hub.project.git("switch", "-q", "main")
    hub.project.council("record", "Another decision")
    hub.on_main({})
    own = hub.run(record="merge").outputs["id"]
    hub.merge()
    read, parse = [], history.parse_entry
    monkeypatch.setattr(history, "parse_entry", lambda *a: read.append(a[0]) or parse(*a))
    hub.run(record="merge")
    (accepted,) = [each for each in hub.records("main") if f"{own}/" in each]
    meta = json.loads(hub.remote.git("show", f"main:{accepted}/meta.json"))
    assert meta["anchor"]["head"] == hub.remote.git("rev-parse", "main^")
    assert "already" in hub.run(record="merge").summary
    assert read
    assert all(own in path for path in read)
    assert not list(hub.checkout.root.glob(".git/council/history-*"))
