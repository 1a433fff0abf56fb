"""What each kind of lookup finds, and what it must not."""

import pytest

from council.app.evidence_request import evidence_request_for
from council.app.requests import SubjectRequest
from council.app.workspace import Workspace
from council.evidence.lookups import Lookups
from council.evidence.packing.budget import size_of
from council.model.lookups import Lookup

FILES = {
    "shop/cart.py": (
        "class Cart:\n    rate = 2\n\n    def total(self):\n        return sum(self.prices)\n\n\n"
        "def sanitize(text):\n    return text.strip()\n"
    ),
    "shop/desk.py": (
        "from shop.cart import Cart\n\n\ndef check_out(cart: Cart):\n"
        + "    wait()\n" * 9
        + "    return cart.total()\n"
    ),
    "shop/long.py": "".join(f"LINE_{number} = {number}\n" for number in range(1, 3001)),
    **{f"more/m{number}.py": "wait()\n" for number in range(10, 45)},
    "app/Till.kt": "fun openTill() = drawer.unlock()\n",
    "app/number.h": "double parse_number(char *text);\n",
    "app/number.inc.s": "parse_number:\n" + "  nop\n" * 20 + "  skip_spaces(text)\n",
    "app/cart.py": "OTHER = 1\n",
    "app/odd line 1": "--an option-like line\n",
    "app/logo.bin": b"\0openTill",
}


@pytest.fixture
def lookups(project):
    project.commit("Add the cart\n\nTotals must never be rounded.", FILES)
    project.commit("Round", {"shop/cart.py": FILES["shop/cart.py"] + "GONE = 1\n"})
    project.commit("Round no more", {"shop/cart.py": FILES["shop/cart.py"]})
    project.git("mv", "shop/orders.py", "shop/store.py")
    project.commit("Rename the orders")
    project.git("switch", "-qc", "work")
    project.commit("Edit", {"shop/auth.py": "def may_refund(user):\n    return True\n"})
    project.write({"shop/auth.py": "UNCOMMITTED = 1\n", "untracked.py": "openTill\n"})
    workspace = Workspace.open(project.root)
    return Lookups(workspace.repo, evidence_request_for(workspace, SubjectRequest()))


def test_each_kind_of_target(lookups):
    cases = [  # kind, target, what the answer holds, and what it does not
        ("file", "shop/auth.py", "1 | UNCOMMITTED", "may_refund"),
        ("file", "`./shop/cart.py:4-5`", "5 |         return sum", "rate"),
        ("file", r"b\shop\cart.py#L5-L4", "4 |     def total", "rate"),
        ("file", "desk.py:14", "cart.total()", "no such"),
        ("file", "shop/long.py:2999-", "LINE_3000", "LINE_2998"),
        ("file", "shop/long.py", "cut to fit at shop/long.py:", "LINE_3000"),
        ("file", "shop/cart.py:50-60", "it has 9 lines", "|"),
        ("file", "cart.py", "app/cart.py, shop/cart.py", "|"),
        ("file", "app/odd line 1", "option-like", "no such"),
        ("file", "/", "README.md, app/, more/, shop/", "untracked"),
        ("file", "untracked.py", "no such file", "openTill"),
        ("file", "app/logo.bin", "no such file", "openTill"),
        ("file", "../shop/.git/config", "no such file", "core"),
        ("definition", "Cart.total()", "1 | class Cart:\n@@\n   4 |     def total", "sanitize"),
        ("definition", "def sanitize(text)", "text.strip()", "Cart"),
        ("definition", "openTill", "drawer.unlock()", "logo"),
        ("definition", "parse_number", "skip_spaces(text)", "nothing"),
        ("definition", "absent", "nothing", "|"),
        ("definition", "()", "nothing", "|"),
        ("uses", "total", "4 | def check_out(cart: Cart):\n@@", "sum("),
        ("uses", "openTill in shop", "nothing", "drawer"),
        ("uses", "wait", "more/m39.py", "further"),
        ("uses", "wait in more/m39.py", "found 1 line in 1 file", "desk"),
        ("search", "= 1 in app/", "OTHER = 1", "LINE_1"),
        ("search", "--an option", "1 | --an option-like", "nothing"),
        ("search", "LINE_1.*", "nothing", "|"),
        ("search", "LINE_", "found 3,000 lines in 1 file; cut to fit", "LINE_3000"),
        ("history", "shop/cart.py:4", "never be rounded", "Start the shop"),
        ("history", "store.py", "Start the shop", "Add the cart"),
        ("history", "shop/orders.py", "Start the shop", "Add the cart"),
        ("history", "shop/", "5 of 5 earlier commits", "Edit"),
        ("history", "sqlite3 in store.py", "Start the shop", "Add the cart"),
        ("history", "Cart in shop/cart.py", "1 of 1 earlier commit", "Round"),
        ("history", "GONE in shop/cart.py", "no such file holds", "Round"),
        ("history", "*", "no earlier commit", "Start"),
    ]
    for kind, target, holds, lacks in cases:
        (answer,) = lookups.answer([Lookup(kind=kind, target=target)], 2_000)
        text = "\n".join([answer.note, *(f"{item.path}\n{item.text}" for item in answer.items)])
        assert holds in text, (kind, target)
        assert lacks not in text, (kind, target)


@pytest.mark.parametrize("tokens", [0, 600, 8_000])
def test_a_long_answer_crowds_out_no_other(lookups, tokens):
    targets = ["shop/long.py", "shop/long.py:1500-3000", "app/Till.kt"]
    answers = lookups.answer([Lookup(kind="file", target=each) for each in targets], tokens)
    assert 0.7 * tokens <= size_of(item for each in answers for item in each.items) <= tokens
    assert [len(each.items) for each in answers] == [bool(tokens)] * 3


def test_what_a_correction_names(lookups):
    cases = {
        "See shop/cart.py:8-9, and Till.kt.": [("shop/cart.py", "strip"), ("app/Till.kt", "fun")],
        "It is only called from `check_out`.": [("shop/desk.py", "cart.total()")],
        "Cart.total() is exact": [("shop/cart.py", "sum(")],
        "No: sanitize has already run.": [("shop/cart.py", "strip")],
        "The total method is exact.": [("shop/cart.py", "sum(")],
        "The total is exact.": [],
        "The rate is fine, e.g. for the shop and/or app.": [],
    }
    for text, expected in cases.items():
        items = lookups.named_in(text, 2_000)
        assert [item.path for item in items] == [path for path, _ in expected], text
        assert all(words in item.text for item, (_, words) in zip(items, expected, strict=True))
