"""A small shop's decision log, made by running council on scripted seats.

`python -m tests.viewer.story FOLDER` builds it for a look in a browser.
"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import scratch_home
from tests.support.model_server import ModelServer, http_error
from tests.support.project import Project
from tests.support.scripts import Script, finding

PRICES = '''from shop.db import connect


def price_of(sku, currency):
    """The current price, in minor units."""
    row = connect().execute("SELECT cents FROM prices WHERE sku = ?", [sku]).fetchone()
    return convert(row["cents"], currency)
'''
CACHED = '''from shop.db import connect

_CACHE = {}  # cleared by set_price


def price_of(sku, currency):
    """The current price, in minor units."""
    if sku not in _CACHE:
        row = connect().execute("SELECT cents FROM prices WHERE sku = ?", [sku]).fetchone()
        _CACHE[sku] = convert(row["cents"], currency)
    return _CACHE[sku]
'''
DIAGRAM = """<svg xmlns="http://www.w3.org/2000/svg" width="320" height="64" font-family="Arial">
<g fill="none" stroke="#555"><rect x="8" y="12" width="110" height="40" rx="6"/>
<rect x="202" y="12" width="110" height="40" rx="6"/><path d="M118 32h84"/></g>
<text x="44" y="37">Shop</text><text x="233" y="37">SQLite</text></svg>"""
ADRS = {
    "doc/adr/0001-keep-orders-in-sqlite.md": """# 1. Keep orders in SQLite

Date: 2024-03-04

## Status

Accepted

## Context

The café takes a few hundred orders a day, on one machine.

![The shop talks to SQLite](images/storage.svg)

| Store | Set-up | Backups |
|---|---|---|
| SQLite | none | copy a file |
| PostgreSQL | a server | `pg_dump` |

## Decision

We keep orders in SQLite, behind `shop/db.py`. See also [sessions](0002-sessions.md#decision).
""",
    "doc/adr/0002-sessions.md": "# 2. Keep sessions in cookies\n\nDate: 2024-06-11\n\n"
    "## Status\n\nAccepted\n\n## Decision\n\nSessions are signed cookies.\n",
    "doc/adr/images/storage.svg": DIAGRAM,
}


@dataclass
class Story:
    project: Project
    reversed: str  # approved, nudged, merged, reversed by a revisit, and so contested
    degraded: str  # one seat failed
    eight: str
    recorded: str  # without a panel, in place of an ADR
    site: Path | None = None  # once built


def tell(root: Path) -> Story:
    """It needs a scratch home, since it writes the user's settings."""
    project, server = Project(root), ModelServer()

    def seat(**scripts):
        server.scripts = scripts
        priced = "input_price = 3\noutput_price = 15\nbase_url"
        settings = server.settings(f'chair = "{next(iter(scripts))}"').replace("base_url", priced)
        Path(os.environ["COUNCIL_CONFIG"]).write_text(settings)

    try:
        project.git("config", "user.name", "Maintainer")
        files = {"shop/prices.py": PRICES, "shop/db.py": "import sqlite3\n", **ADRS}
        project.commit("Start the shop", files | {"deploy/app.ini": "[server]\nport = 8000\n"})
        return Story(
            project,
            _cache_prices(project, seat),
            _send_mail(project, seat),
            _choose_a_queue(project, seat),
            project.council(
                "record", "Keep sessions in the database", "--json",
                "--supersedes", "0002-sessions",
            ).json["id"],
        )  # fmt: skip
    finally:
        server.close()


def _cache_prices(project, seat):
    project.git("switch", "-qc", "price-cache")
    project.commit("Cache prices in memory", {"shop/prices.py": CACHED})
    seat(**_first_hearing())
    decision = project.decide()["id"]

    scripts = _first_hearing()
    scripts["birch"].findings, scripts["birch"].stance = [], "approve"
    scripts["cedar"].findings, scripts["cedar"].stance = scripts["cedar"].findings[1:], "approve"
    for name in ("birch", "cedar"):
        scripts[name].opinion |= {
            "recommendation": "Merge it. With one currency, the SKU is a sufficient key.",
            "moved_by": "The shop sells only in euros.",
        }
    scripts["ash"].synthesis |= {
        "verdict": "approve",
        "recommendation": "Keep prices in an in-memory cache. The shop runs as one process, so "
        "`set_price` clears the only copy and a price is never stale.",
        "ruling": "amended",
    }
    seat(**scripts)
    project.council("nudge", decision, "The shop sells only in euros.")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "price-cache")
    project.commit("Run four workers", {"deploy/app.ini": "[server]\nport = 8000\nworkers = 4\n"})

    seat(**_second_hearing())
    project.council("revisit", decision)
    project.council("outcome", decision, "bad", "Customers saw two prices for one product.")
    project.commit("Sell in pounds too", {"shop/currencies.py": 'SOLD_IN = ["EUR", "GBP"]\n'})
    return decision


def _said(recommendation, *reasons, mind):
    return {
        "recommendation": recommendation,
        "reasons": [{"text": text, "evidence": [f"E{n}"]} for n, text in enumerate(reasons, 1)],
        "would_change_mind": mind,
        "tradeoffs": ["Fewer queries, against a second copy of every price."],
        "assumptions": ["Prices change a few times a day."],
    }


_ONE_PROCESS = {
    "text": "The shop runs as a single process.",
    "tripwires": [{"kind": "text_appears", "glob": "deploy/*", "value": "workers"}],
}
_ONE_CURRENCY = {
    "text": "Everything is sold in one currency.",
    "tripwires": [
        {"kind": "path_appears", "glob": "shop/currencies.py"},
        {"kind": "path_vanishes", "glob": "shop/prices.py"},
    ],
}


def _first_hearing():
    key = finding(
        "The cache key leaves out the currency",
        path="shop/prices.py",
        line=10,
        quote='_CACHE[sku] = convert(row["cents"], currency)',
        detail="The converted price is stored under `sku` alone, so the first caller's currency "
        "is served to everyone after.",
    )
    growth = finding(
        "The cache is never bounded",
        "minor",
        path="shop/prices.py",
        line=3,
        quote="_CACHE = {}",
        detail="It grows with the catalogue, and nothing evicts a product that is withdrawn.",
    )
    synthesis = {
        "title": "Cache prices in memory",
        "recommendation": "Key the cache by SKU and currency before merging. As written, a price "
        "converted for one customer is served to the next, whatever their currency. The cache "
        "itself is sound while the shop runs as one process.",
        "next_step": "Use `(sku, currency)` as the key, and test two currencies in a row.",
        "consensus": ["One query for each price is the slowest part of a product page."],
        "divergence": ["Whether a second currency can reach `price_of` today."],
        "risks": ["A second worker would keep a cache of its own, and never clear it."],
        "options": [
            {"name": "Cache in memory", "pros": "No new service.", "cons": "One copy a process."},
            {"name": "Cache in Redis", "pros": "One shared copy.", "cons": "A server to run."},
        ],
        "assumptions": [_ONE_PROCESS, _ONE_CURRENCY],
    }
    ash = _said(
        "Merge it. It removes a query from every product page, in four lines.",
        "Only `price_of` changes, and its callers keep their contract.",
        mind="A caller that passes a second currency.",
    )
    birch = _said(
        "Add the currency to the key first. The value depends on two arguments and the key on one.",
        "`convert` runs before the value is stored.",
        "No test calls `price_of` twice.",
        mind="Proof that only one currency is ever asked for.",
    )
    cedar = _said(
        "Cache the row, not the converted price, and give the cache a size limit.",
        "Conversion is cheap; the query is what costs.",
        mind="A catalogue that is known to stay small.",
    )
    return {
        "ash": Script("approve", opinion=ash, synthesis=synthesis),
        "birch": Script("revise", [key], opinion=birch),
        "cedar": Script("revise", [key, growth], opinion=cedar),
    }


def _second_hearing():
    stale = finding(
        "Each worker keeps its own prices",
        path="shop/prices.py",
        line=3,
        quote="_CACHE = {}  # cleared by set_price",
        detail="`set_price` clears the cache of the worker that handled the request. The other "
        "three serve the old price until they restart.",
    )
    synthesis = {
        "title": "Cache prices in memory",
        "recommendation": "Remove the in-memory cache. The shop runs as four processes, so "
        "`set_price` clears only one copy and a price is often stale.",
        "next_step": "Revert the cache, and add an index on `prices.sku`.",
        "consensus": ["The cache has been wrong since `deploy/app.ini` gained workers."],
        "divergence": ["Whether a short expiry would be enough."],
        "risks": ["Product pages get slower until the index is in."],
        "options": [
            {"name": "Remove the cache", "pros": "Always right.", "cons": "A query a price."},
            {"name": "Expire after 30 s", "pros": "A small edit.", "cons": "Briefly wrong."},
        ],
        "assumption_checks": [
            {"number": 1, "state": "broken", "reason": "It runs four workers.", "evidence": ["E5"]},
            {"number": 2, "state": "held", "reason": "Only euros are sold.", "evidence": ["E1"]},
        ],
        "assumptions": [_ONE_CURRENCY],
    }
    undo = _said(
        "Take the cache out. It cannot be kept right across processes.",
        "Four workers hold four copies, and a write clears one.",
        mind="A shared store for the cache.",
    )
    amend = _said(
        "Keep the cache, but let entries expire after 30 seconds.",
        "Prices change a few times a day, so a short delay is tolerable.",
        mind="A rule that the price shown must be the price charged.",
    )
    return {
        "ash": Script("undo", [stale], opinion=undo, synthesis=synthesis),
        "birch": Script("undo", [stale], opinion=undo),
        "cedar": Script("amend", opinion=amend),
    }


def _send_mail(project, seat):
    project.git("switch", "-qc", "receipts")
    mail = "def send_receipt(order):\n    smtp.send(order.email, render(order))\n    return True\n"
    project.commit("Send receipts", {"shop/mail.py": mail})
    place = {"path": "shop/mail.py", "line": 2}
    blocking = finding(
        "Checkout waits for the mail server", "major", quote="smtp.send(order.email", **place,
        detail="A slow server holds the request:\n\n- for up to a minute\n- inside a transaction",
    )  # fmt: skip
    imagined = finding("The password is logged", "major", quote="log(password)", detail="", **place)
    objection = {"verdict": "refuted", "reason": "Nothing shows that checkout calls it directly."}
    synthesis = {"title": "Send receipts by mail", "recommendation": "Send from an outbox."}
    seat(
        ash=Script("approve", check=objection, synthesis=synthesis | {"verdict": "revise"}),
        birch=Script("revise", [blocking, imagined]),
        cedar=Script(faults={"opinion": [http_error(401, "The key has expired")]}),
    )
    decision = project.decide()["id"]
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "receipts")
    project.council("reject", decision, "Receipts will come from the payment provider.")
    return decision


def _choose_a_queue(project, seat):
    names = ("elm", "fir", "hazel", "larch", "maple", "oak", "pine", "rowan")
    stances = ["A table in SQLite"] * 4 + ["Redis streams"] * 2 + ["A managed queue", "abstain"]
    synthesis = {
        "title": "Queue background jobs in a table",
        "recommendation": "Use a jobs table. It commits with the order that caused the job.",
        "paths": ["shop/*.py"],
        "assumptions": [
            {
                "text": "Jobs are few.",
                "tripwires": [{"kind": "path_appears", "glob": "shop/reports.py"}],
            }
        ],
    }
    scripts = zip(names, stances, strict=True)
    seat(**{name: Script(stance, synthesis=synthesis) for name, stance in scripts})
    decision = project.decide("Where should background jobs be queued?", "--size", "8")["id"]
    project.commit("Add nightly reports", {"shop/reports.py": "HOUR = 3\n"})
    return decision


if __name__ == "__main__":
    with scratch_home():
        print(tell(Path(sys.argv[1]).resolve()))
