"""What is taken out of a deliberation because it was copied from the context."""

import pytest

from council.model.deliberation import Deliberation, DeliberationInput, Replies
from council.model.entry import Entry, Meta
from council.model.evidence import Anchor, Evidence, EvidencePack
from council.model.synthesis import Assumption, Synthesis, Tripwire
from council.privacy.redaction import Redactor
from council.privacy.screen import Screen
from council.privacy.unrecorded import MARK, without_context

CONTEXT = """We lose the Acme account if refunds stay slow. Layoffs in March.
Host db7prod42 is full. Should we queue the refunds this year?
我们的客户威胁要起诉我们"""


def cleared(context=CONTEXT, **fields):
    said = {"title": "Queue", "verdict": "approve", "recommendation": "", "confidence": "high"}
    pack = EvidencePack(
        items=[Evidence(kind="context", title="Context", text=context)], anchor=Anchor()
    )
    inputs = DeliberationInput("Should we queue the refunds this year?", "change", pack, "seed")
    return without_context(Deliberation(Replies(), Synthesis(**said | fields)), inputs).synthesis


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Note: we lose the Acme account if refunds stay slow!", f"Note: {MARK}!"),
        ("They LOSE the  acme\naccount, if so.", f"They {MARK} so."),
        ("Given layoffs in March, wait.", f"Given {MARK}, wait."),
        ("Move off db7prod42.", f"Move off {MARK}."),
        ("注意客户威胁要起诉", f"注意{MARK}"),
        ("Slow refunds put an account at risk.", None),
        ("Should we queue the refunds this year? Yes.", None),
    ],
)
def test_copies_are_removed_and_other_words_kept(said, kept):
    assert cleared(recommendation=said).recommendation == (kept or said)


def test_a_verdict_stays_usable():
    wires = [Tripwire(kind="text_appears", value=value) for value in ("db7prod42", "redis")]
    said = cleared(title="Layoffs in March", assumptions=[Assumption(text="x", tripwires=wires)])
    assert said.title == "Should we queue the refunds this year?"
    assert said.assumptions[0].tripwires == wires[1:]
    assert cleared("approve").verdict == "approve"


def test_screening_leaves_ids_hashes_and_paths_alone():
    value = "3f2a9c41d07be655"
    ids = dict.fromkeys(("id", "decision", "earlier", "input_key", "nudge_key"), value)
    ids |= {name: [value] for name in ("parents", "supersedes", "settles", "paths", "vanished")}
    anchor = Anchor(base=value, head=value, tree=value, patch=value, subjects=[value])
    meta = Meta(
        format=1,
        kind="record",
        time="2020-01-01T00:00:00Z",
        author="",
        title=value,
        anchor=anchor,
        watched={value: value},
        **ids,
    )
    screened = Screen(Redactor({"API_TOKEN": value}), lambda path: False)(Entry(value, meta))
    assert screened == Entry(value, meta.model_copy(update={"title": "[REDACTED]"}))
