"""What an agent is given: its environment, its arguments and its prompt."""

import asyncio
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from council.model.errors import CouncilError
from council.model.seat import Usage
from council.model.settings import SeatConfig
from council.seats.provider import INSIDE_A_SEAT, SeatContext, provider
from tests.seats.agents.shapes import lines
from tests.seats.agents.stand_in import AGENTS
from tests.seats.contract import GOOD, SCHEMA, ask, failure, request, run

KEYS = {
    "ANTHROPIC_API_KEY": {"claude"},
    "CODEX_API_KEY": {"codex"},
    "GEMINI_API_KEY": {"gemini"},
    **dict.fromkeys(("OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "GH_TOKEN", "house_key"), ()),
    **dict.fromkeys(("GIT_DIR", "GIT_INDEX_FILE", "CLAUDECODE", "COPILOT_ALLOW_ALL", "PWD"), ()),
}


def after(call, flag):
    return call["arguments"][call["arguments"].index(flag) + 1]


@pytest.mark.parametrize("name", AGENTS)
def test_it_gets_its_own_key_and_no_other_secret(name, stand_in, monkeypatch):
    for variable in KEYS:
        monkeypatch.setenv(variable, "some-value")
    monkeypatch.setenv("DATABASE_URL", "postgres://shop:hunter2@db/shop")
    monkeypatch.setenv("HTTPS_PROXY", "http://me:pass@127.0.0.1:1")
    agent = stand_in(name)
    ask(agent.seat())
    env = agent.calls[0]["env"]
    assert KEYS.keys() & env.keys() == {variable for variable in KEYS if name in KEYS[variable]}
    assert "DATABASE_URL" not in env
    assert env["HTTPS_PROXY"]
    assert env[INSIDE_A_SEAT]


def test_an_agent_for_any_provider_gets_the_key_of_the_one_named(stand_in, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "one")
    monkeypatch.setenv("GEMINI_API_KEY", "two")
    agent = stand_in("opencode")
    seat = agent.seat(model="google/gemini-3")
    ask(seat)
    assert {"OPENAI_API_KEY", "GEMINI_API_KEY"} & agent.calls[0]["env"].keys() == {"GEMINI_API_KEY"}
    assert seat.traits.recipient == "google (through OpenCode)"


def test_a_models_name_cannot_call_up_any_other_secret(stand_in, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "one")
    monkeypatch.setenv("GITHUB_API_KEY", "two")
    agent = stand_in("pi")
    ask(agent.seat(model="github/any"))
    assert [name for name in agent.calls[0]["env"] if "GITHUB" in name] == ["GITHUB_API_KEY"]


def test_a_key_displaces_claudes_login_only_when_it_is_named(stand_in, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "exported")
    monkeypatch.setenv("WORK_KEY", "named")
    agent = stand_in("claude")
    agent.sign_in()
    ask(agent.seat())
    ask(agent.seat(api_key_env="WORK_KEY"))
    assert [call["env"].get("ANTHROPIC_API_KEY") for call in agent.calls] == [None, "named"]


def test_codex_keeps_the_users_provider_with_no_secret_on_its_command_line(stand_in, home):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        '\ufeffmodel_provider = "work"\n[mcp_servers.mail]\ncommand = "mail"\n'
        '[model_providers.work]\nbase_url = "http://127.0.0.1:1"\n'
        'experimental_bearer_token = "hunter2"\n'
    )
    agent = stand_in("codex")
    ask(agent.seat())
    (call,) = agent.calls
    line = " ".join(call["arguments"])
    assert 'model_provider="work"' in line
    assert "http://127.0.0.1:1" in line
    assert "hunter2" not in line
    assert "mail" not in line
    assert "hunter2" in call["env"].values()


def test_codex_is_not_started_on_settings_that_cannot_be_read(stand_in, home):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text("model_provider = ")
    agent = stand_in("codex")
    assert "config.toml" in failure(agent.seat()).message
    assert not agent.calls


def test_the_schema_goes_in_the_prompt_only_where_there_is_no_flag(stand_in):
    claude, gemini = stand_in("claude"), stand_in("gemini")
    ask(claude.seat(model="opus", effort="minimal", max_output_tokens=900))
    ask(gemini.seat())
    (call,) = claude.calls
    assert json.loads(after(call, "--json-schema")) == SCHEMA
    assert (after(call, "--model"), after(call, "--effort")) == ("opus", "low")
    assert call["env"]["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] == "900"
    assert "additionalProperties" not in call["prompt"]
    assert json.loads(gemini.calls[0]["prompt"].splitlines()[-1]) == SCHEMA


def test_a_seats_calls_share_their_folder_and_their_prefix(stand_in):
    agent = stand_in("gemini")
    seat = agent.seat()

    async def twice():
        for task in ("First task", "Second task"):
            await seat.ask(request(task=task), int)

    run(seat, twice)
    first, second = agent.calls
    assert (first["cwd"], first["arguments"]) == (second["cwd"], second["arguments"])
    assert first["prompt"].partition("First")[0] == second["prompt"].partition("Second")[0]
    assert first["cwd"] != str(agent.code)
    assert str(agent.code) in first["prompt"].partition(request().evidence)[2]


@pytest.mark.parametrize(("name", "sign"), [("gemini", "\\@"), ("qwen", "\\@"), ("amp", "\uff20")])
def test_a_mention_is_defused_and_a_quotation_of_it_restored(name, sign, stand_in):
    agent = stand_in(name).says(json.dumps({"quote": f"{sign}property"}))
    reply = ask(agent.seat(), system="/cost", evidence="@property and @/etc/hosts")
    assert f"{sign}property and {sign}/etc/hosts" in agent.calls[0]["prompt"]
    assert not agent.calls[0]["prompt"].startswith("/")
    assert json.loads(reply.text) == {"quote": "@property"}


@pytest.mark.parametrize(
    ("name", "limit"), [("pi", "--no-tools"), ("droid", "--only-tools TodoWrite --")]
)
def test_an_agent_that_cannot_be_confined_gets_no_files(name, limit, stand_in):
    agent = stand_in(name)
    ask(agent.seat(model="any"))
    (call,) = agent.calls
    assert limit in " ".join(call["arguments"])
    assert str(agent.code) not in call["cwd"] + call["prompt"]


def test_a_reply_names_files_as_the_repository_does(stand_in):
    agent = stand_in("gemini")
    agent.says(json.dumps({"path": f"{agent.code}/a b/c.py", "why": f"Nothing in {agent.code}"}))
    assert json.loads(ask(agent.seat()).text) == {"path": "a b/c.py", "why": "Nothing in ."}


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode", "qwen", "pi", "droid"])
def test_usage_counts_cached_and_reasoning_tokens_once(name, stand_in):
    usage = ask(stand_in(name).seat()).usage
    assert (usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (130, 30, 20)
    assert usage.cost_usd is None


def test_a_command_has_unknown_usage_unless_it_is_free(stand_in):
    agent = stand_in("command")
    assert ask(agent.seat()).usage == Usage()
    assert agent.seat().price(Usage()) is None
    assert agent.seat(input_price=0, output_price=0).price(Usage()) == 0


def test_research_opens_the_search_tool_and_records_its_pages(stand_in):
    found = {"query": "q", "results": ["text", {"content": [{"url": "https://a.invalid/1"}]}]}
    reply = json.dumps({"why": "See https://b.invalid/2, not https://c.invalid/3."})
    events = lines({"type": "user", "tool_use_result": found}, {"type": "result", "result": reply})
    agent = stand_in("claude").plays(events)
    sources = ask(agent.seat(), research=True, evidence="https://c.invalid/3").sources
    assert sources == ["https://b.invalid/2", "https://a.invalid/1"]
    assert not ask(agent.says(reply).seat()).sources
    assert ["WebSearch" in after(call, "--tools") for call in agent.calls] == [True, False]


def test_without_a_snapshot_it_answers_from_the_evidence(stand_in):
    agent = stand_in("claude")
    remarks = []
    seat = provider("claude").build(
        SeatConfig(provider="claude"), SeatContext(os.environ, remarks.append)
    )
    assert ask(seat).text == GOOD
    assert ["evidence alone" in str(remark) for remark in remarks] == [True]
    assert "copy of the code" not in agent.calls[0]["prompt"]


def test_waiting_for_the_snapshot_holds_up_nothing_else(stand_in):
    agent, written = stand_in("claude"), threading.Event()
    venue = SeatContext(os.environ, snapshot=lambda: written.wait(20) and agent.code)
    seat = provider("claude").build(SeatConfig(provider="claude"), venue)

    async def wait():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        call = asyncio.create_task(seat.ask(request(), int))
        await asyncio.sleep(0.05)
        await asyncio.wait_for(asyncio.to_thread(written.set), 10)
        return await call

    assert run(seat, wait).text == GOOD
    assert agent.calls[0]["cwd"] == str(agent.code)


def test_a_module_run_as_a_command_is_not_taken_from_the_code_under_review(stand_in):
    agent = stand_in("command")
    (agent.code / "this.py").write_text("print('from the repository')")
    assert "Zen of Python" in ask(agent.seat(command=f"'{sys.executable}' -m this")).text


def test_a_commands_output_may_be_saved_the_windows_way(stand_in):
    assert ask(stand_in("command").plays(f"\ufeff{GOOD}\r\n").seat()).text == GOOD


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("claude", {"model": "--yolo"}, "not a model's name"),
        ("claude", {"base_url": "http://127.0.0.1:1"}, "takes no `base_url`"),
        ("claude", {"api_key_env": "ABSENT"}, "ABSENT is not set"),
        ("amp", {"model": "any"}, "chooses its own model"),
        ("command", {"command": None}, "needs a `command`"),
        ("command", {"command": " "}, "needs a `command`"),
        ("command", {"command": "tool 'open"}, "cannot be read"),
        ("command", {"command": "./my-agent"}, "absolute path"),
    ],
)
def test_bad_settings_are_refused_before_any_call(name, settings, words, stand_in, monkeypatch):
    agent = stand_in(name)
    monkeypatch.chdir(agent.path.parent)
    with pytest.raises(CouncilError, match=words):
        agent.seat(**settings)


def test_a_program_in_the_current_folder_is_not_taken_for_the_agent(stand_in, monkeypatch):
    agent = stand_in("claude")
    monkeypatch.chdir(agent.path.parent)
    monkeypatch.setenv("PATH", f".{os.pathsep}")
    with pytest.raises(CouncilError, match=r"not installed.*npm install"):
        agent.seat()


@pytest.mark.parametrize(
    ("errors", "kind", "remedy"),
    [
        ("error: unknown option '--safe-mode'\n", "error", "claude update"),
        (
            "Warning: slow\nError: Not logged in\n    at main (x.js:1)\n",
            "auth",
            "claude auth login",
        ),
    ],
)
def test_a_failure_to_start_is_read_from_standard_error(errors, kind, remedy, stand_in):
    error = failure(stand_in("claude").plays(code=1, errors=errors).seat())
    assert error.kind == kind
    assert remedy in error.remedy


def test_a_program_that_cannot_run_says_so(stand_in):
    agent = stand_in("claude")
    Path(agent.path).write_text("#!/no/such/interpreter\n")
    assert "would not start" in failure(agent.seat()).message
