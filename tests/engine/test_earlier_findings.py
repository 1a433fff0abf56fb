"""What becomes of a finding that an earlier verdict left open."""

import json

import pytest

from council.model.deliberation import OpenFindings
from council.model.evidence import Evidence, Line, numbered
from tests.engine.panel import hear
from tests.support.scripts import Script, earlier_in, finding

SEATS = ("ash", "birch", "cedar")
BUG, FIX = "return not user.is_admin", "return user.is_admin and user.active"
FIXED = {"state": "fixed", "path": "shop/auth.py", "line": 2, "quote": FIX, "reason": "Now right."}
WITHDRAWN = {"state": "withdrawn", "reason": "The flag is inverted upstream."}
OPEN, UNSURE = {"state": "open"}, {"state": "unsure"}


def diff(*added):
    lines = [Line(number, "+", text) for number, text in enumerate(added, 2)]
    return [Evidence(id="E1", kind="diff", title="auth", path="shop/auth.py", text=numbered(lines))]


def answers(scripts, requests=None):
    def answer(script):
        def reply(request):
            if requests is not None:
                requests.append(request)
            return script.reply(request.task)

        return reply

    return {name: answer(script) for name, script in zip(SEATS, scripts, strict=False)}


def after(verdict):
    standing = [each for each in verdict.findings if each.stands]
    return OpenFindings(standing, verdict.last_finding_number)


@pytest.fixture(scope="module")
def first():
    return hear(diff(BUG), answers([Script("revise", [finding()]), Script(), Script()]))


@pytest.mark.parametrize(
    ("code", "rulings", "state"),
    [
        ([FIX], [FIXED] * 3, "fixed"),
        ([FIX], [FIXED, FIXED, {}], "still open"),
        ([FIX], [FIXED, FIXED, UNSURE], "fixed"),
        ([FIX], [FIXED, FIXED, OPEN], "still open"),
        ([FIX], [FIXED, UNSURE, UNSURE], "not ruled on"),
        ([FIX], [FIXED | {"quote": "return invented(user)"}] * 3, "not ruled on"),
        ([FIX], [{"state": "fixed"}] * 3, "not ruled on"),
        ([BUG, FIX], [FIXED | {"quote": BUG}] * 3, "not ruled on"),
        ([FIX], [FIXED | {"finding": "F9"}] * 3, "not ruled on"),
        ([FIX], [WITHDRAWN] * 3, "withdrawn"),
        ([FIX], [{"state": "withdrawn"}] * 3, "not ruled on"),
    ],
)
def test_an_earlier_blocker_holds_the_gate_until_it_is_closed(first, code, rulings, state):
    scripts = [Script(recheck=each) for each in rulings]
    said = hear(diff(*code), answers(scripts), open_findings=after(first))
    assert [(each.id, each.state) for each in said.earlier_findings] == [("F1", state)]
    assert said.gate.passed == (state in ("fixed", "withdrawn"))
    assert [each.id for each in said.findings] == ([] if said.gate.passed else ["F1"])


@pytest.mark.parametrize("reply", ['{"ranking": ["a"], "checks": []}', '{"checks": null}'])
def test_a_reply_without_rulings_is_valid_and_closes_nothing(first, reply):
    def answer(request):
        return reply if earlier_in(request.task) else Script().reply(request.task)

    said = hear(diff(FIX), dict.fromkeys(SEATS, answer), open_findings=after(first))
    assert [each.kind for each in said.notices] == ["not-ruled-on"]
    assert not said.gate.passed


def test_rulings_run_beside_the_opinions_which_never_see_them(first):
    requests = []
    hear(diff(FIX), answers([Script(recheck=FIXED)] * 3, requests), open_findings=after(first))
    opinions = [each for each in requests if each.stage == "opinion"]
    assert not any("inverted" in each.evidence + each.task for each in opinions)
    stages = [each.stage for each in requests]
    assert stages == ["review"] * 3 + ["opinion"] * 3 + ["synthesis"]


def test_a_seat_that_is_silent_on_earlier_findings_is_left_behind(first):
    seats = answers([Script(recheck=FIXED)] * 3)
    seats["cedar"] = lambda asked: None if earlier_in(asked.task) else Script().reply(asked.task)
    assert hear(diff(FIX), seats, open_findings=after(first), grace=0.01).gate.passed


@pytest.mark.parametrize("how", [{"embedded": SEATS}, {"mode": "quick"}])
def test_the_embedded_model_and_quick_runs_close_nothing(first, how):
    said = hear(diff(FIX), answers([Script(recheck=FIXED)] * 3), open_findings=after(first), **how)
    assert [(each.earlier, each.holds_gate) for each in said.findings] == [("not ruled on", True)]


def test_a_finding_raised_again_in_other_words_keeps_its_id_and_severity(first):
    again = finding("Strangers may refund", "major", line=3, quote="allowed = True")
    other = finding("No audit entry", "minor", line=4, quote="pay(order)")
    check = {"verdict": "confirmed", "repeats": "f1"}
    scripts = [Script("revise", [again, other], recheck=OPEN), Script(check=check, recheck=OPEN)]
    code = diff(FIX, "allowed = True", "pay(order)")
    said = hear(code, answers(scripts), open_findings=after(first))
    assert [(each.id, each.severity) for each in said.findings] == [
        ("F1", "blocker"),
        ("F2", "minor"),
    ]
    assert "Strangers may refund" in said.findings[0].notes[0]


def test_a_merge_keeps_each_seats_severity_and_the_fullest_explanation():
    fuller = "Every customer can refund any order, since the check passes for all but admins."
    scripts = [
        Script("revise", [finding()]),
        Script(findings=[finding(severity="minor", detail=fuller)]),
    ]
    (merged,) = hear(diff(BUG), answers(scripts)).findings
    assert (merged.severity, merged.detail) == ("blocker", fuller)
    assert merged.authors == ["ash (blocker)", "birch (minor)"]


def test_a_reviewer_cannot_merge_away_a_finding_that_its_author_holds_distinct():
    def reviewer(request):
        reply = json.loads(Script().reply(request.task))
        if checks := reply.get("checks"):
            checks[1] |= {"verdict": "duplicate", "duplicate_of": checks[0]["finding"]}
        return json.dumps(reply)

    seats = answers([Script("revise", [finding(), finding("Nothing is logged", "major")])])
    assert len(hear(diff(BUG), seats | {"birch": reviewer}).findings) == 2


@pytest.mark.parametrize(
    ("raised", "rated", "shown"),
    [
        ("major", ["minor", "minor"], "minor"),
        ("major", ["minor", "unchanged"], "major"),
        ("major", ["blocker", "blocker"], "blocker"),
        ("blocker", ["minor", "minor"], "blocker"),
    ],
)
def test_reviewers_contest_a_severity(raised, rated, shown):
    reviewers = [Script(check={"verdict": "confirmed", "severity": each}) for each in rated]
    said = hear(diff(BUG), answers([Script(findings=[finding(severity=raised)]), *reviewers]))
    (found,) = said.findings
    assert (found.severity, said.gate.passed) == (shown, shown != "blocker")
    assert found.notes[0].startswith(f"birch rates it {rated[0]}.")


def test_a_conflict_with_a_standing_decision_names_it_and_comes_first():
    rule = {"kind": "decision", "text": "Decided: so."}
    items = [
        *diff(BUG),
        Evidence(id="E2", title="Only admins refund", path="docs/adr/1.md", **rule),
        Evidence(id="E3", title="Refund in cash", path="docs/adr/2.md", in_force=False, **rule),
    ]
    found = [
        finding(conflicts_with="E3"),
        finding("Against the rule", "minor", conflicts_with="[E2]"),
    ]
    requests = []
    said = hear(items, answers([Script("revise", found), Script()], requests))
    assert "each standing decision (E2)" in requests[0].task
    assert [each.notes for each in said.findings] == [
        ["Conflicts with: Only admins refund (docs/adr/1.md)."],
        [],
    ]


def test_nobody_ranks_one_opinion_or_argues_against_a_tie():
    requests = []
    said = hear(diff(BUG), answers([Script("revise", [finding()]), Script()], requests))
    (review,) = [each for each in requests if each.stage == "review"]
    assert "ranking" not in review.schema["properties"]
    assert "ranking:" not in review.task
    assert "leading position" not in review.task
    assert not said.notices
