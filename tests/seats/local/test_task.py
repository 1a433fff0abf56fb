"""The engine tells the embedded seat what a prompt holds, and words the prompt afresh for it."""

import asyncio
from dataclasses import replace

from council import Council
from council.model.seat import ShortTask
from council.seats.local.form import Form
from tests.engine.panel import FunctionSeat
from tests.support.scripts import Script, finding


def requests_of(branch, **scripts):
    """Each request of a deep deliberation, by seat and stage."""
    requests = {}

    def seat(name, script):
        def answer(request):
            requests[name, request.stage] = request
            return script.reply(request.task)

        return FunctionSeat(answer)

    seats = [seat(name, script) for name, script in scripts.items()]
    asyncio.run(Council(branch.root).decide(seats=seats, deep=True))
    return requests


def test_real_prompts_are_described_and_shortened(branch):
    objector = Script(stance="reject", findings=[finding()])
    requests = requests_of(branch, ash=objector, birch=Script(), cedar=Script())
    reviews = [requests[name, "review"] for name in ("ash", "birch", "cedar")]
    findings = [
        [f for each in review.opinions for f in each.get("findings", ())] for review in reviews
    ]
    assert list(map(len, findings)) == [0, 1, 1]
    assert sum(review.wants_challenge for review in reviews) == 1
    assert sorted(each["stance"] for each in reviews[1].opinions) == ["approve", "reject"]
    form = Form(reviews[1], room=1)
    assert findings[1][0]["id"] in form.task
    assert findings[1][0]["id"] in form.grammar
    assert len(form.task) < len(reviews[1].task)
    assert "Try again." in Form(replace(reviews[1], repair="Try again."), room=1).task

    kept = {"opinion": "stance", "review": "ranking", "synthesis": "verdict"}
    for request in requests.values():
        assert "diff" in request.evidence_kinds.values()
        shortened = request.shorten(ShortTask([kept[request.stage]], {}, request.opinions))
        bullets = [line for line in shortened.splitlines() if line.startswith("- ")]
        assert [line.partition(":")[0] for line in bullets] == [f"- {kept[request.stage]}"]
