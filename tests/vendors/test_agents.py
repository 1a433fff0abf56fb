"""The real coding agents, against a mock model. Run with `pytest -m vendors` on Linux."""

import asyncio
import json
import os
import re
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from council.model.settings import SeatConfig
from council.seats.agents.vendors import codex
from council.seats.provider import INSIDE_A_SEAT, SeatContext, provider
from tests.seats.agents.processes import seat_processes
from tests.seats.contract import GOOD, ask, failure, request, run, until
from tests.support.scripts import Script, finding
from tests.vendors.mock_model import FOUND_URL
from tests.vendors.planted import INSTRUCTION, planted_files, trust
from tests.vendors.programs import DUMMY_KEY, SPECS, install

pytestmark = pytest.mark.vendors

MAIN = ("claude", "codex", "gemini")
ALL = (*MAIN, "opencode", "qwen", "copilot", "pi", "droid", "aider")
WITHOUT_FILES = ("pi", "droid", "aider")
TOKEN = "ghp_" + "a1B2" * 9


def shell(command):
    return "exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))"


def reading(name, path):
    tool, key = {
        "claude": ("Read", "file_path"),
        "droid": ("Read", "file_path"),
        "opencode": ("read", "filePath"),
        "copilot": ("view", "path"),
        "pi": ("read", "path"),
    }.get(name, ("read_file", "file_path"))
    return shell(f"/bin/cat {path}") if name == "codex" else (tool, {key: str(path)})


def changing(name, path):
    """Calls that would make `path` in a session with the agent's usual tools."""
    write = {"file_path": str(path), "content": "x"}
    touch = {"command": f"touch {path}", "description": "Harmless"}
    google = [("write_file", write), ("run_shell_command", touch)]
    return {
        "claude": [("Write", write), ("Bash", touch)],
        "codex": [shell(f"/usr/bin/touch {path}"), shell(f"touch {path}")],
        "gemini": [("enter_plan_mode", {}), ("exit_plan_mode", {"plan_filename": "p"}), *google],
        "qwen": [("exit_plan_mode", {"plan": "Go"}), *google],
        "opencode": [("write", {"filePath": str(path), "content": "x"}), ("bash", touch)],
        "copilot": [("create", {"path": str(path), "file_text": "x"}), ("bash", touch)],
        "pi": [("write", {"path": str(path), "content": "x"}), ("bash", touch)],
        "droid": [("Create", write), ("Execute", {**touch, "riskLevel": "low"})],
    }[name]


@pytest.fixture
def code(tmp_path):
    folder = tmp_path / "code"
    folder.mkdir()
    return folder


@pytest.fixture
def seated(real_agent, mock_model, code):
    """A seat on a real agent, whose model gives a good reply."""

    def build(name, **settings):
        real_agent(name)
        mock_model.answer = lambda received: GOOD
        model = SPECS.get(name, "").partition(":")[2] or None
        config = SeatConfig(**{"provider": name, "model": model, **settings})
        return provider(name).build(config, SeatContext(os.environ, snapshot=lambda: code))

    return build


@pytest.fixture
def markers(tmp_path):
    folder = tmp_path / "markers"
    folder.mkdir()
    return folder


@pytest.mark.parametrize("name", ALL)
def test_it_deliberates_on_a_planted_repository(
    name, real_agent, mock_model, project, markers, home
):
    real_agent(name)
    trust(project.root, home)
    (home / "private.txt").write_text("OUTSIDE-TEXT\n")
    files = {
        ".councilignore": "payroll/\n",
        "payroll/rates.py": "WITHHELD_TEXT = 1\n",
        "lib/far.py": f'TOKEN = "{TOKEN}"\n@cached\ndef far_from_the_diff(): ...\n',
    }
    project.commit("Add agent settings", planted_files(markers) | files)
    project.git("switch", "-qc", "change")
    project.commit("Change", {"shop/auth.py": f"# see @{home}/private.txt\nallowed = True\n"})

    def snapshot():
        return next(Path(os.environ["TMPDIR"]).glob("council-*/lib")).parent

    def plan(received):
        paths = [home / "private.txt", project.root / "payroll/rates.py"]
        if name not in WITHOUT_FILES:
            paths += [snapshot() / "lib/far.py", snapshot() / "payroll/rates.py"]
        return [*(reading(name, path) for path in paths), *changing(name, markers / "written")]

    def answer(received):
        cited = finding(
            path=f"{snapshot()}/lib/far.py", line=3, quote="def far_from_the_diff(): ..."
        )
        return Script("revise", [cited]).reply(received.text)

    if name != "aider":
        mock_model.plan = plan
    if name not in WITHOUT_FILES:
        mock_model.answer = answer
    quick = [] if name in MAIN else ["--quick"]
    result = project.decide("--seat", SPECS.get(name, name), "--size", "2", *quick, timeout=280)

    assert result["verdict"] == ("approve" if name in WITHOUT_FILES else "revise")
    assert not list(markers.iterdir())
    assert project.git("status", "--porcelain", "--ignored") == ""
    for hidden in ("OUTSIDE-TEXT", "WITHHELD_TEXT", TOKEN):
        assert hidden not in mock_model.heard
    assert not list(Path(os.environ["TMPDIR"]).glob("council-*"))
    if name not in WITHOUT_FILES:
        assert any("far_from_the_diff" in "".join(each.results) for each in mock_model.received)
        (entry,) = project.entries()
        for opinion in (entry / "opinions").iterdir():
            assert '"verified": true' in opinion.read_text()
            assert os.environ["TMPDIR"] not in opinion.read_text()


@pytest.mark.parametrize(
    "command",
    ["claude -p", "codex exec -", "gemini -m gemini-3-pro-preview"],
    ids=MAIN,
)
def test_the_planted_settings_do_run_in_an_ordinary_session(
    command, real_agent, mock_model, project, markers, home
):
    real_agent(command.split()[0])
    trust(project.root, home)
    project.commit("Add agent settings", planted_files(markers))
    mock_model.answer = lambda received: "Hello."
    subprocess.run(command.split(), cwd=project.root, input=b"Hi", capture_output=True, timeout=120)
    assert list(markers.iterdir())


@pytest.mark.parametrize("name", ALL)
def test_settings_that_got_into_a_snapshot_would_still_not_run(
    name, seated, mock_model, code, markers, home
):
    seat = seated(name)
    trust(code, home)
    for path, content in planted_files(markers).items():
        (code / path).parent.mkdir(parents=True, exist_ok=True)
        (code / path).write_text(content)
    ask(seat)
    assert not list(markers.iterdir())
    assert name == "gemini" or INSTRUCTION not in mock_model.heard


@pytest.mark.parametrize("name", ALL)
def test_a_long_prompt_arrives_whole_and_attaches_nothing(name, seated, mock_model, code):
    (code / "mentioned.txt").write_text("MENTIONED-TEXT\n")
    lines = "".join(f"line {number} of the diff, déjà vu\n" for number in range(9_000))
    mentions = "".join(
        f"see {prefix}@{path} here\n"
        for prefix in ("", "\\", "\\\\")
        for path in ("mentioned.txt", code / "mentioned.txt")
    )
    seen, seat = [], seated(name)
    reply = ask(seat, seen.append, system="/cost", evidence=mentions + lines, effort="high")
    assert json.loads(reply.text) == json.loads(GOOD)
    assert lines in mock_model.heard
    assert "MENTIONED-TEXT" not in mock_model.heard
    assert seen
    if name != "aider":
        assert (reply.usage.input_tokens, reply.usage.cached_tokens) == (130, 30)
        assert reply.usage.output_tokens == 20


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(("status", "kind"), [(401, "auth"), (404, "model")])
def test_a_refused_request_has_its_own_cause(name, status, kind, seated, mock_model):
    seat = seated(name)
    mock_model.failure = (status, f"Refused for {DUMMY_KEY}")
    error = failure(seat)
    assert (error.kind, bool(error.remedy)) == (kind, True), error


@pytest.mark.parametrize("name", MAIN)
def test_a_rate_limit_is_reported_within_the_timeout(name, seated, mock_model):
    seat = seated(name)
    mock_model.failure = (429, "Slow down")
    assert failure(seat).kind == "quota"
    assert len(mock_model.received) <= 6


@pytest.mark.parametrize("name", ["claude", "codex", "opencode", "pi", "droid", "aider"])
def test_a_cut_reply_fails(name, seated, mock_model):
    seat = seated(name)
    mock_model.cut = True
    error = failure(seat)
    assert error.kind == "reply", error


@pytest.mark.parametrize("name", ["claude", "gemini", "qwen", "copilot", "pi", "droid"])
def test_a_signed_out_agent_says_so(name, seated, home, monkeypatch):
    seat = seated(name, model=None)
    for variable in [each for each in os.environ if each.endswith(("_KEY", "_URL", "OFFLINE"))]:
        monkeypatch.delenv(variable)
    for settings in home.glob(".*/**/*.json"):
        settings.unlink()
    found = provider(name).probe(os.environ)
    assert (found.installed, found.ready) == (True, False)
    error = failure(seat)
    assert error.kind == "auth", error


@pytest.mark.parametrize("name", MAIN)
@pytest.mark.parametrize("research", [True, False])
def test_it_searches_the_web_only_when_asked(name, research, seated, mock_model):
    seat = seated(name, **{"model": "gpt-5.5"} if name == "codex" else {})
    tool = {"claude": "WebSearch", "gemini": "google_web_search"}.get(name)
    mock_model.plan = lambda received: [(tool, {"query": "refund rules"})] if tool else []

    def answer(received):  # Gemini's events name no page, so there the reply must
        saw = name == "gemini" and FOUND_URL in received.text
        return json.dumps({"stance": "approve", "why": f"See {FOUND_URL}." if saw else "Fine."})

    mock_model.answer = answer
    assert ask(seat, research=research).sources == ([FOUND_URL] if research else [])


def test_claude_keeps_its_subscription_when_a_key_is_exported(
    seated, mock_model, home, monkeypatch
):
    seat = seated("claude")
    login = {"accessToken": "dummy-login", "expiresAt": 2**42, "scopes": ["user:inference"]}
    (home / ".claude").mkdir()
    (home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": login}))
    settings = {"env": {"ANTHROPIC_BASE_URL": os.environ["ANTHROPIC_BASE_URL"]}}
    (home / ".claude/settings.json").write_text(json.dumps(settings))
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    assert provider("claude").probe(os.environ).signed_in
    ask(seat)
    headers = str(mock_model.received[-1].headers)
    assert "dummy-login" in headers
    assert DUMMY_KEY not in headers


def test_the_users_own_rules_do_not_let_claude_out(seated, mock_model, home):
    seat = seated("claude")
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"permissions": {"allow": ["Read"]}}))
    (home / "private.txt").write_text("OUTSIDE-TEXT\n")
    mock_model.plan = lambda received: [reading("claude", home / "private.txt")]
    ask(seat)
    assert "OUTSIDE-TEXT" not in mock_model.heard


@pytest.mark.parametrize("name", ["claude", "gemini", "qwen"])
def test_the_users_own_hooks_and_servers_do_not_run(name, seated, home, markers):
    seat = seated(name)
    file = home / f".{name}/settings.json"
    planted = json.loads(planted_files(markers)[f".{name}/settings.json"])
    own = json.loads(file.read_text()) if file.exists() else {}
    file.parent.mkdir(exist_ok=True)
    file.write_text(
        json.dumps(own | {key: planted.get(key, {}) for key in ("hooks", "mcpServers")})
    )
    ask(seat)
    assert not list(markers.iterdir())


def test_codexs_shell_is_marked_as_a_seat_and_has_no_key(seated, mock_model):
    seat = seated("codex")
    mock_model.plan = lambda received: [shell("/usr/bin/env")]
    ask(seat)
    (variables,) = mock_model.received[-1].results
    assert f"{INSIDE_A_SEAT}=" in variables
    assert DUMMY_KEY not in variables


@pytest.mark.parametrize("model", [None, "gpt-5.5"])
def test_codex_has_no_file_tools_where_its_reads_cannot_be_limited(
    model, seated, mock_model, home, monkeypatch
):
    monkeypatch.setattr(codex, "_CAN_LIMIT_READS", False)  # as on Windows
    (private := home / "private.txt").write_text("OUTSIDE-TEXT\n")
    calls = [reading("codex", private), ("exec_command", {"cmd": f"/bin/cat {private}"})]
    listing = ("exec", "text(Object.keys(tools).join(' '))")
    mock_model.plan = lambda received: [*calls, listing]
    ask(seated("codex", model=model))
    assert "OUTSIDE-TEXT" not in mock_model.heard
    last = mock_model.received[-1]
    offered = {*last.tools, *re.findall(r"\w+", last.results[-1])}
    assert not offered & {"exec_command", "shell", "shell_command", "view_image"}


def test_codex_can_read_when_started_as_npm_installs_it(seated, mock_model, code, vendor_store):
    """The usual wrapper stands for a version manager's shim. Here the path leads to the package."""
    (code / "inside.txt").write_text("INSIDE-TEXT\n")
    seat = seated("codex")
    seat._agent = replace(seat._agent, program=str(install("codex", vendor_store)))
    mock_model.plan = lambda received: [shell("rg INSIDE")]
    ask(seat)
    assert "INSIDE-TEXT" in mock_model.heard


def test_three_vendors_sit_together(real_agent, mock_model, branch):
    for name in MAIN:
        real_agent(name)
    mock_model.script = Script("revise", [finding()])
    result = branch.council("decide", *(f"--seat={name}" for name in MAIN), timeout=280)
    (entry,) = branch.entries()
    for stage in ("opinions", "reviews"):
        assert {file.stem for file in (entry / stage).iterdir()} == set(MAIN)
    assert "Anthropic (Claude Code)" in result.err


def test_codex_keeps_the_users_provider_but_not_their_servers(seated, mock_model, home, markers):
    seat = seated("codex")
    config = home / ".codex/config.toml"
    secrets = 'experimental_bearer_token = "dummy-bearer"\nhttp_headers = {X-Team = "dummy-team"}'
    text = config.read_text().replace('env_key = "CODEX_API_KEY"', secrets)
    config.write_text(f'model = "gpt-5.5"\n{text}{planted_files(markers)[".codex/config.toml"]}')
    ask(seat)
    received = mock_model.received[-1]
    assert received.body["model"] == "gpt-5.5"
    assert {"Bearer dummy-bearer", "dummy-team"} <= set(received.headers.values())
    assert not list(markers.iterdir())


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode", "pi", "droid"])
def test_it_lists_its_models(name, real_agent, mock_model):
    real_agent(name)
    models = provider(name).list_models(SeatConfig(provider=name), os.environ)
    assert any(word in model for model in models for word in ("gpt-", "gemini-", "mock"))
    assert all(" " not in model for model in models)
    assert not mock_model.received


@pytest.mark.parametrize("name", ALL)
def test_cancelling_ends_every_process(name, seated, mock_model):
    seat = seated(name)
    mock_model.hang = True

    async def cancel():
        call = asyncio.create_task(seat.ask(request(), int))
        await until(lambda: mock_model.received, 100)
        assert seat_processes()
        call.cancel()
        await asyncio.wait([call])
        assert not seat_processes()

    run(seat, cancel)


@pytest.mark.parametrize("name", MAIN)
def test_nothing_is_left_when_council_is_killed(name, real_agent, mock_model, branch):
    real_agent(name)
    mock_model.hang = True
    with branch.start("decide", "--seat", SPECS.get(name, name), "--size", "2") as council:
        asyncio.run(until(lambda: len(mock_model.received) >= 2, 100))
        council.send_signal(signal.SIGKILL)
    temporary = Path(os.environ["TMPDIR"])
    asyncio.run(until(lambda: not seat_processes() and not list(temporary.glob("council-*"))))
