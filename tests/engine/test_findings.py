import pytest

from council.engine.citations import Citations
from council.model.evidence import Evidence, Line, numbered
from tests.engine.panel import hear
from tests.engine.test_blockers import APP, BLOCKER, scripted
from tests.support.scripts import Script, finding

CITED = {"verdict": "refuted", "path": "shop/auth.py", "line": 1, "quote": "def may_refund(user):"}
UNCITED = {"verdict": "refuted", "path": "shop/auth.py", "line": 1, "quote": "assert is_admin"}
CONFIRMED, UNSURE = {"verdict": "confirmed"}, {"verdict": "unsure"}
INVENTED = finding(quote="os.system(command)")


@pytest.mark.parametrize(
    ("raised", "first", "second", "status", "passes"),
    [
        (finding(), CITED, CITED, "refuted", True),
        (finding(), CITED, UNCITED, "disputed", False),
        (finding(), CITED, CONFIRMED, "disputed", False),
        (finding(), UNSURE, UNSURE, "raised", False),
        (INVENTED, UNSURE, UNSURE, "unverified", False),
        (INVENTED, CONFIRMED, UNSURE, "confirmed", False),
    ],
)
def test_a_blocker_stands_unless_refuted_by_all(
    branch, seat, raised, first, second, status, passes
):
    seat(ash=Script(findings=[raised]), birch=Script(check=first), cedar=Script(check=second))
    result = branch.decide("--gate", code=0 if passes else 1)
    assert [each["status"] for each in result["findings"]] == [status]


def test_twins_are_merged_without_softening_the_blocker(branch, seat):
    seat(
        ash=Script(findings=[finding("The admin check is inverted", "minor")]),
        birch=Script(
            findings=[finding("Inverted admin check"), finding("No test covers refunds", "minor")]
        ),
        cedar=Script(),
    )
    findings = branch.decide()["findings"]
    assert [(each["severity"], each["raised_by"]) for each in findings] == [
        ("blocker", ["ash", "birch"]),
        ("minor", ["birch"]),
    ]


LINES = [
    Line(10, "|", "def total(items):"),
    Line(11, "-", "    result += price"),
    Line(11, "+", "    result = price"),
    Line(12, "|", "    return   result"),
]
CITATIONS = Citations(
    [
        Evidence(id="E1", kind="diff", title="", path="cart.py", text=numbered(LINES)),
        Evidence(id="E2", kind="commit", title="", text="Tidy the cart\n\nNo behaviour change."),
    ]
)


@pytest.mark.parametrize(
    ("path", "line", "quote", "found"),
    [
        ("cart.py", 11, "result = price", (11, "new")),
        ("b/cart.py", 11, "  11 +     result = price", (11, "new")),
        ("cart.py", 11, "result += price", (11, "old")),
        ("cart.py", 12, "result = price\nreturn result", (11, "new")),
        ("E1", 0, "return result", (12, "new")),
        ("E2", 0, "No behaviour change", (None, "new")),
    ],
)
def test_a_true_citation_is_placed_on_its_line(path, line, quote, found):
    citation = CITATIONS.check(path, line, quote, None)
    assert citation.verified
    assert (citation.line, citation.side) == found


@pytest.mark.parametrize(
    ("path", "line", "quote", "problem"),
    [
        ("till.py", 11, "result = price", "file"),
        ("cart.py", 11, "result = 0", "quotation"),
        ("cart.py", 11, " ", "quotes nothing"),
        ("E2", 0, "result = price", "quotation"),
    ],
)
def test_a_false_citation_says_what_is_wrong(path, line, quote, problem):
    citation = CITATIONS.check(path, line, quote, None)
    assert not citation.verified
    assert problem in citation.problem


def test_different_problems_on_one_line_stay_apart(branch, seat):
    seat(
        ash=Script(findings=[finding("Missing null check")]),
        birch=Script(findings=[finding("Missing auth check")]),
    )
    assert len(branch.decide()["findings"]) == 2


@pytest.mark.parametrize(
    ("named", "seats", "merged"),
    [([["A1", "b1"]], 2, True), ([["a1", "z9"], "a1"], 2, False), ([["a1", "b1"]], 3, False)],
)
def test_the_chair_merges_what_no_reviewer_could_compare(named, seats, merged):
    said = [BLOCKER, BLOCKER | {"title": "Anyone can wipe a user", "severity": "minor"}]
    said.append(BLOCKER | {"title": "It logs too much"})
    answers = {
        name: scripted(findings=[each], synthesis={"same_findings": named})
        for name, each in zip("xyz"[:seats], said, strict=False)
    }
    findings = hear([APP], answers).findings
    assert [each.id for each in findings] == ["F1", "F2", "F3"][: seats - merged]
    assert findings[0].holds_gate
    assert sum(len(each.accounts) for each in findings) == seats


def test_an_excerpt_does_not_join_distant_lines():
    text = "   1 | def far():\n@@\n  50 |     wipe(user)\n  51 |     done()"
    item = APP.model_copy(update={"text": text})
    excerpt = Citations([item]).check("src/app.py", 50, "wipe(user)", None).excerpt
    assert excerpt == text.partition("@@\n")[2]
