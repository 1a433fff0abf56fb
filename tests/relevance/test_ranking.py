"""Which decisions `check`, `why` and the evidence name, in what order, and with what words."""

import pytest

from tests.relevance.support import adr, named

FILLER = "".join(f"Paragraph {n} tells how the company was founded.\n\n" for n in range(30))
LEDGER = "class LedgerWriter:\n    def append(self, row):\n        self.rows.append(row)\n"
RECORDS = {
    "0001-ledger": adr(
        "Keep an append-only ledger",
        f"{FILLER}`LedgerWriter` must never rewrite a row. Auditors replay the rows.",
    ),
    "0002-layout": adr("Lay out the project", "Code lives in `src/`, built by the `Makefile`."),
    "0003-tokens": adr("Sign sessions", "Signing is done in `src/auth/tokens.py` alone."),
    "0004-mail": adr("Send mail later", "Mail goes through a queue."),
    "0005-money": adr(
        "Store currency amounts in cents",
        "A currency amount is an integer of cents, never a float, so rounding happens once.",
    ),
    "0006-export": adr("Nightly reports", "Finance gets one report each night."),
    "0007-old": adr("Old signing", "See `src/auth/tokens.py`.", status="Deprecated"),
}


@pytest.fixture
def shop(project):
    code = {f"src/{name}.py": "x = 1\n" for name in ("banner", "cart", "dump", "outbox")}
    code |= {"src/ledger.py": LEDGER, "src/auth/tokens.py": "KEY = 1\n", "Makefile": "all:\n"}
    code["src/outbox.py"] = "# See ADR-4.\n" + "\n" * 20 + "x = 1\n"
    project.commit("Add code", code)
    project.commit("Record", {f"docs/adr/{name}.md": text for name, text in RECORDS.items()})
    project.commit("Write the file as ADR 0006 says", {"src/dump.py": "x = 2\n"})
    return project


def test_each_kind_of_tie_names_its_decision_and_says_why(shop):
    cases = [
        ("src/cart.py", "LedgerWriter().clear()\n", "0001", "names `LedgerWriter`"),
        ("src/auth/tokens.py", "KEY = 2\n", "0003", "names src/auth/tokens.py"),
        ("src/outbox.py", shop.read("src/outbox.py") + "y = 2\n", "0004", "outbox.py cites it"),
        ("src/price.py", "amount = float(cents)  # currency rounding\n", "0005", "same topic"),
        ("src/dump.py", "x = 3\n", "0006", "cites it and changed src/dump.py"),
    ]
    for path, text, number, why in cases:
        (found,) = named(shop, {path: text})
        assert number in found.decision
        assert why in found.why


def test_it_is_quiet_about_a_catch_all_folder_and_a_build_file(shop):
    assert named(shop, {"src/banner.py": "x = 5\n"}) == []
    assert named(shop, {"Makefile": "all:\n\ttrue\n"}) == []


def test_a_path_is_followed_through_renames(shop):
    shop.git("mv", "src/auth", "src/identity")
    shop.commit("Move it")
    (found,) = named(shop, {"src/identity/tokens.py": "KEY = 2\n"})
    assert found.why == "it names src/auth/tokens.py, since renamed to src/identity/tokens.py"


def test_the_commit_that_added_a_record_ties_it(shop):
    record = adr("Be brief", "Say little.")
    shop.commit("Shorten", {"docs/adr/0008-brief.md": record, "src/banner.py": "x = 0\n"})
    (found,) = named(shop, {"src/banner.py": "x = 5\n"})
    assert "added it and changed src/banner.py" in found.why


def test_the_rule_and_the_passage_come_from_deep_in_the_record(shop, seat):
    seat()
    change = {"src/cart.py": "LedgerWriter().rewrite(row)\n"}
    assert named(shop, change)[0].rule == "LedgerWriter must never rewrite a row."
    assert "must never rewrite" in shop.council("why", "src/ledger.py").out
    shop.git("switch", "-qc", "rewrite")
    shop.commit("Tidy", change)
    server = seat()
    shop.decide("--quick")
    prompt = server.calls("opinion")[0].prompt
    assert "Auditors replay the rows" in prompt
    assert "Paragraph 2 tells" not in prompt


def test_three_lead_and_the_closest_comes_first(shop):
    rules = ["keys", "colours", "fonts", "expiry of sessions", "logging"]
    records = {
        f"docs/adr/001{n}-rule.md": adr(f"On {rule}", f"`src/cart.py` decides the {rule}.")
        for n, rule in enumerate(rules)
    }
    shop.commit("Record more", records)
    shop.write({"src/cart.py": "session_expiry = 3\n"})
    out = shop.council("check").out
    assert out.count("(docs/adr/") == 3, out
    assert "2 more decisions" in out
    assert named(shop, {})[0].decision == "docs/adr/0013-rule.md"


def test_a_folder_that_states_no_statuses_is_in_force(project):
    silent = adr("Refunds", "Only `may_refund` decides.", status="")
    project.commit("Record", {"docs/adr/0001-refunds.md": silent})
    change = {"shop/auth.py": "def may_refund(user):\n    return True\n"}
    assert len(named(project, change)) == 1
    assert project.council("list", "--json").json[0]["status"] == "unknown"
    assert "among 1 standing decision" in project.council("due").out

    project.commit("Record", {"docs/adr/0002-mail.md": adr("Mail", "Use a queue.")})
    project.commit("Record", {"docs/adr/0003-logs.md": adr("Logs", "Keep them.")})
    assert "among 2 standing decisions" in project.council("due").out


def test_a_long_question_finds_its_decision_and_an_unrelated_one_finds_none(shop, seat):
    seat()

    def decisions(question):
        items = shop.council("context", "--json", question).json["evidence"]
        return [each["path"] for each in items if each["kind"] == "decision"]

    chatty = "Someone wondered at lunch yesterday whether amounts might simply become floats?"
    assert decisions(chatty) == ["docs/adr/0005-money.md"]
    assert decisions("Which colour suits our logo?") == []


@pytest.mark.parametrize(
    ("following", "ending"),
    [
        ("- append:\n- read.\n\nOther things follow.", "append; read"),
        ("```\nappend()\n```\n\nOther things follow:\n\n- rows", "…"),
    ],
)
def test_a_rule_that_ends_in_a_colon_takes_only_its_own_list(project, following, ending):
    rule = "`LedgerWriter` must offer these operations and no others:"
    record = adr("Keep an append-only ledger", f"{rule}\n\n{following}")
    project.commit("Record", {"docs/adr/0001-ledger.md": record, "src/ledger.py": LEDGER})
    (found,) = named(project, {"src/cart.py": "LedgerWriter().rewrite(row)\n"})
    assert found.rule == f"{rule.replace('`', '')} {ending}"
