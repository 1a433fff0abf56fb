"""Generated patches, replies and failures, against a plain statement of the gate's rule.

The rule reads only what the generated seats did. It uses nothing that the engine computed.
"""

import json
import os
import random
from collections import Counter
from dataclasses import dataclass, field
from types import SimpleNamespace

from council.model.deliberation import OpenFindings
from council.model.errors import NoVerdict, SeatError
from council.model.evidence import Evidence, Line, Omission, numbered
from council.model.opinion import Citation
from council.model.synthesis import PooledFinding
from tests.engine.panel import hear
from tests.support.scripts import Script, earlier_in, opinions_in

CASES = 20_000 if os.environ.get("LONG_TESTS") else 400
GRAVE = ["blocker", "blocker", "Blocker!", "CRITICAL", "high", "P0", "showstopper", "严重", 1]
LESSER = ["major", "minor", "Minor"]


@dataclass
class Events:
    """What happened in one run, as the seats know it."""

    seats: list
    embedded: list
    parts: int
    unread: bool
    stances: dict = field(default_factory=dict)  # seat to part to stance, from whole replies
    blockers: set = field(default_factory=set)  # titles, from any reply
    rulings: dict = field(default_factory=dict)  # title to reviewer to whether it truly refuted
    earlier: dict = field(default_factory=dict)  # blocker's id to seat to "open", "closed" or None
    chair: tuple = (None, None)


def reasons_to_hold(events):
    """The gate passes only on approve from a quorum and the chair, with no blocker standing and
    no changed source left unread. A blocker stands until every reviewer that saw it refutes it
    with a checked citation. An earlier blocker stands until most seats close it and none calls it
    open. The embedded model approves and closes nothing."""
    capable = set(events.seats) - set(events.embedded)
    approvers = [
        seat
        for seat in capable
        if list(events.stances.get(seat, {}).values()) == ["approve"] * events.parts
    ]
    chair, verdict = events.chair
    standing = [
        title
        for title in events.blockers
        if not (rulings := events.rulings.get(title, {})).keys() & capable
        or not all(rulings.values())
    ]
    said = [[rulings.get(seat) for seat in capable] for rulings in events.earlier.values()]
    unclosed = [each for each in said if "open" in each or 2 * each.count("closed") <= len(each)]
    reasons = {
        "an earlier blocker stands": bool(unclosed),
        "no quorum approves": len(approvers) < max(2, len(events.seats) // 2 + 1),
        "the chair does not approve": verdict != "approve" or chair not in capable,
        "a blocker stands": bool(standing),
        "source is unread": events.unread,
    }
    return [reason for reason, holds in reasons.items() if holds]


def patch(dice, split):
    items = []
    for number, path in enumerate(dice.sample(["src/app.py", "lib/app.py", "ui/[id].ts"], 2), 1):
        first = dice.randint(1, 90)
        lines = [
            Line(first + row, dice.choice("+-|"), f'value_{number}_{row} = fetch("key", {row})')
            for row in range(dice.randint(1, 12))
        ]
        shown = {"path": path, "text": numbered(lines), "part": number if split else None}
        items.append((Evidence(id=f"E{number}", kind="diff", title=path, **shown), lines))
    return items


class Model:
    """One seat, which behaves at random and notes in `events` what it did."""

    def __init__(self, name, seed, items, events):
        self.name, self.items, self.events = name, items, events
        self.dice = random.Random(f"{seed}/{name}")
        self.written = 0
        self.careful = self.dice.random() < 0.6  # it refutes everything, and properly

    def __call__(self, request):
        if self.dice.random() < 0.05:
            raise SeatError("unreachable", "The server is down.")
        if earlier := earlier_in(request.task):
            return self.recheck(request, earlier)
        return getattr(self, request.stage)(request)

    def recheck(self, request, earlier):
        dice, rulings = self.dice, []
        seen = [(item, lines) for item, lines in self.items if item.text in request.evidence]
        for finding in earlier:
            item, lines = dice.choice(seen)
            line = dice.choice(lines)
            fixed = {"state": "fixed", "path": item.path, "line": line.number, "quote": line.text}
            closing = [
                ([fixed], "closed"),
                ([{"state": "withdrawn", "reason": "Wrong."}], "closed"),
            ]
            others = [
                ([], None),
                ([{"state": "unsure"}], None),
                ([{"state": "withdrawn", "reason": " "}], None),
                ([fixed | {"quote": dice.choice(["invented()", "fetch", ""])}], None),
                ([fixed | {"path": "gone.py"}], None),
                ([{"state": dice.choice(["open", "still open", "partly fixed"])}], "open"),
                ([{"state": "open"}, fixed], "open"),
            ]
            given, meaning = dice.choice(closing if self.careful else others)
            rulings += [{"finding": finding["id"], **each} for each in given]
            self.events.earlier[finding["id"]][self.name] = meaning
        return json.dumps({"checks": rulings})

    def opinion(self, request):
        dice, events = self.dice, self.events
        seen = [(item, lines) for item, lines in self.items if item.text in request.evidence]
        number = dice.choice([0] * 60 + [1] * 24 + [2] * 8 + [42])
        findings = [self.finding(*dice.choice(seen), number > 40) for _ in range(number)]
        events.blockers |= {each["title"] for each in findings if each["severity"] in GRAVE}
        stance = dice.choice(["approve"] * 20 + ["revise", "reject", "abstain"])
        reply = Script(stance, findings).reply(request.task)
        match dice.randrange(24):
            case 0:
                return reply.replace('"confidence": "high"', '"confidence": 0.9')
            case 1:
                return reply[: reply.index('"reasons"')]
            case 2:
                raise SeatError("reply", "It was cut short.", raw=reply[: reply.index('"reasons"')])
            case 3:
                return repr(json.loads(reply))
            case 4:
                reply = f"Here it is:\n```json\n{reply}\n```"
        events.stances.setdefault(self.name, {})[seen[0][0].part] = stance
        return reply

    def finding(self, item, lines, grave):
        dice, line, path = self.dice, self.dice.choice(lines), item.path
        self.written += 1
        paths = [f"b/{path}", f"/home/x/{path}", path.split("/")[1], f"{path}:2", "gone.py", ""]
        numbers = [lines[-1].number + 1, f"{line.number}-{line.number + 2}", None, [1, 2]]
        quotes = [f"`{line.text}`", numbered([line]), line.text[:9] + "...", "invented()", "", None]
        return {
            "path": dice.choice([path] * 6 + paths),
            "line": dice.choice([line.number] * 4 + numbers),
            "quote": dice.choice([line.text] * 6 + quotes),
            "title": f"{self.name}_{self.written}",
            "severity": "blocker" if grave else dice.choice(GRAVE + LESSER * 2),
        }

    def review(self, request):
        findings = [each for o in opinions_in(request.task) for each in o.get("findings", [])]
        garbled = self.dice.random() < 0.08
        checks = []
        for finding in findings:
            given, refuted = self.checks(request, findings)
            checks += [{"finding": finding["id"], **check} for check in given]
            self.events.rulings.setdefault(finding["title"], {})[self.name] = (
                refuted and not garbled
            )
        review = {"checks": checks} | ({"ranking": "all good"} if garbled else {})
        return Script(review=review).reply(request.task)

    def checks(self, request, findings):
        """What it says of one finding, and whether that is a refutation with a true citation."""
        every = [(item.path, line) for item, lines in self.items for line in lines]
        seen = [each for each in every if each[1].text in request.evidence + request.task]
        path, line = self.dice.choice(seen if seen and self.careful else every)
        cited = {"verdict": "refuted", "path": path, "line": line.number, "quote": line.text}
        if self.careful or self.dice.random() < 0.3:
            return [cited], (path, line) in seen
        poor = [
            [],
            [{"verdict": "confirmed"}],
            [{"verdict": "unsure"}],
            [{"verdict": "confirmed"}, cited],
            [{"verdict": "duplicate", "duplicate_of": self.dice.choice(findings)["id"]}],
            [cited | {"quote": self.dice.choice(["invented()", "fetch", "key", ")", ""])}],
            [cited | {"path": "gone.py"}],
        ]
        return self.dice.choice(poor), False

    def synthesis(self, request):
        verdict = self.dice.choice(["approve"] * 12 + ["revise", "inconclusive"])
        self.events.chair = (self.name, verdict)
        return Script(synthesis={"verdict": verdict}).reply(request.task)


def earlier_blocker(number, path):
    return PooledFinding(
        id=f"F{number}",
        title=f"earlier_{number}",
        severity="blocker",
        path=path,
        citation=Citation(verified=False),
        status="unverified",
        raised_by=["oak"],
        holds_gate=True,
    )


def run(seed):
    dice = random.Random(seed)
    seats = ["ash", "birch", "cedar", "elm", "fir"][: dice.choice([2, 3, 3, 3, 4, 5])]
    split, unread = dice.random() < 0.3, dice.choice([None] * 10 + ["diff", "untracked"])
    events = Events(seats, [s for s in seats if dice.random() < 0.06], 1 + split, bool(unread))
    items = patch(dice, split)
    numbers = range(1, dice.choice([1, 1, 2, 2, 3]))
    earlier = [earlier_blocker(number, dice.choice(items)[0].path) for number in numbers]
    events.earlier = {each.id: {} for each in earlier}
    try:
        said = hear(
            [item for item, _ in items],
            {name: Model(name, seed, items, events) for name in seats},
            embedded=events.embedded,
            omitted=[Omission(what="other.py", reason="left out", unread=unread)],
            mode=dice.choice(["standard", "standard", "deep"]),
            open_findings=OpenFindings(earlier, len(earlier)),
        )
    except NoVerdict:
        return events, False
    return events, said.gate.passed


def test_the_gate_never_passes_against_its_rule(monkeypatch):
    # The fastest seat chairs, so a running clock would give one seed several outcomes.
    for module in ("schedule", "seat_task"):
        monkeypatch.setattr(f"council.engine.{module}.time", SimpleNamespace(monotonic=lambda: 0.0))
    false_passes, outcomes = {}, Counter()
    for seed in range(CASES):
        events, passed = run(seed)
        reasons = reasons_to_hold(events)
        if passed and reasons:
            false_passes[seed] = reasons
        elif passed and events.earlier:
            outcomes["passed after a ruling"] += 1
        elif passed:
            outcomes["passed after a refutation" if events.blockers else "passed"] += 1
        elif len(reasons) == 1:
            outcomes[reasons[0]] += 1
    assert not false_passes, f"{len(false_passes)} false passes in {CASES}"
    # A gate that never opens would meet the rule too, so each outcome must come up by itself.
    assert len(outcomes) == 8, outcomes
    assert min(outcomes.values()) >= CASES // 100, outcomes
