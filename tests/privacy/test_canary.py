"""No secret and no ignored word reaches a request, a record, a page or a terminal."""

import asyncio
import base64
import json
import re

import pytest
from typer.testing import CliRunner

from council import Council
from council.app.evidence_request import evidence_request_for
from council.app.requests import SubjectRequest
from council.app.workspace import Workspace
from council.cli.main import build_app
from council.evidence.readable import ReadableFiles
from tests.action.hub import Hub
from tests.backtest.conftest import past  # noqa: F401
from tests.mcp_server.support import connect
from tests.privacy.canaries import (
    CONTEXT,
    IGNORED,
    NOWHERE,
    SECRETS,
    UNTRACKED,
    VARIABLE,
    adr,
    leaky_seats,
    plant,
    prying_seats,
)

OPEN, CLOSED = "docs/adr/0001-open.md", "docs/adr/0002-closed.md"


@pytest.fixture(autouse=True)
def variable(home, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", VARIABLE)


@pytest.fixture
def old(project):
    return plant(project)


def assert_clean(texts, *more):
    """`texts` holds text by where it was seen."""
    assert texts
    leaks = {
        f"{place}: {text[max(0, at - 80) : at + 30]!r}"
        for place, text in texts.items()
        for word in (*NOWHERE, *more)
        if (at := text.lower().find(word)) >= 0
    }
    assert not leaks, "\n".join(sorted(leaks))


def requests(server):
    return {f"{x.stage} request {n}": json.dumps(x.body) for n, x in enumerate(server.received)}


def files(folder):
    """With their names, and with embedded images decoded."""
    found = {}
    for path in filter(lambda each: each.is_file(), folder.rglob("*")):
        name, text = path.relative_to(folder).as_posix(), path.read_text(encoding="utf-8")
        images = map(base64.b64decode, re.findall(r"svg\+xml;base64,([\w+/=]+)", text))
        found[name] = f"{name}\n{text}\n{list(images)}"
    return found


def written(project, since):
    """What council has committed, messages included."""
    return {"commits": project.git("log", "-p", "--format=%B", f"{since}..")}


class Terminal(dict):
    """Runs commands in this process, to save starting one for each, and keeps what they print."""

    def __call__(self, *arguments, code=0):
        done = CliRunner().invoke(build_app(arguments[0]), arguments, catch_exceptions=False)
        assert done.exit_code == code, done.output
        self[f"{len(self)} council {arguments[0]}"] = done.output
        return done.stdout


def test_the_command_line(project, old, seat, tmp_path, monkeypatch):
    monkeypatch.chdir(project.root)
    project.write({"docs/adr/0003-draft.md": adr(UNTRACKED)})
    (context := tmp_path / "context.txt").write_text(f"{CONTEXT}\n{SECRETS}")
    start, council = project.git("rev-parse", "HEAD"), Terminal()
    added = ("--note", SECRETS, "--file", "shop/config.py", "--context", str(context))

    server = leaky_seats(seat, copied=CONTEXT, failing=True)
    previews = {form: council("context", form, *added) for form in ("--full", "--json")}
    change = json.loads(council("decide", "--json", *added))["id"]
    leaky_seats(seat)  # a nudge is not sent the context
    council("nudge", change, SECRETS)
    leaky_seats(seat, "keep", CONTEXT)
    council("decide", f"Refund rules? {SECRETS}", "--option", "keep", "--option", SECRETS, *added)
    # Only the change that moves a file out of an ignored folder is kept from seeing it.
    project.git("mv", "shop/arrived.py", "private/leaving.py")
    for decision in (OPEN, old):
        council("revisit", decision, *added)
    council["refused"] = project.council("revisit", CLOSED, code=2).err
    assert ".councilignore" in council["refused"]
    council("record", SECRETS, SECRETS, "--assume", SECRETS, "--path", "shop")
    council("outcome", old, "bad", SECRETS)
    for ruling, decision in (("accept", CLOSED), ("reject", change), ("retire", OPEN)):
        council(ruling, decision, SECRETS)
    reads = [("list",), ("due",), ("check",), ("stats",), ("why", "shop/auth.py:2")]
    reads += [("why", "private/old.py:1")]
    reads += [("show", each) for each in (change, old, OPEN, CLOSED)]
    for command in [*reads, ("diff", old), ("diff", OPEN)]:
        council(*command)
        council(*command, "--json")
    council("view", "--no-open", "--output", str(tmp_path / "out" / "site"))
    council("view", old, "--no-open", "--output", str(tmp_path / "out" / "page.html"))
    council("export", "--output", str(tmp_path / "out" / "adrs"))

    assert_clean(council)
    # A preview and a run's progress may show the context to the user who gave it.
    shown = {
        place: text for place, text in council.items() if not re.search("decide|context", place)
    }
    assert_clean(shown | files(tmp_path / "out"), "zanzibarre")
    assert_clean(written(project, start), "zanzibarre", UNTRACKED)
    assert_clean(requests(server) | previews, UNTRACKED)
    # The sources were really used: all but their secrets got through.
    first = server.received[0].prompt
    for words in (CONTEXT, "Refund rules", "Refunds are for admins", "tried before", "WIRE"):
        assert words in first
    assert "[from the context]" in written(project, start)["commits"]


def test_the_files_that_an_agent_may_read(project, old):
    workspace = Workspace.open(project.root)
    readable = ReadableFiles(workspace.repo, evidence_request_for(workspace, SubjectRequest()))
    texts = {path: content.decode() for path, content in readable}
    assert "shop/config.py" in texts
    assert_clean(texts)


def test_what_seats_look_up(project, old, seat):
    body = "\n".join(f"Canary7{'QUJD' * 14}{n}" for n in range(9))
    hidden = dict.fromkeys((".env", "tls.pem", ".ssh/notes"), f"may_refund = {IGNORED}\n")
    hidden["shop/key.py"] = (
        f'KEY = """-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----"""\n'
    )
    project.git("switch", "-q", "main")
    (project.root / "shop/link.py").symlink_to("../private/refund.py")
    project.commit("Add more", hidden)
    project.commit(f"Rotate {IGNORED}", {".env": "A=b\n"})
    project.git("switch", "-q", "-")
    project.git("rebase", "-q", "main")
    project.write({"shop/draft.py": f"may_refund('{UNTRACKED}')\n"})
    start, server = project.git("rev-parse", "HEAD"), prying_seats(seat, old)

    runs = [project.council("decide", "--context", "-", stdin=CONTEXT)]
    sent = "\n".join(call.prompt for call in server.received)
    runs.append(
        project.council("nudge", "last", "See private/refund.py, .env and shop/key.py:4-5.")
    )
    assert_clean(
        requests(server) | dict(enumerate(each.out + each.err for each in runs)), UNTRACKED
    )
    assert_clean(written(project, start), UNTRACKED, "zanzibarre")
    assert "not answered" not in written(project, start)["commits"]
    # A guess at a secret is answered like any text that is absent, and the rest gets through.
    assert 'search "Lm9Zr4Tb8": "nothing' in sent
    for words in ("1 | # may_refund [REDACTED]", "Add the refund notes", 'key.py:4-5": E'):
        assert words in sent


def test_the_python_api(project, old, seat):
    server, events = leaky_seats(seat, copied=CONTEXT, failing=True), []
    start, council = project.git("rev-parse", "HEAD"), Council(project.root, on_event=events.append)
    results = [asyncio.run(council.decide(notes=[SECRETS], context=f"{CONTEXT} {SECRETS}"))]
    results += [council.show(each).as_json() for each in (old, OPEN, CLOSED)]
    results += [[each.as_json() for each in council.decisions()], council.check().as_json()]
    results += [council.record(SECRETS, SECRETS), [each.as_json() for each in council.due().due]]
    assert_clean(dict(enumerate(map(repr, results))) | written(project, start), "zanzibarre")
    assert_clean(requests(server) | {"events": repr(events)})


def test_the_mcp_server(project, old, seat):
    server, start = leaky_seats(seat, copied=CONTEXT), project.git("rev-parse", "HEAD")
    with connect(project.root) as agent:
        results = [agent.call("decide", notes=[SECRETS], context=f"{CONTEXT} {SECRETS}")]
        results += [agent.call("outcome", id=old, rating="bad", text=SECRETS)]
        results += [agent.call(tool) for tool in ("list", "due", "check")]
        results += [agent.call("show", id=each) for each in (old, OPEN, CLOSED)]
        results += [agent.call("why", path="shop/auth.py:2")]
        resources = agent.ask("list_resources").resources
        results += [resources, *(agent.ask("read_resource", each.uri) for each in resources)]
    assert_clean(dict(enumerate(map(repr, results))) | written(project, start), "zanzibarre")
    assert_clean(requests(server))


def test_the_action(project, old, seat, tmp_path):
    server, hub = leaky_seats(seat, failing=True), Hub(project, tmp_path)
    hub.pull |= {"title": f"Refunds {SECRETS}", "body": SECRETS}
    try:
        hub.push()
        runs = [hub.run(), hub.say(f"/council nudge {SECRETS}")]
    finally:
        hub.github.close()
    seen = {"comments": "\n".join(hub.own_comments), "reviews": repr(hub.github.reviews)}
    seen |= {f"job {n}": f"{run.summary}{run.log}{run.outputs}" for n, run in enumerate(runs)}
    assert "Council: revise" in seen["comments"]
    assert_clean(seen | requests(server) | files(project.root / runs[-1].outputs["path"]))


def test_a_backtest(past, seat, monkeypatch):  # noqa: F811
    monkeypatch.chdir(past.root)
    plant(past)
    server, council = leaky_seats(seat), Terminal()
    council("backtest", "--cases", "4", "--quick")
    council("backtest", "--cases", "4", "--quick", "--report", "--json")
    assert server.received
    assert_clean(council | requests(server))
