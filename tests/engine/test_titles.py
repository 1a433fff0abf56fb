"""A record's title and warnings agree with its verdict."""

import pytest

from tests.engine.panel import hear
from tests.engine.test_earlier_findings import FIX, SEATS, answers, diff
from tests.support.scripts import Script

QUESTION = "Should decision records be committed beside the code?"
TITLE = "Commit decision records beside the code"


def ask(answer, embedded=()):
    scripts = [Script(answer, synthesis={"title": TITLE})] * 3
    return hear(diff(FIX), answers(scripts), asked=(QUESTION, "open"), embedded=embedded)


@pytest.mark.parametrize(
    ("answer", "embedded", "title"),
    [
        ("Yes", (), TITLE),
        ("Nowhere but the repository", (), TITLE),
        ("No", (), QUESTION),
        ("no, use the wiki", (), QUESTION),
        ("Keep them apart", SEATS, QUESTION),
    ],
)
def test_the_question_replaces_a_title_that_could_contradict_the_answer(answer, embedded, title):
    said = ask(answer, embedded)
    assert (said.title, said.verdict) == (title, answer)


def test_the_embedded_model_gets_one_warning():
    assert [notice.kind for notice in ask("No", SEATS).notices] == ["embedded"]
