"""Definitions and callers in each language. `@name` marks the line that a case expects."""

# ruff: noqa: E501

import pytest

from council.source.navigator import Navigator
from council.source.syntax import parse

# In each project `run` calls `total`, which is defined where it is marked and not in the decoy.
PROJECTS = {
    "python": {
        "shop/cart.py": "class Cart:\n    @cached\n    def total(self):  # DEFINED\n        return 1\n",
        "shop/report.py": "class Report:\n    def total(self):\n        return 2\n",
        "shop/run.py": "from .cart import Cart\n\ndef run(basket: Cart):\n"
        "    # total() in a comment\n    return basket.total()  # USED\n",
    },
    "python, renamed by the import": {
        "shop/cart.py": "def total():  # DEFINED\n    return 1\n",
        "other/cart.py": "def total():\n    return 2\n",
        "shop/run.py": "from .cart import total as add_up\n\ndef run():\n    return add_up()  # USED\n",
    },
    "python, inherited": {
        "base.py": "class Base:\n    def total(self):  # DEFINED\n        return 1\n",
        "cart.py": "from base import Base\n\nclass Cart(Base):\n    pass\n",
        "a.py": "class Report:\n    def total(self):\n        return 2\n",
        "run.py": "from cart import Cart\n\nclass Run(Cart):\n    def run(self):\n"
        "        return self.total()  # USED\n",
    },
    "commonjs": {
        "lib/cart.js": "exports.total = function (items) { // DEFINED\n  return 1\n}\n",
        "lib/report.js": "exports.total = function () {\n  return 2\n}\n",
        "lib/run.js": "const { total } = require('./cart')\n\nfunction run () {\n"
        "  return total([]) // USED\n}\n",
    },
    "typescript": {
        "src/a/cart.ts": "export const total = <T>(items: T[]): number => { // DEFINED\n  return 1\n}\n",
        "src/b/cart.ts": "export function total() {\n  return 2\n}\n",
        "src/run.tsx": "import { total } from './a/cart.js'\n\nexport function run() {\n"
        "  return <b>{total([])}</b> // USED\n}\n",
    },
    "vue": {
        "src/cart.ts": "export function total() { // DEFINED\n  return 1\n}\n",
        "src/Run.vue": "<template>total()</template>\n<script setup>\nimport { total } from './cart'\n"
        "function run() {\n  return total() // USED\n}\n</script>\n",
    },
    "go": {
        "cart/cart.go": "package cart\n\nfunc (c *Cart[T]) total() int { // DEFINED\n\treturn 1\n}\n",
        "cart/a.go": "package cart\n\nfunc (r Report) total() int {\n\treturn 2\n}\n",
        "cart/run.go": "package cart\n\nfunc run(c *Cart[int]) int {\n\treturn c.total() // USED\n}\n",
    },
    "java, overloaded": {
        "shop/Cart.java": "class Cart {\n  int total() {\n    return 0;\n  }\n"
        "  int total(int tax) { // DEFINED\n    return 1;\n  }\n}\n",
        "shop/A.java": "class A {\n  int total(int tax) {\n    return 2;\n  }\n}\n",
        "shop/Run.java": "class Run {\n  int run(Cart basket) {\n    return basket.total(5); // USED\n  }\n}\n",
    },
    "kotlin": {
        "Cart.kt": "class Cart {\n  fun total(): Int { // DEFINED\n    return 1\n  }\n}\n",
        "A.kt": "class A {\n  fun total() = 2\n}\n",
        "Run.kt": "fun run(basket: Cart): Int {\n  return basket.total() // USED\n}\n",
    },
    "scala": {
        "Cart.scala": "class Cart {\n  def total(): Int = { // DEFINED\n    1\n  }\n}\n",
        "A.scala": "class A {\n  def total() = 2\n}\n",
        "Run.scala": "def run(basket: Cart): Int = {\n  basket.total() // USED\n}\n",
    },
    "swift": {
        "Sums.swift": "extension Cart {\n  func total() -> Int { // DEFINED\n    return 1\n  }\n}\n",
        "A.swift": "class A {\n  func total() -> Int { return 2 }\n}\n",
        "Run.swift": "func run(basket: Cart) -> Int {\n  return basket.total() // USED\n}\n",
    },
    "lua": {
        "cart.lua": "function Cart.total() -- DEFINED\n  return 1\nend\n",
        "a.lua": "function Report.total()\n  return 2\nend\n",
        "run.lua": "local function run(cart)\n  return cart:total() -- USED\nend\n",
    },
    "shell": {
        "cart.sh": "total() { # DEFINED\n  echo 1\n}\n",
        "run.sh": "run() {\n  total now # USED\n}\n",
    },
    "c#": {
        "Cart.cs": "namespace Shop;\nclass Cart\n{\n  public int? total<T>() => 1; // DEFINED\n}\n",
        "A.cs": "class A\n{\n  public int total() => 2;\n}\n",
        "Run.cs": "class Run\n{\n  int run(Cart basket)\n  {\n    return basket.total<int>(); // USED\n  }\n}\n",
    },
    "rust, inside a macro": {
        "src/cart.rs": "impl<T> Cart<T> {\n    pub fn total(&self) -> u8 { // DEFINED\n        1\n    }\n}\n",
        "src/a.rs": "impl Report {\n    fn total(&self) -> u8 {\n        2\n    }\n}\n",
        "src/run.rs": 'fn run(basket: &Cart<u8>) {\n    println!("{}", basket.total()); // USED\n}\n',
    },
    "ruby": {
        "lib/cart.rb": "class Cart\n  def self.total # DEFINED\n    1\n  end\nend\n",
        "lib/a.rb": "class Report\n  def total\n    2\n  end\nend\n",
        "lib/run.rb": "def run\n  Cart.total # USED\nend\n",
    },
    "php": {
        "Cart.php": "<?php\nclass Cart {\n  public function total(): int { // DEFINED\n    return 1;\n  }\n}\n",
        "A.php": "<?php\nclass A {\n  function total() {\n    return 2;\n  }\n}\n",
        "run.php": "<?php\nfunction run(Cart $basket) {\n  return $basket->total(); // USED\n}\n",
    },
    "c, past a prototype": {
        "cart.h": "const char *total(void);\n",
        "money.c": "const char *\ntotal(void) { // DEFINED\n  return 0;\n}\n",
        "run.c": '#include "cart.h"\nint run(void)\n{\n  return *total(); // USED\n}\n',
    },
    "c++": {
        "cart.h": "class SHOP_EXPORT Cart {\n public:\n  int total() const;\n};\n",
        "cart.cc": "int Cart::total() const { // DEFINED\n  return 1;\n}\n",
        "a.cc": "int Report::total() const {\n  return 2;\n}\n",
        "run.cc": "int run(const Cart& basket) {\n  return basket.total(); // USED\n}\n",
    },
}


def navigate(files):
    return Navigator(files.__getitem__, lambda name: [x for x in files if name in files[x]])


def marked(files, mark):
    rows = ((path, n, row) for path in files for n, row in enumerate(files[path].split("\n"), 1))
    return next((path, number) for path, number, row in rows if mark in row)


def resolved(files):
    navigator, (path, line) = navigate(files), marked(files, "USED")
    file = navigator.file(path)
    return [found for use in file.uses_on([line]) for found in navigator.resolve(file, use)]


@pytest.mark.parametrize("language", PROJECTS)
def test_a_call_leads_to_its_definition_and_not_to_a_namesake(language):
    files = PROJECTS[language]
    found = [(each.path, each.line) for each in resolved(files) if each.name == "total"]
    assert found == [marked(files, "DEFINED")]


@pytest.mark.parametrize("language", PROJECTS)
def test_a_definition_leads_to_the_function_that_calls_it(language):
    files = PROJECTS[language]
    navigator, (path, line) = navigate(files), marked(files, "DEFINED")
    callers = navigator.callers_of(navigator.file(path).enclosing(line))
    assert [(each.path, each.line) for each in callers] == [marked(files, "USED")]
    assert navigator.file(callers[0].path).enclosing(callers[0].line).name == "run"


@pytest.mark.parametrize(
    "files",
    [
        {
            "list.js": "class List {\n  indexOf(x) {\n    return 0\n  }\n}\n",
            "run.js": "names.indexOf('a') // USED\n",
        },
        {"text.py": "def dumps(x):\n    pass\n", "run.py": "import json\njson.dumps(1)  # USED\n"},
        {
            "text.py": "def load(x):\n    pass\n",
            "run.py": "from yaml import load\nload(1)  # USED\n",
        },
        {"run.py": "def order():\n    pass\n\ndef run(order):\n    return order  # USED\n"},
        {"run.py": "def order():\n    pass\n\nprint('order', order=1)  # USED\n"},
        {"tests/fake.rb": "def send_mail\nend\n", "run.rb": "send_mail # USED\n"},
        {
            "text/text.go": "package text\n\nfunc Split() {}\n",
            "run.go": 'package main\n\nimport "strings"\n\nvar parts = strings.Split("") // USED\n',
        },
        {"total.go": "package a\n\nfunc total() {}\n", "run.rb": "total # USED\n"},
    ],
)
def test_a_name_that_means_something_else_leads_nowhere(files):
    assert resolved(files) == []


def test_a_constructor_is_called_by_naming_its_class():
    files = {
        "cart.py": "class Cart:\n    def __init__(self):\n        self.items = []\n",
        "run.py": "from cart import Cart\n\nbasket = Cart()\n",
    }
    navigator = navigate(files)
    [use] = navigator.callers_of(navigator.file("cart.py").enclosing(3))
    assert (use.path, use.line) == ("run.py", 3)


def test_a_name_is_looked_up_alone_or_with_its_type():
    navigator = navigate(PROJECTS["python"])
    assert {each.owner for each in navigator.definitions_of("total")} == {"Cart", "Report"}
    [found] = navigator.definitions_of("Cart.total()")
    assert (found.path, found.first, found.last) == ("shop/cart.py", 2, 4)
    assert [(use.path, use.line) for use in navigator.uses_of("total")] == [("shop/run.py", 5)]
    for nothing in ("", ".", "(", "missing", "a b", "\ud800"):
        assert navigator.definitions_of(nothing) == navigator.uses_of(nothing) == []


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("# é\f\u2028\r\ndef größe():\r\n    return 1\r\n", 3),
        ("def broken(:\n\ndef größe():\n    return 1\n", 4),
        ('def größe():\n    text = """\ndef other():\n"""\n    return 1\n', 5),
    ],
)
def test_the_enclosing_function_is_found_in_awkward_text(text, line):
    assert parse("a.py", text).enclosing(line).name == "größe"


def test_absurd_nesting_is_passed_over_and_the_rest_is_read():
    file = parse("a.js", f"x = {'[' * 5_000}\ndeep\n{']' * 5_000}\nshallow()\n")
    assert [use.name for use in file.uses_on([2, 4])] == ["shallow"]
