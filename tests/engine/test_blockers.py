"""A delivered blocker holds the gate, however it is written and whatever happens to its seat."""

import json

import pytest

from council.engine.citations import Citations
from council.engine.replies import blockers_in, severity_of
from council.model.deliberation import Correction, OpenFindings
from council.model.errors import SeatError
from council.model.evidence import Evidence, Line, numbered
from tests.engine.panel import MemorySpool, hear
from tests.support.scripts import Script, finding

LINES = [
    Line(1, "|", "def delete(user):"),
    Line(2, "+", '    log("deleting", user)'),
    Line(3, "+", "    if user.age < 0:"),
    Line(4, "+", "        return"),
    Line(5, "+", "    drop_all(user)"),
]
APP = Evidence(id="E1", kind="diff", title="", path="src/app.py", text=numbered(LINES))
OTHER = Evidence(id="E2", kind="diff", title="", path="lib/app.py", text="   1 + import shutil")
PARTS = [APP.model_copy(update={"part": 1}), OTHER.model_copy(update={"part": 2})]
PLACE = {"path": "src/app.py", "line": 2, "quote": 'log("deleting", user)'}
BLOCKER = finding("No admin check", **PLACE)
REFUTES = {"verdict": "refuted", "path": "src/app.py", "line": "1", "quote": "def delete(user):"}
UNSURE = {"verdict": "unsure"}


def scripted(*opinions, **fields):
    """A seat whose first opinion calls give these texts, errors or silences."""
    script, queue = Script(**fields), list(opinions)

    def answer(request):
        first = request.stage == "opinion" and queue
        reply = queue.pop(0) if first else script.reply(request.task)
        if isinstance(reply, Exception):
            raise reply
        return reply

    return answer


def panel(ash, check=UNSURE):
    return {"ash": ash, "birch": scripted(check=check), "cedar": scripted(check=check)}


def opinion(*findings):
    return Script(findings=list(findings)).reply("")


@pytest.mark.parametrize(
    "written",
    [
        *({"line": line} for line in (6, 999, "2", "L2-L4", [2, 4], 2.0, None, "unknown")),
        *(
            {"path": path}
            for path in ("app.py", "src/app.py:2", "`src/app.py`:2:5", "b/src/app.py")
        ),
        *({"path": path} for path in ("./src/app.py#L2", "/tmp/x/src/app.py", r"C:\x\src\app.py")),
        *({"path": path} for path in ("src/app.py (line 2)", "SRC/App.py", "[E1]", "", None)),
        {"quote": '`log("deleting", user)`'},
        {"quote": "\u201clog('deleting', user)\u201d"},
        {"quote": '```diff\n+    log("deleting", user)\n+    if user.age < 0:\n```'},
        {"quote": '2: log("deleting", user)'},
        {"quote": '`   2 +     log("deleting", user)`'},
        {"quote": "log(..., user)"},
        {"quote": 'log("deleting", user)\n…\ndrop_all(user)'},
        {"quote": ['log("deleting", user)', "drop_all(user)"]},
        {"quote": r"log(\"deleting\", user)\n if user.age &lt; 0:"},
    ],
    ids=str,
)
def test_a_citation_is_repaired(written):
    (found,) = hear([APP, OTHER], panel(scripted(findings=[BLOCKER | written]))).findings
    assert (found.status, found.place, found.path) == ("raised", "src/app.py:2", "src/app.py")


def test_only_a_plainly_lesser_severity_is_not_a_blocker():
    for word in ("critical", "High", "P0", "P1", "Blocker!", "major/critical", "🔴", "", None, 3):
        assert severity_of(word) == "blocker"
    lesser = ["**Major**", "medium severity", "minor/major", "Nit", "non-blocking", "low"]
    assert list(map(severity_of, lesser)) == ["major"] * 3 + ["minor"] * 3


@pytest.mark.parametrize(
    "reply",
    [
        opinion(BLOCKER).replace("approve", "ship"),
        opinion(BLOCKER).replace('"blocker"}', '"blocker",}'),
        opinion(BLOCKER).replace('\\"', '"'),
        opinion(BLOCKER).partition('ker"}')[0],
        opinion(BLOCKER).replace('"findings"', '"issues"'),
        opinion(BLOCKER).replace('"reasons"', '"findings": [], "reasons"'),
        opinion(BLOCKER) + opinion(),
        opinion("Blocker: No admin check"),
        json.dumps(json.loads(opinion()) | {"blockers": ["No admin check"]}),
        "findings:\n  - title: No admin check\n    severity: critical\n",
        "I see one problem.\n\n1. **Blocker:** No admin check\n",
    ],
    ids=range(11),
)
@pytest.mark.parametrize("then", [opinion(), "Sorry.", opinion(BLOCKER | {"severity": "minor"})])
def test_a_blocker_outlives_the_repair_of_its_reply(reply, then):
    said = hear([APP], panel(scripted(reply, then)))
    assert [each.title for each in said.findings if each.holds_gate] == ["No admin check"]
    assert said.gate.reasons == ["1 blocker standing"]


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>{opinion(BLOCKER)} No, that is wrong.</think>{opinion()}",
        opinion(finding(severity="minor", quote='{"severity": "critical"}')),
        opinion(finding(severity="minor", quote='{"severity": "critical"}'))[:-9],
        "Blocker: none\nLooks fine.",
    ],
)
def test_what_only_looks_like_a_blocker_is_not_one(reply):
    assert blockers_in(reply) == []


@pytest.mark.parametrize("failure", [SeatError("quota", "Out of credit."), None])
@pytest.mark.parametrize(("check", "passes"), [(UNSURE, False), (REFUTES, True)])
def test_the_blocker_of_a_seat_that_then_fails_is_reviewed(failure, check, passes):
    said = hear(PARTS, panel(scripted(opinion(BLOCKER), failure), check), grace=0.2)
    assert (said.gate.passed, said.findings[0].raised_by) == (passes, ["ash"])
    assert said.vote.summary == "2 approve"
    assert [notice.kind for notice in said.notices] == ["absent", "split"]


def test_running_again_does_not_shed_the_blocker_of_a_failed_seat():
    spool, invalid = MemorySpool(), opinion(BLOCKER).replace("approve", "ship")
    hear([APP], panel(scripted(invalid, invalid)), spool=spool)
    said = hear([APP], panel(scripted()), spool=spool)
    assert (said.vote.summary, said.gate.passed) == ("3 approve", False)


@pytest.mark.parametrize("reply", [SeatError("quota", ""), opinion()])
@pytest.mark.parametrize("state", ["unsure", "withdrawn"])
def test_after_a_nudge_a_blocker_goes_only_if_the_panel_withdraws_it(reply, state):
    first = hear([APP], panel(scripted(findings=[BLOCKER])))
    correction = Correction("Admins only.", {}, frozenset(["ash"]))
    rules = Script(recheck={"state": state, "reason": "Only admins get there."})
    others = dict.fromkeys(["birch", "cedar"], lambda request: rules.reply(request.task))
    seats = {"ash": scripted(reply, recheck={"state": "unsure"}), **others}
    said = hear([APP], seats, correction=correction, open_findings=OpenFindings(first.findings, 1))
    assert said.gate.passed == (state == "withdrawn")


@pytest.mark.parametrize(("number", "passes"), [(41, True), (201, False)])
def test_no_blocker_is_cut_unreviewed(number, passes):
    blockers = [BLOCKER | {"title": f"Problem_{each}"} for each in range(number)]
    said = hear([APP], panel(scripted(findings=blockers), REFUTES))
    assert (len(said.findings), said.gate.passed) == (min(number, 200), passes)


def test_an_unverified_blocker_leads_its_minor_twins():
    def all_duplicates(request):
        pairs = zip(["a1", "b1", "c1"], ["b1", "c1", "a1"], strict=True)
        checks = [{"finding": a, "verdict": "duplicate", "duplicate_of": b} for a, b in pairs]
        minor = finding("Noisy log", "minor", **PLACE)
        return Script(findings=[minor], review={"checks": checks}).reply(request.task)

    ash = scripted(findings=[BLOCKER | {"quote": ""}], check=UNSURE)
    (found,) = hear([APP], {"ash": ash, "birch": all_duplicates, "cedar": all_duplicates}).findings
    assert (found.severity, found.status, found.holds_gate) == ("blocker", "unverified", True)


@pytest.mark.parametrize(
    "written",
    [{"quote": "def"}, {"quote": "user"}, {"quote": "return"}, {"path": ""}, {"line": 99}],
    ids=str,
)
def test_a_weak_citation_supports_a_finding_but_refutes_none(written):
    cited, citations = (PLACE | written).values(), Citations([APP])
    assert citations.check(*cited, None).verified
    assert not citations.check(*cited, None, refutes=True).verified


@pytest.mark.parametrize(
    ("written", "check", "passes"),
    [
        ({"quote": ""}, REFUTES, True),
        ({}, REFUTES | {"path": "lib/app.py", "quote": "import shutil"}, False),
        ({"path": "", "quote": ""}, REFUTES | {"path": "E3", "quote": "Delete faster"}, False),
    ],
)
def test_a_reviewer_refutes_only_what_it_saw(written, check, passes):
    commit = Evidence(id="E3", kind="commit", title="", text="Delete faster")
    said = hear([*PARTS, commit], panel(scripted(opinion(BLOCKER | written)), check))
    assert said.gate.passed == passes


def test_an_unverified_blocker_is_shown_as_holding_the_gate(branch, seat, tmp_path):
    missing = finding("No audit log", "critical", quote="")
    seat(ash=Script(findings=[missing]), birch=Script(check=UNSURE), cedar=Script(check=UNSURE))
    terminal = " ".join(branch.council("decide", "--gate", code=1).out.split())
    assert "citation unverified: it quotes nothing · holds the gate" in terminal
    readme = (branch.entries()[-1] / "README.md").read_text()
    assert "**unverified**" in readme
    assert "**holds the gate**" in readme
    assert "not counted" not in readme
    branch.council("view", "last", "--output", str(tmp_path / "page.html"), "--no-open")
    assert "unverified, holds the gate" in (tmp_path / "page.html").read_text()
