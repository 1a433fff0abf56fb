"""A run estimated above a million input tokens is asked about, if somebody is there."""

import asyncio
from contextlib import nullcontext

import pytest

from council.app.evidence_request import evidence_request_for
from council.app.panel.session import PanelSession
from council.app.requests import Observer, PanelRequest, SubjectRequest
from council.app.workspace import Workspace
from council.model.deliberation import DeliberationInput
from council.model.errors import CouncilError
from council.model.evidence import Anchor, Evidence, EvidencePack


@pytest.mark.parametrize(
    ("parts", "attended", "agrees", "asked", "runs"),
    [
        (4, True, False, True, False),
        (4, True, True, True, True),
        (4, False, False, False, True),
        (3, True, False, False, True),
    ],
)
def test_a_large_run_needs_a_yes_only_from_a_person(
    branch, seat, parts, attended, agrees, asked, runs
):
    server, workspace, questions = seat(), Workspace.open(branch.root), []
    text = "word " * 60_000  # about 94,000 tokens, for each of three seats
    items = [
        Evidence(id=f"E{part}", kind="diff", title="Words", text=text, part=part)
        for part in range(1, parts + 1)
    ]
    inputs = DeliberationInput(
        "Merge?", "change", EvidencePack(items=items, anchor=Anchor()), "seed"
    )

    def confirm(question):
        questions.append(question)
        return agrees

    async def hear():
        evidence_request = evidence_request_for(workspace, SubjectRequest())
        observer = Observer(confirm=confirm, attended=attended)
        async with PanelSession(workspace, PanelRequest(), evidence_request, observer) as session:
            await session.run(inputs)

    with nullcontext() if runs else pytest.raises(CouncilError, match="nothing was sent"):
        asyncio.run(hear())
    assert ["input tokens in 16 calls" in each for each in questions] == [True] * asked
    assert bool(server.calls()) == runs
