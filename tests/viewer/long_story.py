"""A decision with the long names and long replies that real models give."""

import os
from pathlib import Path

from council.model.text import slug
from tests.support.model_server import ModelServer
from tests.support.project import Project
from tests.support.scripts import Script, finding

MODELS = (
    "meta-llama/llama-3.3-70b-instruct",
    "deepseek/deepseek-r1-distill-qwen-32b",
    "mistralai/mistral-small-3.2-24b-instruct",
)
_SENDER = '''"""Delivers webhooks to merchants."""

import time

import httpx

from billing.events import Event
from billing.signing import sign

EVENT_KINDS = ("paid", "refunded")


def deliver(event: Event, url: str) -> bool:
    """Posts one event, and says whether the merchant accepted it."""
{}

def headers_for(event: Event) -> dict[str, str]:
    return {{"X-Signature": sign(event.body), "X-Event": event.kind}}
'''
_ONCE = """    response = httpx.post(url, content=event.body, headers=headers_for(event))
    return response.is_success
"""
_RETRIED = """    for attempt in range(5):
        response = httpx.post(url, content=event.body, headers=headers_for(event))
        if response.is_success:
            return True
        time.sleep(2**attempt)
    return False
"""
_WORKER = """from billing.webhooks import deliver


def drain(queue):
    for event in queue.pending():
        if deliver(event, event.merchant.url):
            queue.acknowledge(event)
"""


def tell_at_length(root: Path):
    """Gives the project and the decision's id. It needs a scratch home."""
    project, server = Project(root), ModelServer()

    def council(scripts, *arguments):
        server.scripts = dict(zip(MODELS, scripts, strict=True))
        seats = "".join(
            f"[seats.{slug('openai-compatible ' + model)}]\nprovider = 'openai-compatible'\n"
            f"model = '{model}'\nbase_url = '{server.url}'\ninput_price = 3\noutput_price = 15\n"
            for model in MODELS
        )
        Path(os.environ["COUNCIL_CONFIG"]).write_text(seats)
        return project.council(*arguments, "--json").json

    try:
        project.git("config", "user.name", "Maintainer")
        files = {"billing/webhooks.py": _SENDER.format(_ONCE), "billing/worker.py": _WORKER}
        project.commit("Deliver webhooks", files)
        project.git("switch", "-qc", "retries")
        project.commit("Retry failed webhooks", {"billing/webhooks.py": _SENDER.format(_RETRIED)})
        decision = council(_first_hearing(), "decide")["id"]
        project.git("switch", "-q", "main")
        project.git("merge", "-q", "retries")
        longer = _SENDER.format(_RETRIED.replace("range(5)", "range(9)"))
        project.commit("Retry for longer after the outage", {"billing/webhooks.py": longer})
        council(_second_hearing(), "revisit", decision)
        return project, decision
    finally:
        server.close()


def _said(recommendation, *reasons):
    cited = zip(reasons, ("E1", "E3"), strict=False)
    return {
        "recommendation": recommendation,
        "reasons": [{"text": text, "evidence": [item]} for text, item in cited],
        "would_change_mind": "How long the queue really waits while one merchant is down.",
    }


def _sleeping(severity):
    return finding(
        "One unreachable merchant holds up every other merchant's events",
        severity,
        path="billing/webhooks.py",
        line=19,
        quote="time.sleep(2**attempt)",
        detail="`drain` calls `deliver` for one event after another, and the back-off sleeps in "
        "that same loop. Each event for an endpoint that answers 503 delays all those behind it.",
    )


def _first_hearing():
    synthesis = {
        "title": "Retry failed webhooks inside the delivery worker",
        "recommendation": "Merge the retry loop. Five attempts cost at most 31 seconds of "
        "sleep, which the queue can absorb at today's volume, and they cover the short restarts "
        "that cause most lost events.",
        "divergence": ["Opinions A and B differ on whether the worker may sleep at all."],
        "assumptions": [
            {
                "text": "A failing endpoint holds the worker for well under a minute.",
                "tripwires": [{"kind": "text_vanishes", "glob": "billing/*", "value": "range(5)"}],
            }
        ],
    }
    agreed = _said("Merge it, and watch the queue's age.", "The loop is bounded.")
    against = _said("Schedule the retry in the queue.", "The worker sleeps between attempts.")
    return [
        Script("approve", opinion=agreed, synthesis=synthesis),
        Script("approve", opinion=agreed, synthesis=synthesis),
        Script("revise", [_sleeping("minor")], opinion=against, synthesis=synthesis),
    ]


def _second_hearing():
    synthesis = {
        "title": "Retry failed webhooks inside the delivery worker",
        "recommendation": "Keep retrying, but move the wait out of the worker. With nine "
        "attempts, one dead endpoint now blocks `drain` for over eight minutes an event (E3), "
        "and every other merchant waits behind it. Store `next_attempt_at` on the event, and let "
        "the worker skip what is not yet due.",
        "next_step": "Replace `time.sleep` with `queue.defer(event, seconds)`, and test two "
        "merchants of which one is down.",
        "consensus": ["Retries are worth having: merchants restart, and the events matter."],
        "divergence": ["Opinion A weighs the cost of a schema change more than the others do."],
        "risks": ["Deferred events arrive out of order, which some merchants may not expect."],
        "options": [
            {"name": "Defer in the queue", "pros": "Nobody waits.", "cons": "A new column."},
            {"name": "Go back to five attempts", "pros": "One line.", "cons": "Still blocks."},
        ],
        "assumption_checks": [
            {"number": 1, "state": "broken", "reason": "It is now 511 s.", "evidence": ["E3"]}
        ],
        "assumptions": [{"text": "Merchants tolerate events out of order.", "tripwires": []}],
        "ruling": "amended",
    }
    amend = _said(
        "Defer the event instead of sleeping. The retries are right, but the place is wrong.",
        "The back-off runs inside the only delivery loop.",
        "Raising the attempts to nine multiplied the worst wait by sixteen.",
    )
    keep = _said(
        "Leave it, and run a second worker. A migration is a high price for a rare outage.",
        "A healthy endpoint never reaches the sleep.",
    )
    return [
        Script("amend", [_sleeping("major")], opinion=amend, synthesis=synthesis),
        Script("keep", opinion=keep, synthesis=synthesis),
        Script("amend", [_sleeping("major")], opinion=amend, synthesis=synthesis),
    ]
