"""The real engine and prompts, in this process, before seats that are plain functions."""

import asyncio

from council.engine.deliberate import deliberate
from council.model.base import digest
from council.model.deliberation import DeliberationInput, Member, Panel
from council.model.events import ignore
from council.model.evidence import Anchor, EvidencePack
from council.model.lookups import LookupAnswer
from council.model.seat import Reply, Seat, Traits
from council.model.settings import Settings
from council.render.templates import render_prompt

CHANGE = ("Should this change merge?", "change")


class FunctionSeat(Seat):
    """`answer` takes the request and returns the reply's text, or None to stay silent."""

    def __init__(self, answer, embedded=False):
        self.traits = Traits("function", embedded=embedded)
        self._answer = answer

    async def ask(self, request, progress):
        await asyncio.sleep(0)
        if (text := self._answer(request)) is None:
            await asyncio.Event().wait()
        return Reply(text=text)


class MemorySpool:
    def __init__(self):
        self._spool = {}

    def recall(self, key):
        return self._spool.get(key)

    def keep(self, key, spooled):
        self._spool[key] = spooled

    def forget(self, key):
        self._spool.pop(key, None)


def find_nothing(lookups, tokens):
    return [LookupAnswer(note="there is nothing to look in") for _ in lookups]


def hear(
    items,
    answers,
    *,
    asked=CHANGE,
    embedded=(),
    omitted=(),
    spool=None,
    grace=30,
    emit=ignore,
    **inputs,
):
    """The synthesis of a vote on a change. `answers` maps each seat's name to its function."""
    members = [
        Member(name, FunctionSeat(answer, name in embedded), name)
        for name, answer in answers.items()
    ]
    anchor = Anchor(tree=digest([item.text for item in items]))
    pack = EvidencePack(items=items, anchor=anchor, omitted=list(omitted))
    spool = spool or MemorySpool()
    settings = Settings(grace=grace)
    panel = Panel(members, render_prompt, str, lambda path: None, spool, find_nothing, settings)
    question = DeliberationInput(*asked, pack, "seed", **inputs)
    return asyncio.run(deliberate(question, panel, emit)).synthesis
