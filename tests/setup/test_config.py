import os
import tomllib

import pytest

from council.config.load import load, repository_file
from council.model.errors import CouncilError
from council.model.providers import REGISTERED, is_open_to_repositories

MINE = """\
# my settings
size = 3  # enough

# the office server
[seats.house]
provider = "openai-compatible"  # vLLM
model = "big"
base_url = "http://127.0.0.1:1/v1"

# at home
[seats.laptop]
provider = "ollama"
model = "qwen3"
"""


def loaded(user="", repository="", **variables):
    return load({**os.environ, **variables}, repository.encode(), user.encode())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("siez = 3", "`siez` is not a setting. Did you mean `size`?"),
        ("size = 99", "`size` is wrong."),
        ("max_cost = nan", "`max_cost` is wrong."),
        ("size = ", "is not valid TOML"),
        ("a = " + "[" * 5000, "is not valid TOML"),
        ('seats = ["claude"]', "a list of seats is `panel`"),
        ('[seats.a]\nprovder = "claude"', "`seats.a.provder` is not a setting. Did you mean"),
        ('[seats.a]\nmodel = "m"', "`seats.a.provider` is missing."),
        ('[seats.a]\nprovider = "claud"', "`seats.a.provider` is wrong"),
        ('[seats.a]\nprovider = "claude"\nchair = "a"', "Move `chair` above"),
        ('records = "../out"', "`records` must be a folder inside"),
        ('records = ".GIT./hooks"', "`records` must be a folder inside"),
        ("adr_folders = ['C:\\adr']", "`adr_folders` must be a folder inside"),
    ],
    ids=lambda text: text[:24],
)
@pytest.mark.parametrize("file", ["user", "repository"])
def test_bad_settings_name_the_file_and_the_key(text, said, file):
    with pytest.raises(CouncilError) as caught:
        loaded(**{file: text})
    name = os.environ["COUNCIL_CONFIG"] if file == "user" else ".council/config.toml"
    assert str(caught.value).startswith(name)
    assert said in str(caught.value)


def test_bad_variables_and_unknown_seats_are_named_and_a_pasted_key_is_not():
    with pytest.raises(CouncilError, match="COUNCIL_SIZE: `size` is wrong"):
        loaded(COUNCIL_SIZE="many")
    with pytest.raises(CouncilError, match=r"council\.toml: `chair` names `hose`.*`house`"):
        loaded('chair = "hose"\n' + MINE)
    with pytest.raises(CouncilError, match="not the key") as caught:
        loaded('[seats.a]\nprovider = "openai"\napi_key_env = "sk-pasted"')
    assert "pasted" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        'context_command = "make"',
        'base = "--output=x"',
        'panel = ["command:make"]',
        'chair = "local:weights.gguf"',
        'panel = ["claude:--yolo"]',
        'panel = ["google:a/../../b"]',
        '[seats.a]\nprovider = "claude"\ncommand = "make"',
        '[seats.a]\nprovider = "openai"\nbase_url = "http://127.0.0.1:1"',
        '[seats.a]\nprovider = "openai"\napi_key_env = "OTHER"',
        '[seats.a]\nprovider = "openai"\ninput_price = 0',
        '[seats.a]\nprovider = "local"\nmodel = "weights.gguf"',
        '[seats.a]\nprovider = "goose"',
        '[seats.local]\nprovider = "openai"',
        '[seats."ollama:qwen3"]\nprovider = "openai"',
    ],
)
def test_a_repository_cannot_run_programs_or_redirect_keys_and_code(text):
    with pytest.raises(CouncilError, match=r"^\.council/config\.toml: .* is refused"):
        loaded(repository=text)


def test_a_repository_chooses_only_among_the_users_seats():
    wishes = 'panel = ["laptop", "claude"]\nchair = "codex"\n[seats.house]\nprovider = "openai"'
    chosen = loaded(MINE, wishes)
    assert (chosen.settings.panel, chosen.settings.chair) == (["laptop"], None)
    assert chosen.settings.seats["house"].provider == "openai-compatible"
    assert sorted(chosen.passed_over) == ["chair", "panel", "seats"]
    assert loaded("", 'panel = ["theirs", "goose", "claude"]').settings.panel == ["claude"]


def test_a_repository_can_lower_spending_but_not_raise_it():
    mine = "max_cost = 1\nsuggest = false\ncommit = false\n" + MINE
    greedy = (
        'max_cost = 9\nsuggest = true\ncommit = true\nsize = 8\nchair_effort = "max"\n'
        f"panel = {['house'] * 8}\nperspectives = {list('abcdefgh')}"
    )
    held = loaded(mine, greedy).settings
    assert (held.max_cost, held.size, held.chair_effort) == (1, 3, None)
    assert (held.suggest, held.commit) == (False, False)
    assert len(held.panel) == len(held.perspectives) == 3
    thrifty = loaded(mine, 'max_cost = 0\nsize = 2\nchair_effort = "low"').settings
    assert (thrifty.max_cost, thrifty.size, thrifty.chair_effort) == (0, 2, "low")


def test_a_repository_cannot_seat_an_agent_that_sits_only_on_request():
    agents = [name for name, each in REGISTERED.items() if each.kind == "cli"]
    assert not any(is_open_to_repositories(name) for name in agents if REGISTERED[name].on_request)


def test_a_link_out_of_the_repository_is_neither_read_nor_written(
    project, council, home, monkeypatch
):
    (project.root / ".council").symlink_to(home)
    with pytest.raises(CouncilError, match="leads out"):
        repository_file(project.root)
    monkeypatch.chdir(project.root)
    assert "leads out" in council("config", "set", "size", "2", "--repo", code=2).err
    assert "leads out" in council("init", code=2).err
    assert not (home / "config.toml").exists()


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_edits_keep_comments_line_endings_links_and_modes(council, home, start, newline):
    real = home / "dotfiles.toml"
    real.write_bytes((start + MINE.replace("\n", newline)).encode())
    real.chmod(0o600)
    (home / "council.toml").symlink_to(real)
    council("config", "set", "size", "4")
    council("config", "set", "seats.house.model", "1.5")
    expected = MINE.replace("size = 3", "size = 4").replace('"big"', '"1.5"')
    assert real.read_bytes() == (start + expected.replace("\n", newline)).encode()
    council("config", "set", "perspectives", "sécurité,cost", "user")
    council("config", "set", "commit", "no")
    council("seats", "remove", "house")
    text = real.read_text(encoding="utf-8-sig")
    assert "# at home\n[seats.laptop]" in text
    assert tomllib.loads(text) == {
        "size": 4,
        "perspectives": ["sécurité", "cost", "user"],
        "commit": False,
        "seats": {"laptop": {"provider": "ollama", "model": "qwen3"}},
    }
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "text",
    [
        'seats = { a = { provider = "claude" } }',
        '[seats]\na = { provider = "claude" }',
        'seats.a.provider = "claude"',
        '[seats]\na.provider = "claude"\na.model = "opus"',
        '[seats.a]\nprovider = "claude"',
    ],
)
def test_every_way_of_writing_seats_can_be_edited(council, home, text):
    (home / "council.toml").write_text(text)
    council("seats", "add", "codex", "--name", "v1.5")
    council("config", "set", "seats.v1.5.effort", "low")
    council("config", "set", "size", "2")
    council("seats", "remove", "a")
    assert tomllib.loads((home / "council.toml").read_text()) == {
        "size": 2,
        "seats": {"v1.5": {"provider": "codex", "effort": "low"}},
    }


@pytest.mark.parametrize(
    "words",
    [["size", "9"], ["siez", "2"], ["chair", "nobody"], ["seats.x.model", "m"], ["seats.x", "m"]],
)
def test_a_bad_edit_changes_nothing(council, home, words):
    (home / "council.toml").write_text(MINE)
    council("config", "set", *words, code=2)
    assert (home / "council.toml").read_text() == MINE


def test_unset_repairs_a_file_one_key_at_a_time(council, home):
    (home / "council.toml").write_text("siez = 3\ngrace = -1\n")
    council("config", "list", code=2)
    council("config", "unset", "siez")
    council("config", "unset", "grace")
    assert council("config", "get", "grace").out == "30\n"


def test_each_value_says_where_it_came_from(council, project, home, monkeypatch):
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("COUNCIL_GRACE", "5")
    (home / "council.toml").write_text(MINE.replace("http://", "http://me:hunter2secret@"))
    council("config", "set", "--repo", "records", "docs/council")
    assert "comes from COUNCIL_GRACE" in council("config", "set", "grace", "9").err
    assert "is refused" in council("config", "set", "--repo", "context_command", "x", code=2).err
    listing = council("config", "list", "--json")
    origins = {each["key"]: each["origin"] for each in listing.json}
    assert [origins[key] for key in ("records", "grace", "timeout", "seats.house.model")] == [
        *(".council/config.toml", "COUNCIL_GRACE", "default"),
        str(home / "council.toml"),
    ]
    assert "hunter2" not in listing.out
