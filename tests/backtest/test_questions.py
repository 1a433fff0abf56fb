import unicodedata
from pathlib import Path

import pytest

from council.app.backtest.question_file import Question, read_questions, words_of
from council.model.errors import CouncilError
from tests.support.scripts import Script

FILE = '''[[question]]
ask = """Should the café retry orders?
They time out."""
expect.twice = ["idempoten*", "double charge"]
expect."délai" = ["délai exponentiel"]
expect.late = ["zebra"]
'''
BARE = dict.fromkeys(("reasons", "tradeoffs", "assumptions"), ()) | {"would_change_mind": ""}


def saying(text):
    verdict = "Make it idempotent, with a DELAI exponentiel. " + "And so on. " * 9 + "Zebra."
    return Script(
        "yes", opinion=BARE | {"recommendation": text}, synthesis={"recommendation": verdict}
    )


def test_a_longer_verdict_earns_nothing_for_its_length(project, seat):
    seat(
        ash=saying("Beware of a double charge when you do this."),
        birch=saying("A zebra, double charge."),
    )
    project.write({"q.toml": FILE})
    report = project.council("backtest", "--questions", "q.toml", "--json").json
    assert report["questions"][0]["matches"] == {
        "ash": {"words": 10, "seat": ["twice"], "verdict": ["twice", "délai"]},
        "birch": {"words": 5, "seat": ["twice", "late"], "verdict": ["twice"]},
    }
    rows = project.council("backtest", "--questions", "q.toml").out.splitlines()
    ash, birch = (" ".join(row.split()) for row in rows[4:6])
    assert ash == "ash 1/3 33% [6-79] 2/3 67% [21-94] 10 1-0-0 0"
    assert birch.endswith("5 0-0-1 0")
    assert project.git("status", "-s") == "?? q.toml"


def test_no_seat_sees_the_expected_answers(project, seat):
    server = seat()
    project.commit("Add questions", {"retry-orders.toml": FILE, "docs/retry-orders.md": FILE})
    project.council("backtest", "--questions", "../retry-orders.toml", cwd="shop")
    assert server.received
    assert not any("zebra" in call.prompt for call in server.received)


def test_a_question_with_no_verdict_scores_nothing(project, seat):
    seat(ash=saying("A zebra."), birch=Script(faults={"opinion": ["?", "?"]}))
    project.write({"q.toml": FILE})
    ash, _ = project.council("backtest", "--questions", "q.toml", "--json", code=3).json["scores"]
    assert (ash["failed"], ash["verdict_covered"]["value"], ash["verdict_covered"]["n"]) == (
        1,
        0,
        3,
    )


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("log", "Check the login.", False),
        ("log*", "Check the LOGIN.", True),
        ("roll back", "A roll-back plan", True),
        ("roll back", "Roll it back", False),
        ("*幂等*", "需要幂等键", True),
    ],
)
def test_the_matching_rule(phrase, text, found):
    assert bool(Question(ask="?", expect={"it": [phrase]}).covered(words_of(text))) == found


@pytest.mark.parametrize(
    "saved", ["\ufeff" + FILE, FILE.replace("\n", "\r\n"), unicodedata.normalize("NFD", FILE)]
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "clean").write_bytes(FILE.encode())
    (tmp_path / "saved").write_bytes(saved.encode())
    assert read_questions(tmp_path / "saved") == read_questions(tmp_path / "clean")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FILE.encode("utf-16"), "not UTF-8"),
        (FILE.encode("cp1252"), "not UTF-8"),
        (b"", "`question` is wrong"),
        (b"ask = ", "not valid TOML"),
        (FILE.replace("ask", "text").encode(), "`question 1 text` is wrong"),
        (FILE.replace("zebra", "retry").encode(), 'contains the phrase "retry"'),
        (FILE.replace("zebra", "*").encode(), "no words in a phrase for `late`"),
        (FILE.encode() * 2, "question 2 repeats"),
        (b"#" * 2_000_001, "over 2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_fault(tmp_path, content, cause):
    (tmp_path / "q.toml").write_bytes(content)
    with pytest.raises(CouncilError, match=cause):
        read_questions(tmp_path / "q.toml")


def test_the_benchmark_questions_load():
    assert len(read_questions(Path(__file__).parents[2] / "benchmarks/questions.toml")) == 10
