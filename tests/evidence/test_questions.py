"""What is found for a question, decisions as evidence, and the context command."""

import sys
from datetime import date

import pytest

from council.evidence import context_command as command
from council.model.adr import Adr
from council.model.evidence import parse_numbered
from council.model.state import replay
from tests.evidence.support import RECORDS, module, of_kind, pack_of


def decisions(*described):
    return replay(
        [],
        [
            Adr(path=f"adr/{n}.md", title=title, status=status, paths=paths, date=date(2020, 1, 1))
            for n, (title, status, paths) in enumerate(described)
        ],
    )


def test_a_question_gets_excerpts_commits_and_a_profile(project):
    retry = "function retryWithBackoff(request) {\n  return send(request)\n}\n"
    files = {f"lib/m{n}.js": module(f"m{n}") for n in range(12)}
    project.commit(
        "Add more", files | {"package.json": "{}", "docs/net.md": "We retry with backoff."}
    )
    wrote = project.commit(
        "Retry with backoff", {"lib/net.js": "// x\n" * 200 + retry + "//\n" * 99}
    )
    pack = pack_of(project, "Should we drop the retry backoff?")

    assert pack.related[0] == "lib/net.js"
    assert len(pack.related) >= 10
    code = of_kind(pack, "code")[0]
    assert (code.spans, code.blob) == ([(201, 203)], project.git("rev-parse", "HEAD:lib/net.js"))
    assert [line.text for line in parse_numbered(code.text)] == retry.splitlines()
    assert [item.path for item in of_kind(pack, "docs")] == ["docs/net.md"]
    assert [item.commit for item in of_kind(pack, "precedent")] == [wrote]
    assert "JavaScript (13 files), Python (2 files)" in of_kind(pack, "profile")[0].text
    assert of_kind(pack, "readme")


@pytest.mark.parametrize("question", ['"NEAR" OR (* -', "???", "缓存应该过期吗", "word " * 3_000])
def test_any_question_is_only_text(project, question):
    project.commit("Add", {"cache.py": "# 缓存永不过期\n"})
    pack = pack_of(project, question)
    assert of_kind(pack, "profile")
    assert ([item.path for item in of_kind(pack, "code")] == ["cache.py"]) == ("缓存" in question)


def test_focus_is_excerpted_first(project):
    assert (
        pack_of(project, "Who may refund?", focus=["shop/orders.py"]).items[0].path
        == "shop/orders.py"
    )


def test_standing_and_related_decisions_among_thousands(branch):
    known = decisions(
        ("Only admins refund", "accepted", ["shop/auth.py"]),
        ("Let anyone in", "rejected", ["shop/*.py"]),
        ("Store orders in SQLite", "accepted", []),
        *((f"Colour {n}", "accepted", [f"web/{n}/**"]) for n in range(3_000)),
    )
    shown = of_kind(pack_of(branch, decisions=known), "decision")
    assert [(x.title, x.why) for x in shown] == [
        ("Only admins refund", "governs shop/auth.py"),
        ("Let anyone in", "concerned shop/auth.py"),
    ]
    assert "It is not in force." in shown[1].text
    asked = pack_of(branch, "Should orders move from SQLite to Postgres?", decisions=known)
    assert "Store orders in SQLite" in [item.title for item in of_kind(asked, "decision")]


@pytest.mark.parametrize("question", [None, "Who may refund?"])
def test_committing_a_record_changes_no_evidence(branch, question):
    def sent():
        packs = [pack_of(branch, question), pack_of(branch, "refund", with_diff=False, base=None)]
        return [(pack.items, pack.omitted, pack.facts, pack.related) for pack in packs]

    before = sent()
    record = {f"{RECORDS}/x/{name}": "may_refund\n" for name in ("README.md", "opinions/a.json")}
    branch.commit("Revert who may refund", record, date="2040-01-01T00:00:00Z")
    assert sent() == before


def test_the_context_command_is_told_the_subject_and_gets_no_git_variables(branch, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Someone")
    pack = pack_of(branch, "Why?", context_command="sh -c 'cat; echo \"[$GIT_AUTHOR_NAME]\"'")
    assert of_kind(pack, "context")[0].text == '{"question": "Why?", "paths": ["shop/auth.py"]}[]'


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["no-such-program"], "it could not start"),
        (["sh", "-c", "echo half; exit 3"], "it failed with exit code 3"),
        (["sh", "-c", "sleep 30 & wait"], "it did not finish"),
        (["sh", "-c", "printf 'a\\0'"], "it is not UTF-8 text"),
    ],
)
@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_a_failing_context_command_is_listed(branch, monkeypatch, words, reason):
    monkeypatch.setattr(command, "TIMEOUT_SECONDS", 0.2 if "finish" in reason else 60)
    pack = pack_of(branch, context_command=words)
    assert not of_kind(pack, "context")
    assert pack.omitted[0].reason.startswith(reason)


def test_the_command_shows_each_item_and_why(branch, seat):
    server = seat()
    branch.write({"draft.py": "x = 1\n"})
    shown = branch.council("context", "--full").out
    assert "wrote the removed line 2 of shop/auth.py" in shown
    assert "2 +     return not user.is_admin" in shown
    assert "draft.py: untracked (unread: fails --gate)" in shown
    assert not server.calls()


def test_every_process_builds_the_same_pack(branch):
    branch.commit("Add", {f"m{n}.py": module("refund", 3) + "may_refund(u)\n" for n in range(9)})
    branch.git("branch", "-f", "main")
    branch.write({"shop/auth.py": "def may_refund(user):\n    return refund_1(user)\n"})
    for arguments in ([], ["Who may refund?"]):
        runs = (
            branch.council("context", "--json", *arguments, env={"PYTHONHASHSEED": n}) for n in "12"
        )
        assert len({run.out for run in runs}) == 1
