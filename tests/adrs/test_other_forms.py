"""Logs in one file, PEPs, RFCs and KEPs, and finding a record by its number or its paths."""

from datetime import date

import pytest

from council.adrs.parse import read_record
from tests.adrs.support import found, nygard
from tests.support.scripts import Script

NUMBERED = """# Decisions

## Template

### ADR-000: [Title]

Status: proposed | accepted | rejected

## Storage

### ADR-001: Keep orders in SQLite

- **Status:** Superseded by ADR-002
- **Decision:** `shop/orders.py` opens one SQLite file.

```md
### ADR-009: Only an example
```

### ADR-002: Use one date format (2024-05-01)

#### Status

Accepted

#### Decision

Dates in `shop/auth.py` are ISO dates.
"""
DATED = "# Log\n\n## 2024-01-05: Use queues\n\nYes.\n\n## 2024-02-01 - Drop cron\n\nSlow.\n"
TOPICS = (
    "# Log\n\nWhy things are so.\n\n## Queues\n\nOrders wait.\n\n## How to add one\n\nAppend it.\n"
)
INDEX = "# Log\n\n## Records\n\n- [Use queues](adr/0001-use-queues.md)\n\n## Teams\n\nAsk ops.\n"


def test_a_log_file_is_split_into_its_records(project):
    project.commit("Log", {"DECISIONS.md": NUMBERED})
    first, second = found(project).values()
    assert (first.id, first.title) == ("DECISIONS.md#adr-1", "Keep orders in SQLite")
    assert (first.status, first.superseded_by) == ("superseded", "DECISIONS.md#adr-2")
    assert (first.paths, second.paths) == (["shop/orders.py"], ["shop/auth.py"])
    assert (second.title, second.status) == ("Use one date format", "accepted")
    assert (second.date, second.summary) == (
        date(2024, 5, 1),
        "Dates in shop/auth.py are ISO dates.",
    )


@pytest.mark.parametrize(
    ("text", "titles"), [(DATED, ["Use queues", "Drop cron"]), (TOPICS, ["Queues"]), (INDEX, [])]
)
def test_a_log_file_without_numbers(project, text, titles):
    project.commit("Log", {"docs/decision-log.md": text})
    assert [adr.title for adr in found(project).values()] == titles


def test_one_record_of_a_log_file_is_shown_searched_and_revisited_alone(project, seat):
    project.commit("Log", {"DECISIONS.md": NUMBERED})
    shown = project.council("show", "ADR-2").out
    assert ("ISO dates" in shown, "SQLite" in shown) == (True, False)
    assert [each["number"] for each in project.council("list", "sqlite", "--json").json] == [1]
    server = seat(ash=Script("keep"), birch=Script("keep"))
    assert project.council("revisit", "adr 002", "--json").json["id"] == "DECISIONS.md#adr-2"
    assert "ISO dates" in server.calls("opinion")[0].prompt
    assert len(project.council("list", "--json").json) == 2


def test_peps_rfcs_and_keps(project):
    pep = "PEP: 7\nTitle: {}\nStatus: {}\nCreated: 05-Jul-2001\n{}\n\nScope\n=====\n\nAll.\n"
    rfc = "---\nstage: recommended # in use\n---\n\n# Summary\n\nText.\n\n# Motivation\n\nMore.\n"
    kep = 'title: "User namespaces"\nstage: alpha\nstatus: provisional\ncreation-date: 2021-11-02\n'
    files = {
        "peps/pep-0007.rst": pep.format("Style for C", "Superseded", "Superseded-By: 8"),
        "peps/pep-0008.rst": pep.format("Style for Python", "Active", ""),
        "0000-template.md": rfc,
        "text/0176-module-api.md": rfc,
        "keps/sig-node/127-user-ns/README.md": "# KEP-127: Old name\n\n## Summary\n\nText.\n",
        "keps/sig-node/127-user-ns/kep.yaml": kep,
    }
    project.commit("Proposals", files)
    adrs = found(project)
    assert [(adr.label, adr.title, adr.status) for adr in adrs.values()] == [
        ("KEP-127", "User namespaces", "proposed"),
        ("PEP-7", "Style for C", "superseded"),
        ("PEP-8", "Style for Python", "accepted"),
        ("RFC-176", "Module api", "accepted"),
    ]
    assert adrs["peps/pep-0007.rst"].superseded_by == "peps/pep-0008.rst"


@pytest.mark.parametrize(
    "before",
    [
        "[NOTE]\n====\nThis was written late.\n====\n",
        "[WARNING]\n.Read first\n====\nIt is old.\n\nReally.\n====\n",
        "== Current state\n\nWe call the deprecated API.\n",
    ],
)
def test_what_stands_before_an_asciidoc_status_does_not_hide_it(before):
    text = f"= Use queues\n\n{before}\n== Context\n\nOrders.\n\n== Status\n\nAccepted\n"
    read = read_record("0001-queues.adoc", text)
    assert (read.title, read.status) == ("Use queues", "accepted")


def test_a_stub_that_only_includes_a_record_is_not_listed(project):
    stub = ":page-layout: adr\ninclude::../../docs/adr/0001-queues.adoc[]\n"
    record = "= Use queues\n\n== Status\n\nAccepted\n"
    project.commit("Docs", {"docs/adr/0001-queues.adoc": record, "site/adr/0001-queues.adoc": stub})
    assert list(found(project)) == ["docs/adr/0001-queues.adoc"]


def test_a_chinese_record_names_its_successor(project):
    old = nygard(status="已被 [ADR-2](0002-new.md) 取代")
    project.commit("Docs", {"adr/0001-old.md": old, "adr/0002-new.md": nygard()})
    assert found(project)["adr/0001-old.md"].superseded_by == "adr/0002-new.md"


def test_a_record_is_found_by_its_number_and_by_its_paths(project):
    files = {
        "src/billing/tax.py": "RATE = 1\n",
        "src/billing_legacy/tax.rb": "RATE = 2\n",
        "docs/adr/adr-16-tax.md": nygard("Tax", decision="It lives in `src/billing/`."),
        "docs/adr/adr-160-old.md": nygard("Old", decision="See ADR-16 and `src/billing_legacy/`."),
    }
    project.commit("Docs", files)
    assert project.council("show", "ADR-016", "--json").json["title"] == "Tax"
    assert project.council("list", "ADR-16").out.split()[:2] == ["ADR-16", "docs/adr/adr-16-tax.md"]
    project.council("show", "adr-1", code=2)
    for path in ("src/billing", "billing", "*.py", "src/*/tax.py"):
        listed = project.council("list", "--path", path, "--json").json
        assert [each["title"] for each in listed] == ["Tax"], path
