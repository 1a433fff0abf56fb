"""What puts one file before another. The expected file never wins on its name's place in order."""

import pytest

from council.history import History, index
from council.repo.repository import Repository
from tests.evidence.support import RECORDS, module, pack_of, propose


def edit(project, message, *paths):
    return project.commit(
        message, {path: f"{(project.root / path).read_text()}x = 1\n" for path in paths}
    )


def order(pack, *paths):
    return [path for path in pack.related if path in paths]


def test_a_word_leads_to_the_code_that_its_commits_changed(project):
    project.commit("Add", {name: module("m") for name in ("a.py", "z.py", "tests/test_a.py")})
    for _ in range(3):
        edit(project, "Speed up checkout", "z.py", "tests/test_a.py")
        edit(project, "Speed up login", "a.py")
    assert pack_of(project, "Is checkout fast enough?").related[0] == "z.py"
    assert pack_of(project, "Is login fast enough?").related[0] == "a.py"


def test_a_word_that_messages_use_of_any_file_counts_for_little(project):
    others = {f"m{n}.py": module("m") for n in range(6)}
    project.commit("Add", others | {"a.py": "typo = 1\n", "z.py": "ledger = 1\n"})
    question = "Is there a typo near ledger?"
    assert order(pack_of(project, question), "a.py", "z.py") == ["a.py", "z.py"]
    for path in others:
        edit(project, "Fix a typo", path)
    assert order(pack_of(project, question), "a.py", "z.py") == ["z.py", "a.py"]


@pytest.mark.parametrize("prefix", ["web:", "fix(web):", "[web]"])
def test_a_scope_prefix_names_the_folder(project, prefix):
    project.commit("Add", {"api/a.py": module("m"), "web/a.py": module("m")})
    assert pack_of(project, "web or api?").related[0] == "api/a.py"
    assert pack_of(project, f"{prefix} follow the api?").related[0] == "web/a.py"


def test_words_in_one_passage_of_code_beat_the_same_words_apart_or_in_comments(project):
    gap = "x = 1\n" * 40
    files = {
        "apart.py": f"lease = 1\n{gap}expiry = 1\n",
        "comment.py": f"# lease\n# expiry\n{gap}",
        "together.py": f"lease = 1\nexpiry = 1\n{gap}",
    }
    project.commit("Add", files)
    assert pack_of(project, "Does a lease need an expiry?").related[0] == "together.py"


@pytest.mark.parametrize(
    ("said", "path"), [("pyproject.toml", "pyproject.toml"), ("tox", "tox.ini")]
)
def test_a_setting_that_the_question_names_is_not_buried_under_code(project, said, path):
    code = {f"m{n}.py": "pin = 1\n" for n in range(6)}
    project.commit("Add", code | {path: "pin = 1\n"})
    assert pack_of(project, f"Should {said} lose its pin?").related[0] == path


def test_namesakes_of_a_named_document_do_not_crowd_out_the_code(project):
    readmes = {f"{folder}README.md": "Words\n" for folder in ("", "a/", "b/", "c/")}
    project.commit("Add", readmes | {"ledger.py": "ledger = 1\n"})
    pack = pack_of(project, "Should README.md describe the ledger?")
    assert set(pack.related[:2]) == {"README.md", "ledger.py"}


def test_a_file_that_changes_with_everything_comes_after_a_true_companion(project):
    names = ("a.py", "busy.py", "other.py", "z.py")
    project.commit("Add", {name: f"{name[0] * 3} = 1\n" for name in names})
    for _ in range(8):
        edit(project, "Work", "busy.py", "other.py")
    for _ in range(3):
        edit(project, "Work", "a.py", "busy.py", "z.py")
    propose(project, {"a.py": f"{(project.root / 'a.py').read_text()}fresh = 2\n"})
    assert order(pack_of(project), "busy.py", "z.py") == ["z.py", "busy.py"]


def test_saying_counts_and_lists_only_what_is_behind_the_tip(project, monkeypatch):
    shas = [project.commit(f"Tune cache {n}", {"cache.py": f"{n}\n"}) for n in range(4)]
    repo = Repository(project.root)

    def saying(tip):
        with History(repo, tip, RECORDS) as past:
            count, commits = past.commits_with_term("tun", 2)
        return count, [commit.sha for commit in commits]

    assert saying(shas[3]) == (4, [shas[3], shas[2]])
    assert saying(shas[2]) == (3, [shas[2], shas[1]])
    monkeypatch.setattr(index, "_RARE_AMONG", 4)
    assert saying(shas[3]) == (4, [])
