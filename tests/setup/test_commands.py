import os
import tomllib

import pytest

from council.app.panel.seating import seat_panel
from council.app.requests import PanelRequest
from council.cli.commands import completion
from council.model.providers import PROVIDER_NAMES
from council.model.seat import Absence
from council.model.settings import Settings
from council.seats import quarantine
from council.seats.provider import SeatContext
from tests.support import model_server
from tests.support.scripts import Script


class Pinged(Script):
    def reply(self, prompt):
        return '{"answer": "ready"}'


@pytest.fixture
def pingable(monkeypatch):
    monkeypatch.setattr(model_server, "stage_of", lambda prompt: "opinion")


def by_spec(result):
    return {each["spec"]: each for each in result.json["seats"]}


def test_doctor_lists_every_provider_and_calls_none(council, seat, program, monkeypatch):
    server = seat()
    program("codex", "sys.exit(1)")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-a-secret-for-this-test")
    result = council("doctor", "--json")
    seats = by_spec(result)
    assert list(seats) == ["ash", "birch", "cedar", *PROVIDER_NAMES]
    assert (seats["codex"]["installed"], seats["codex"]["signed_in"]) == (True, False)
    assert "codex login" in seats["codex"]["remedy"]
    assert seats["openai"]["key_present"]
    assert not seats["openai"]["on_panel"]
    assert seats["ash"]["on_panel"]
    text = council("doctor").out
    assert "Known from documentation only, and seated only on request: antigravity" in text
    assert "Not installed: claude, gemini, " in text
    assert "codex login" in text
    assert "a-secret" not in text + result.out
    assert server.received == []


def test_doctor_still_reports_with_bad_settings_or_no_git(project, home):
    (home / "council.toml").write_text("siez = 3")
    result = project.council("doctor", "--json", code=2, env={"PATH": str(home)})
    assert len(result.json["seats"]) == len(PROVIDER_NAMES)
    assert "git was not found" in result.err
    assert "`siez` is not a setting" in result.err


def test_ping_calls_each_seat_once_and_names_each_failure(council, seat, pingable):
    refusing = Pinged(faults={"opinion": [model_server.http_error(401, "Bad key")]})
    server = seat(ash=Pinged(), birch=refusing)
    seats = by_spec(council("doctor", "--ping", "--json"))
    assert server.asked("opinion") == ["ash", "birch"]
    assert seats["ash"]["ping"]["ok"]
    assert "Bad key" in seats["birch"]["ping"]["detail"]
    assert seats["local"]["ping"] is None
    assert "answered in" in council("doctor", "birch", "--ping").out


def test_a_passing_ping_wakes_a_resting_seat(council, server, monkeypatch):
    def answer(handler):
        handler.rfile.read(int(handler.headers["Content-Length"]))
        handler.stream('{"answer": "ready"}')

    monkeypatch.setattr(server.RequestHandlerClass, "do_POST", answer)
    monkeypatch.setenv("OPENROUTER_API_KEY", "a-key")
    monkeypatch.setenv("OPENROUTER_BASE_URL", server.url)
    seating = seat_panel(Settings(), PanelRequest(), SeatContext(os.environ))
    failure = Absence(seat=seating.members[1].name, stage="opinion", kind="auth", reason="")
    for _ in range(3):
        quarantine.note_run(os.environ, seating.specs, seating.discovered, [failure])
    assert "so it rests until" in council("seats").out
    assert "resting" in council("doctor").out
    assert council("doctor", "--ping").out.count("answered in") == 3
    assert len(council("seats", "--json").json["seats"]) == 3
    assert not quarantine.quarantined(os.environ)


def test_seats_added_by_command_deliberate_and_show_their_rank(
    council, branch, server, monkeypatch
):
    server.scripts = {name: Script() for name in ("ash", "birch", "cedar")}
    for name in server.scripts:
        council("seats", "add", f"openai-compatible:{name}", "--base-url", server.url)
    council("seats", "chair", "birch")
    decided = branch.decide("--deep")
    assert server.asked("synthesis") == ["birch"]
    monkeypatch.chdir(branch.root)
    seats = council("seats", "--json").json["seats"]
    assert [each["name"] for each in seats if each["chair"]] == ["birch"]
    assert {each["last_rank"]["decision"] for each in seats} == {decided["id"]}
    assert "1 of 3" in council("seats").out
    assert completion.decision_ids("") == ["last", decided["id"]]


def test_adding_and_removing_keep_the_panel_and_chair_in_step(council, home):
    file = home / "council.toml"
    file.write_text('panel = ["claude"]\n')
    assert "OPENAI_API_KEY is not set" in council("seats", "add", "openai:a").err
    council("seats", "add", "openai:b")
    council("seats", "chair", "openai")
    assert "already" in council("seats", "add", "openai", code=2).err
    council("seats", "remove", "openai")
    council("seats", "remove", "claude")
    assert "OPENAI_API_KEY" in council("seats").out
    assert tomllib.loads(file.read_text()) == {
        "panel": ["openai-b"],
        "seats": {"openai-b": {"provider": "openai", "model": "b"}},
    }
    assert "It has: openai-b." in council("seats", "remove", "nobody", code=2).err
    council("seats", "remove", "openai-b")
    assert not tomllib.loads(file.read_text())


def test_a_found_seat_can_be_removed(council, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "a-key")
    council("seats", "remove", "anthropic")
    assert council("config", "get", "panel", "--json").json["value"] == ["openai", "google"]


def test_install_runs_nothing_without_apply(council, program, home):
    npm, claude = program("npm"), program("claude")
    shown = {each["provider"]: each for each in council("seats", "install", "--json").json}
    assert (shown["claude"]["action"], shown["codex"]["action"]) == ("upgrade", "install")
    free = council("seats", "install", "--free", "--json").json
    assert free
    assert all(each["free_tier"] for each in free)
    council("seats", "install", "--apply", code=2)
    assert "no free tier" in council("seats", "install", "codex", "--free", "--apply", code=2).err
    assert npm() == []
    assert all(call[1:] == ["auth", "status"] for call in claude())


def test_vendor_commands_run_away_from_the_repository(project, program):
    npm, codex = program("npm"), program("codex", "sys.exit(7)")
    assert project.council("seats", "install", "gemini", "--apply", "--json").json[0]["applied"]
    assert "failed with exit code 7" in project.council("seats", "login", "codex", code=2).err
    assert [call[1:] for call in npm() + codex()] == [
        ["install", "-g", "@google/gemini-cli"],
        ["login"],
    ]
    assert not any(call[0].startswith(str(project.root)) for call in npm() + codex())


def test_login_and_models_explain_what_they_cannot_do(council):
    assert "seats install claude" in council("seats", "login", "claude", code=2).err
    assert "OPENAI_API_KEY" in council("seats", "login", "openai", code=2).err
    assert "OPENAI_API_KEY" in council("seats", "models", "openai", code=2).err
    assert council("seats", "models", "local").out.split() == ["smollm3-3b", "smollm2-360m"]


def test_init_can_run_again_and_keeps_edits(council, project, monkeypatch):
    assert "not in a git repository" in council("init", code=2).err
    monkeypatch.chdir(project.root / "shop")
    assert "Wrote .council/config.toml" in council("init", "--no-skill").out
    assert project.git("status", "--porcelain") == "?? .council/"
    council("init", "--github")
    assert "council" in project.read(".github/workflows/council.yml")
    project.write(
        {".claude/skills/council/SKILL.md": "mine", ".github/workflows/council.yml": "mine"}
    )
    edited = project.read(".council/config.toml").replace("\n# max_cost", "\nmax_cost")
    project.commit("Set up council", {".council/config.toml": edited})
    assert "Kept .council/config.toml." in council("init", "--github", "--json").json["steps"]
    assert project.git("status", "--porcelain") == ""
    assert council("config", "get", "max_cost").out == "1\n"
    project.write({".gitignore": "decisions/\n"})
    assert "git ignores .council/decisions" in council("init").out


def test_init_for_the_user_needs_no_repository(council, home):
    council("init", "--user")
    assert (home / ".agents/skills/council/SKILL.md").is_file()
    assert not (home / ".council").exists()
    council("init", "--user", "--github", code=2)
    council("init", "--user", "--no-skill", code=2)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("do", ["doctor"]),
        ("seats re", ["remove"]),
        ("seats chair a", ["ash", "aider", "antigravity", "amp", "anthropic", "azure"]),
        ("config get seats.ash.mo", ["seats.ash.model"]),
    ],
)
def test_the_shell_completes(project, seat, typed, offered):
    seat()
    words = {"COMP_WORDS": f"council {typed}", "COMP_CWORD": str(len(typed.split()))}
    result = project.council(env={"_COUNCIL_COMPLETE": "complete_bash", **words})
    assert result.out.split() == offered


def test_completion_is_silent_outside_a_repository_and_offers_only_plain_words(council, home):
    (home / "council.toml").write_text('[seats."x $(y)"]\nprovider = "claude"')
    assert completion.decision_ids("") == completion.seat_names("x") == []
