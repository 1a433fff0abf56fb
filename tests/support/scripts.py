"""Scripted replies for each stage of a deliberation, whatever carries them to council."""

import json
import re
from dataclasses import dataclass, field

_STAGE_HEADINGS = {
    "# Your task: an independent": "opinion",
    "# Your task: review": "review",
    "# Your task: chair": "synthesis",
}


def stage_of(prompt):
    """A prompt that is not council's counts as asking for an opinion."""
    return _STAGE_HEADINGS[max(_STAGE_HEADINGS, key=prompt.rfind)]


def opinions_in(prompt):
    """The opinions that a review or synthesis prompt shows."""
    task = prompt[prompt.rfind("# Your task:") :]
    return [json.loads(row) for row in re.findall(r'^\{.*"label": "\w".*\}$', task, re.MULTILINE)]


def earlier_in(prompt):
    """The earlier findings that a prompt asks for a ruling on."""
    task = prompt[prompt.rfind("# Your task:") :]
    if not task.startswith("# Your task: review the findings"):
        return []
    return [json.loads(row) for row in re.findall(r'^\{"id": "F.*\}$', task, re.MULTILINE)]


def _replacement(earlier, prompt):
    """Cites the first line added to an earlier finding's file, if its own line is gone."""
    path = earlier["at"].partition(":")[0]
    shown = re.search(rf'path="{re.escape(path)}".*?</evidence', prompt, re.DOTALL)
    added = re.findall(r"^ *(\d+) \+ +(.+)$", shown[0], re.MULTILINE) if shown else []
    if not added or re.search(rf"\d [+|] +{re.escape(earlier['quote'])}", shown[0]):
        return None
    return {"path": path, "line": int(added[0][0]), "quote": added[0][1]}


def finding(title="The check is inverted", severity="blocker", **fields):
    """By default it cites the bug on the `branch` fixture."""
    cited = {"path": "shop/auth.py", "line": 2, "quote": "return not user.is_admin"}
    return {
        **cited,
        "title": title,
        "detail": "Anyone but an admin gets in.",
        "severity": severity,
        **fields,
    }


@dataclass
class Script:
    """How one model behaves. `opinion`, `review` and `synthesis` override fields of its replies."""

    stance: str = "approve"
    findings: list = field(default_factory=list)
    check: dict = field(default_factory=lambda: {"verdict": "confirmed"})  # for every finding
    # Its ruling on every earlier finding. By default it closes those that it does not raise.
    recheck: dict | None = None
    opinion: dict = field(default_factory=dict)
    review: dict = field(default_factory=dict)
    synthesis: dict = field(default_factory=dict)
    delay: float = 0
    # Stage to a list of replacements for its next calls: reply text, or a function of the handler.
    faults: dict = field(default_factory=dict)
    # Stage to a function; the reply waits until it returns true.
    after: dict = field(default_factory=dict)

    def reply(self, prompt):
        if earlier := earlier_in(prompt):
            return json.dumps({"checks": [self._recheck(each, prompt) for each in earlier]})
        stage = stage_of(prompt)
        usual = getattr(self, f"_{stage}")(opinions_in(prompt))
        return json.dumps(usual | getattr(self, stage))

    def _recheck(self, earlier, prompt):
        raised = any(each["title"] == earlier["title"] for each in self.findings)
        usual = {"state": "open" if raised else "withdrawn", "reason": "I looked again."}
        if not raised and (replacement := _replacement(earlier, prompt)):
            usual |= {"state": "fixed", **replacement}
        return {"finding": earlier["id"], **(usual if self.recheck is None else self.recheck)}

    def _opinion(self, shown):
        return {
            "findings": self.findings,
            "reasons": [{"text": "The diff shows it.", "evidence": ["E1"]}],
            "tradeoffs": ["Simplicity against flexibility."],
            "assumptions": ["Traffic stays low."],
            "stance": self.stance,
            "recommendation": f"My advice is {self.stance}.",
            "would_change_mind": "A failing test.",
            "confidence": "high",
        }

    def _review(self, shown):
        labels = sorted(opinion["label"] for opinion in shown)
        grades = {"correctness": 4, "completeness": 3, "feasibility": 5}
        return {
            "checks": [
                {"finding": each["id"], "reason": "I looked at the line.", **self.check}
                for opinion in shown
                for each in opinion.get("findings", [])
            ],
            "scores": [{"label": label, **grades} for label in labels],
            "ranking": labels,
            "challenge": "Nobody has run this under load.",
        }

    def _synthesis(self, shown):
        stances = sorted(opinion["stance"] for opinion in shown)
        voted = [stance for stance in stances if stance != "abstain"] or ["inconclusive"]
        verdict = max(voted, key=voted.count)
        return {
            "groups": [
                {"position": stance, "labels": [o["label"] for o in shown if o["stance"] == stance]}
                for stance in sorted(set(stances) - {"abstain"})
            ],
            "title": "Tighten the admin check",
            "consensus": ["The change is small."],
            "divergence": [],
            "options": [{"name": "Merge now", "pros": "It is quick.", "cons": "It is untested."}],
            "risks": ["Admins could be locked out."],
            "verdict": verdict,
            "recommendation": f"The panel's advice is {verdict}.",
            "next_step": "Add a test for the check.",
            "assumptions": [{"text": "There is one admin role.", "tripwires": []}],
            "evidence_needed": [],
            "ruling": "upheld",
            "confidence": "high",
        }
