"""What is found for a change."""

import pytest

from council.evidence.facts import history_facts
from council.model.evidence import Fact
from council.repo.diff import read_changes
from tests.evidence.support import (
    KEY,
    RECORDS,
    everything,
    facts,
    inquire,
    module,
    of_kind,
    pack_of,
    propose,
)

CACHED = "return shared_cache.lookup(order.customer_id, fallback=None)"


@pytest.fixture
def reverted(project):
    project.commit("Add tax", {"tax.py": module("tax")})
    tried = project.commit("Cache the tax\n\nIt is slow.", {"tax.py": module("tax", f3=CACHED)})
    message = f'Revert "Cache the tax"\n\nThis reverts commit {tried}.\n\nRates went stale.'
    return project.commit(message, {"tax.py": module("tax")})


@pytest.mark.parametrize(
    "files",
    [
        {"vat.py": module("tax", 14, f3=CACHED)},
        {"vat.py": module("tax", 14, f3=CACHED.replace("None", "0"))},
        {"vat.py": module("tax", 14, f3=CACHED), "other.py": module("other", 40)},
        {"moved.py": f"def f(order):\n    {CACHED}\n"},
    ],
    ids=["the same", "reworded", "inside a larger change", "in another file"],
)
def test_tried_before_through_a_rename(project, reverted, files):
    project.commit("Rename", {"tax.py": None, "vat.py": module("tax", 14)})
    propose(project, files)
    pack = pack_of(project)
    (fact,) = facts(pack, "tried-before")
    (item,) = of_kind(pack, "revert")
    assert fact.commit == item.commit == reverted
    assert "Rates went stale." in fact.text
    assert "It is slow." in item.text
    assert of_kind(pack, "fact")[0].text == fact.text


def test_another_edit_to_a_reverted_file_is_not_tried_before(project, reverted):
    propose(project, {"tax.py": module("tax", f7="return round(order.net_price, 2)")})
    assert pack_of(project).facts == []


def test_a_revert_that_does_not_say_so(project):
    project.commit("New logo", {"logo.png": b"\0old"})
    project.commit("Newer logo", {"logo.png": b"\0new"})
    undone = project.commit("Legal says no", {"logo.png": b"\0old"})
    propose(project, {"logo.png": b"\0new"})
    assert [fact.commit for fact in pack_of(project).facts] == [undone]


def test_undoing_a_commit_for_the_first_time_is_not_tried_before(project):
    project.commit("Add tax", {"tax.py": module("tax")})
    project.commit("Cache", {"tax.py": module("tax", f3=CACHED), "new.py": "x = 1\n"})
    propose(project, {"tax.py": module("tax"), "new.py": None})
    assert pack_of(project).facts == []


def test_the_commit_that_wrote_a_line_is_found_past_renames_and_restyling(project):
    project.commit("Add tax", {"tax.py": module("tax")})
    line = "return order.rate('reduced') or 7"
    wrote = project.commit("Use 7%\n\nBooks are taxed less.", {"tax.py": module("tax", f3=line)})
    restyled = module("tax", f3=line.replace("'", '"'))
    project.commit("Restyle", {"tax.py": restyled})
    project.commit("Fix the name", {"tax.py": None, "vat.py": restyled})
    propose(project, {"vat.py": module("tax", f3="return 19")})
    pack = pack_of(project)
    (origin,) = of_kind(pack, "origin")
    assert (origin.commit, origin.why) == (wrote, "wrote the removed line 14 of vat.py")
    assert "Books are taxed less." in origin.text


def test_companions_tests_and_users_are_related(project):
    others = {f"misc/m{n}.py": module(f"misc{n}", 2) for n in range(12)}
    users = {"tests/test_tax.py": "import tax\n", "till.py": "def ring(o):\n    return tax_3(o)\n"}
    project.commit("Add more", others | users)
    for n in range(5):
        project.commit(
            f"Rate {n}", {"tax.py": module("tax", f0=f"return {n}"), "rates.sql": f"{n}"}
        )
    propose(project, {"tax.py": module("tax", f0="return 4", f3="return None")})
    repo, evidence_request = inquire(project)
    pack = pack_of(project)

    assert set(pack.related[:3]) == {"rates.sql", "till.py", "tests/test_tax.py"}
    assert len(pack.related) >= 10
    listing = of_kind(pack, "related")[0].text
    assert "till.py: uses tax_3" in listing
    assert "tests/test_tax.py: tests tax.py" in listing
    assert [fact.text for fact in pack.facts] == [
        "rates.sql is not in this change, but changed in 5 of the last 5 commits to tax.py."
    ]
    changes = read_changes(
        repo, evidence_request.subject.base, evidence_request.subject.tree, RECORDS
    )
    assert history_facts(repo, evidence_request, changes) == pack.facts
    project.commit("Remember it", {"rates.sql": "5"})
    assert pack_of(project).facts == []


@pytest.mark.parametrize(
    ("name", "opening", "closing"),
    [
        ("a.py", "def settle(\n    order,\n):", ""),
        ("a.go", "func (s *Shop) Settle(o Order) error {", "}"),
        ("a.rs", "pub async fn settle(order: &Order) -> Result<()> {", "}"),
        ("a.js", "const settle = async (order) => {", "}"),
        ("A.java", "public static List<Order> settle(Order order) throws IOException {", "}"),
    ],
)
@pytest.mark.parametrize("length", [20, 200])
def test_a_short_function_is_shown_whole_and_a_long_one_is_named(
    project, name, opening, closing, length
):
    steps = "".join(f"    step_{n}();\n" for n in range(length))
    text = f"before = 1\n\n{opening}\n{steps}{closing}\n\nafter = 2\n"
    project.commit("Add", {name: text})
    propose(project, {name: text.replace(f"step_{length // 2}(", "other(")})
    shown = pack_of(project).items[0].text
    assert shown.lstrip().startswith(f"3 | {opening.splitlines()[0]}\n")
    assert ("step_0()" in shown) == (f"step_{length - 1}()" in shown) == (length == 20)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("package.json", '{"version": "%(v)s", "dependencies": {"left": "%(v)s", "%(n)s": "1"}}'),
        ("pyproject.toml", '[project]\ndependencies = ["left>=%(v)s", "%(n)s"]\n'),
        ("Cargo.toml", '[dependencies]\nleft = { version = "%(v)s" }\n%(n)s = "1"\n'),
        ("go.mod", "module x\n\nrequire (\n\tleft v%(v)s\n\t%(n)s v1\n)\n"),
        ("requirements.txt", "left==%(v)s  # pinned\n%(n)s\n"),
        ("requirements.txt", "-r base.txt\nleft[x]==%(v)s \\\n  --hash=sha256:0\n%(n)s\n"),
        ("setup.py", "setup(name='x', install_requires=['left>=%(v)s', '%(n)s~=1.0'])\n"),
        ("Gemfile", "gem 'left', '%(v)s'\ngem '%(n)s'\n"),
    ],
)
def test_dependency_changes(project, name, form):
    project.commit("Depend", {name: form % {"v": "1.0", "n": "old"}})
    propose(project, {name: form % {"v": "2.0", "n": "new"}})
    moves, adds, drops = of_kind(pack_of(project), "dependencies")[0].text.splitlines()
    assert moves.startswith(f"{name} moves left from ")
    assert moves.index("1.0") < moves.index("2.0")
    assert (adds.split()[1:3], drops.split()[1:3]) == (["adds", "new"], ["drops", "old"])


def test_a_secret_is_a_fact_and_is_nowhere_in_the_pack(project):
    project.commit(f"Fix {KEY}\n\n{'x' * 690} {KEY}", {"keys.py": f"old = '{KEY}'\nsize = 1000\n"})
    files = {"keys.py": f"old = '{KEY}'\nsize = 2\nnew = '{KEY[:-1]}'\n", f"{KEY}.png": b"\0"}
    propose(project, files | {".env": "DB_PASSWORD=hunter2x\n"}, f"{'y' * 100} {KEY}")
    given = [Fact(kind="tripwire", text=f"It held {KEY}")]
    pack = pack_of(project, notes=[KEY], context=KEY, files=["keys.py", ".env"], facts=given)
    assert [(x.path, x.line) for x in facts(pack, "secret")] == [(".env", 1), ("keys.py", 3)]
    assert of_kind(pack, "fact")[0].text == "It held [REDACTED]"
    sent = everything(pack.model_copy(update={"anchor": pack.anchor.model_construct()}))
    assert KEY[:16] not in sent
    assert "hunter2x" not in sent


def test_a_password_shared_with_another_file_is_not_given_as_the_reason(project):
    project.commit("Add", {"old.py": "password = 'Tr0ub4dor3'\npool_size = 1\n"})
    propose(project, {"new.py": "password = 'Tr0ub4dor3'\nprint(pool_size)\n"})
    pack = pack_of(project)
    assert of_kind(pack, "related")[0].text == "old.py: shares the name pool_size"
    assert "Tr0ub4dor3" not in everything(pack)
