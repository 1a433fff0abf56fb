import pytest

from council.app.log.read import Log
from council.app.pull_request.commands import split_reference
from council.model.state import Decision

QUEUE, ADR = "2027-01-02-use-a-queue-k7m2xq", "doc/adr/0001-use-sqlite.md"
LOG = Log([Decision(id, "", id, None, "accepted") for id in (QUEUE, ADR)], [], None)


@pytest.mark.parametrize(
    "text",
    [
        "last week we dropped the queue",
        "Last deploy failed",
        "README.md says otherwise",
        "`docs/setup.rst` is wrong",
        "2027-03-01 was the deadline",
        "sqlite is gone",
        "queue length is bounded",
        "",
    ],
)
def test_a_sentence_keeps_its_first_word(text):
    assert split_reference(LOG, text, "own") == ("own", text)


@pytest.mark.parametrize("own", ["own", None])
@pytest.mark.parametrize(
    ("name", "meant"),
    [
        (QUEUE, QUEUE),
        ("`k7m2xq`", QUEUE),
        ("2027-01-02-use", QUEUE),
        ("`last`", QUEUE),
        (ADR, ADR),
        ("0001-use-sqlite.md", ADR),
        ("2026-01-01-reverted-aaaaaa", "2026-01-01-reverted-aaaaaa"),
    ],
)
def test_an_id_is_taken_off(own, name, meant):
    assert split_reference(LOG, f"{name} It grew.", own) == (meant, "It grew.")


def test_last_is_an_id_alone_or_where_one_is_needed():
    assert split_reference(LOG, "last", "own") == (QUEUE, "")
    assert split_reference(LOG, "last It grew.", None) == (QUEUE, "It grew.")
    assert split_reference(LOG, "last week it grew", None) == (None, "last week it grew")
