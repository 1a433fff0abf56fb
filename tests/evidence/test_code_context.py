"""The code that comes with a change, a question or a revisit, and the noise that does not."""

from council.engine.citations import Citations
from council.evidence.revisit import diff_between, diff_items_within
from council.model.evidence import Evidence, parse_numbered
from council.repo.repository import Repository
from tests.evidence.support import KEY, everything, module, of_kind, pack_of, propose

FILLER = module("other", 30)
RATES = f"{FILLER}\n\ndef lookup_rate(country):\n    return RATES[country]  # {KEY}\n"
TAX = "from rates import lookup_rate\n\n\ndef add_tax(order):\n    return {}\n"
TILL = (
    f"from tax import add_tax\n\n{FILLER}\n\ndef ring_up(order):\n    return add_tax(order) + 1\n"
)


def shown(pack, path):
    items = [item for item in pack.items if item.path == path]
    return [line.text for item in items for line in parse_numbered(item.text)]


def change_tax(project, **more):
    files = {"rates.py": RATES, "tax.py": TAX.format("order.net"), "till.py": TILL}
    project.commit("Add", files | more)
    propose(project, {"tax.py": TAX.format("order.net * lookup_rate(order.country)")})


def test_a_change_comes_with_what_it_calls_and_what_calls_it(project):
    change_tax(project)
    pack = pack_of(project)
    whys = {item.path: item.why for item in of_kind(pack, "code")}
    assert whys == {"rates.py": "defines lookup_rate", "till.py": "uses add_tax"}
    assert "    return RATES[country]  # [REDACTED]" in shown(pack, "rates.py")
    assert shown(pack, "till.py") == ["def ring_up(order):", "    return add_tax(order) + 1"]
    assert KEY not in everything(pack)


def test_an_ignored_file_gives_neither_a_definition_nor_a_caller(project):
    change_tax(project, **{".councilignore": "rates.py\ntill.py\n"})
    sent = everything(pack_of(project))
    assert "RATES[" not in sent
    assert "ring_up" not in sent


def test_a_use_of_what_the_change_removes_is_shown(project):
    project.commit("Add", {"tax.py": TAX.format("1"), "till.py": TILL})
    propose(project, {"tax.py": None})
    assert "    return add_tax(order) + 1" in shown(pack_of(project), "till.py")


def test_common_words_routine_messages_and_neighbours_bring_nothing(project):
    before = "function findTag(tags) {\n  const wanted = 'free software'\n  return 0\n}\n"
    others = {"b.js": "names.indexOf('x')\n", "LICENSE": "This is free software, as wanted.\n"}
    project.commit("Update a.js", {"a.js": before} | others)
    project.commit("Fix the limit, which was far too low", {"c.js": "const firstLimit = 10\n"})
    after = before.replace("return 0", "return tags.indexOf(wanted)")
    propose(project, {"a.js": after, "c.js": "const firstLimit = 10\nlet second\n"})
    assert {item.kind for item in pack_of(project).items} - {"related"} == {"diff", "commit"}


def test_a_language_with_no_grammar_still_has_its_function_named(project):
    body = "".join(f"  step{n}();\n" for n in range(20))
    project.commit("Add", {"a.zig": f"pub fn run() void {{\n{body}}}\n"})
    propose(project, {"a.zig": f"pub fn run() void {{\n{body}  last();\n}}\n"})
    assert shown(pack_of(project), "a.zig")[0] == "pub fn run() void {"


def test_a_question_gets_the_function_it_names_and_no_badges(project):
    readme = "# Shop\n\n[![Build](https://ci.example/b.svg)](https://ci.example)\n\nSells books.\n"
    project.commit("Add", {"tax.py": TAX.format("1"), "till.py": TILL, "README.md": readme})
    pack = pack_of(project, "Should `add_tax` round?", with_diff=False)
    assert "def add_tax(order):" in shown(pack, "tax.py")
    assert "def ring_up(order):" in shown(pack, "till.py")
    assert shown(pack, "README.md") == ["# Shop", "Sells books."]


def test_a_revisit_gets_later_changes_to_the_decided_code_before_anything_else(project):
    repo = Repository(project.root)
    start = project.commit("Add", {"tax.py": module("tax", 200)})
    landed = project.commit("Cache", {"tax.py": module("tax", 200, f190="return cache[order]")})
    later = {f"f{n}": "return 0" for n in range(0, 180, 2)} | {"f190": "return fresh(order)"}
    files = {
        "README.rst": "Shop\n",
        "pyproject.toml": "[x]\n",
        "tax.py": module("tax", 200, **later),
    }
    changes = diff_between(repo, landed, project.commit("Rework", files), list(files))
    decided = diff_between(repo, start, landed, ["tax.py"])
    items, omitted = diff_items_within(
        changes, "later-diff", "since", lambda _: False, 900, decided
    )
    assert [(item.path, item.cut) for item in items] == [("tax.py", True)]
    assert "return fresh(order)" in items[0].text
    assert [each.reason for each in omitted] == ["cut to fit", "left out to fit", "left out to fit"]


def test_a_removed_line_is_numbered_and_cited_as_old(project):
    project.commit("Add", {"a.py": "check()\nsave()\n"})
    propose(project, {"a.py": "save()\n"})
    items = pack_of(project).items
    assert items[0].text == "old 1 - check()\n    1 | save()"
    cited = Citations(items).check("a.py", 1, "old 1 - check()", None)
    assert (cited.verified, cited.side, cited.line) == (True, "old", 1)


def test_a_number_from_a_past_version_is_never_cited_as_todays():
    then = Evidence(
        id="E1", kind="earlier-diff", title="", path="a.py", text="   5 + save()\n   6 + gone()"
    )
    today = Evidence(id="E2", kind="code", title="", path="a.py", text="  90 | save()")
    citations = Citations([then, today])
    assert citations.check("a.py", 5, "save()", None).line == 90
    gone = citations.check("a.py", 6, "gone()", None)
    assert (gone.verified, gone.side, gone.line) == (True, "old", None)
