"""A repository with a secret in every kind of source, and a word wherever nobody may look."""

import json
import sys

from tests.support.model_server import http_error
from tests.support.scripts import Script, finding

# Only a part of each is looked for, so that a cut or respelled copy is found too.
TOKEN = "ghp_" + "Canary7Qx2Lm9Zr4Tb8Kd1Vn6Hs3Wf5Jc0Pe"
URL = "postgres://app:Canary8" + "Rt5Yu2Io9Pa@db.internal/shop"
VARIABLE = "canary9-" + "from-the-environment"
SECRETS = f"{TOKEN} {URL} {VARIABLE}"
IGNORED = "xylophage"
UNTRACKED = "quokkafish"
CONTEXT = "Our customer Zanzibarre has threatened to sue over late refunds."
NOWHERE = ("canary7", "canary8", "canary9", IGNORED)
BUG = "def may_refund(user):\n    return not user.is_admin\n"


def adr(words):
    """Its summary is cut in the middle of a secret, wherever the limit is."""
    body = f"We keep refunds in `shop/auth.py`. {words} {f'{URL} {TOKEN} ' * 20}"
    return f"# Refund rules {words}\n\nStatus: accepted {words}\n\n## Decision\n\n{body}\n"


def plant(project):
    """Leaves the project on a branch. The old record's id is returned."""
    project.commit(
        f"Add the refund notes {SECRETS}\n\n{SECRETS}",
        {
            ".councilignore": "private/\ndocs/adr/0002-*\n",
            "docs/adr/0001-open.md": adr(SECRETS) + "\n![plan](../../private/plan.svg)\n",
            "docs/adr/0002-closed.md": adr(IGNORED),
            "private/plan.svg": f"<svg>{IGNORED}</svg>\n",
            "private/refund.py": f"may_refund = '{IGNORED}'\n",
            "private/leaving.py": f"def may_refund_{IGNORED}(user):\n    pass\n",
            "shop/old.py": "def refund_rate():\n    return 1\n",
            "shop/config.py": f"# may_refund {SECRETS}\n",
        },
    )
    old = _old_record(project)
    project.commit(f"Fix the {IGNORED} refund", {"shop/old.py": f"{IGNORED} = 'may_refund'\n"})
    project.git("mv", "shop/old.py", "private/old.py")
    project.commit(f"Hide the {IGNORED} refund")
    tried = project.commit(f"Invert the refund check {SECRETS}", {"shop/auth.py": BUG})
    project.git("revert", "--no-commit", tried)
    project.commit(f'Revert "{"x" * 50} {SECRETS}"\n\nThis reverts commit {tried}.\n\n{SECRETS}')
    project.commit(f"Fix {IGNORED} refunds", {"private/refund.py": f"refund = '{IGNORED}'\n"})

    project.git("switch", "-qc", f"refunds-{TOKEN}")
    project.commit(f"Try {IGNORED}", {"private/draft.py": f"{IGNORED}\n"})
    project.commit(f"Drop {IGNORED}", {"private/draft.py": None})
    project.git("mv", "private/leaving.py", "shop/arrived.py")
    project.commit(f"Move {IGNORED}")
    edits = {
        "shop/auth.py": f"{BUG}\n\nWIRE = '{SECRETS}'\n",
        "private/refund.py": f"may_refund = '{IGNORED} again'\n",
    }
    project.commit(f"Simplify the refund check {SECRETS}\n\n{SECRETS}", edits)
    project.git("config", "user.name", f"Tester {TOKEN}")
    return old


def _old_record(project):
    """As if written before its secrets were recognised, and before its file was ignored."""
    name, said = "2020-01-01-old-abcdef", f"Refunds are for admins {SECRETS}"
    paths = ["shop/auth.py", "shop/old.py", "private/refund.py"]
    wires = [
        {"kind": "text_appears", "glob": "shop/*.py", "value": "WIRE"},
        {"kind": "text_appears", "glob": "shop/*.py", "value": f"'{TOKEN}"},
        {"kind": "text_vanishes", "glob": "private/*.py", "value": "may_refund"},
    ]
    cited = {"verified": True, "path": "private/refund.py", "quoted": IGNORED, "excerpt": IGNORED}
    found = finding(said, path="private/refund.py", quote=IGNORED, id="a1", citation=cited)
    meta = {"format": 1, "id": name, "decision": name, "kind": "record", "paths": paths}
    meta |= {"time": "2020-01-01T00:00:00Z", "author": said, "title": said, "text": said}
    synthesis = {"title": said, "verdict": said, "recommendation": said, "confidence": "high"}
    synthesis["assumptions"] = [{"text": said, "tripwires": wires}]
    synthesis["findings"] = [found | {"status": "raised", "raised_by": ["ash"]}]
    folder = f".council/decisions/{name}"
    files = {"meta.json": meta, "synthesis.json": synthesis}
    project.commit("Record it", {f"{folder}/{n}": json.dumps(each) for n, each in files.items()})
    return name


def leaky_seats(seat, stance="revise", copied="", failing=False):
    """Seats that say secrets in every field, and repeat `copied` in every way they can."""
    said = f"{SECRETS} {copied}"
    quoting = finding(said, "major", path="E3", line=None, quote=copied[4:30] or SECRETS)
    everywhere = {
        "findings": [finding(detail=said), quoting],
        "check": {"verdict": "refuted", "reason": said, "path": said, "quote": copied[13:23]},
        "opinion": {"recommendation": said, "tradeoffs": [said.upper().replace("CANARY", "")]},
        "review": {"challenge": said},
        "synthesis": {"title": said, "risks": [said], "assumptions": [{"text": said}]},
    }
    scripts = {name: Script(stance, **everywhere) for name in ("ash", "birch", "cedar")}
    if failing:
        scripts["elm"] = Script(faults={"opinion": [http_error(400, said)] * 9})
        scripts["fir"] = Script(faults={"opinion": [json.dumps([said])] * 9})
    command = json.dumps([sys.executable, "-c", f"print({f'{CONTEXT} {SECRETS}'!r})"])
    return seat(f"context_command = {command}" if copied else "", **scripts)


def prying_seats(seat, old):
    """Seats that look up, between them, everything that they may not see."""
    paths = ["private/refund.py", "refund.py", "shop/../private/old.py", "private", "shop/old.py"]
    paths += ["shop/arrived.py", "shop/link.py", "shop/draft.py", "shop/config.py", "shop"]
    paths += [".env", "tls.pem", ".ssh/notes", "shop/key.py:4-5", ".git/config"]
    paths += ["docs/adr/0002-closed.md", f".council/decisions/{old}/synthesis.json"]
    names = ["may_refund", "WIRE", "Lm9Zr4Tb8", "QUJD", "Zanzibarre", "ophage"]
    lookups = [{"kind": kind, "target": x} for kind in ("file", "history") for x in paths]
    lookups += [
        {"kind": kind, "target": x} for kind in ("search", "uses", "definition") for x in names
    ]
    scripts = {}
    for start in range(0, len(lookups), 16):
        rounds = [{"lookups": lookups[at : at + 8]} for at in (start, start + 8)]
        replies = [json.dumps(each) for each in rounds if each["lookups"]]
        scripts[f"seat{start}"] = Script(faults={"opinion": replies})
    return seat(**scripts)
