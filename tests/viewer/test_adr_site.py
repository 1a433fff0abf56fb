"""The site of a team that has ADRs and no panel."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from council.app.due import due
from council.app.workspace import Workspace
from council.model.adr import Adr
from council.render.html.document import document_html
from council.render.html.snippets import snippet
from tests.living.conftest import panel
from tests.viewer.conftest import build, page_of, scrolls_sideways, serious_violations

BILLING = "doc/adr/0016-invoices.md"
FILES = {
    "src/billing/invoice.py": "def total_invoice():\n    pass\n\n\ndef round_cents():\n    pass\n",
    "src/billing_legacy/fax.py": "def send_fax():\n    pass\n",
    BILLING: """# 16. Total invoices in one place

Date: 2024-01-05

## Status

Accepted

## Decision

Sums belong to `total_invoice`. Every amount goes through
`round_cents` before it is **stored**. Nothing else rounds.

- [x] Move the sums
- [ ] Tell the auditors
""",
    "doc/adr/0160-fax.md": "# 160. Keep the fax\n\n## Status\n\nProposed\n\n## Decision\n\n"
    "Keep `src/billing_legacy/fax.py`.\n",
}


@pytest.fixture
def removal(project):
    """The commit that removed a function which ADR-16 names."""
    project.commit("Bill", FILES, date="2024-01-05T12:00:00Z")
    project.git("remote", "add", "origin", "https://github.com/acme/shop")
    return project.commit("Round less", {"src/billing/invoice.py": "def total_invoice():\n  1\n"})


@pytest.mark.browser
def test_a_site_of_adrs(project, removal, visit):
    site = build(project)
    page = visit(site / "index.html", viewport={"width": 390, "height": 700})
    numbers = page.locator("#results .number")
    expect(page.locator("#attention .number")).to_have_text(["ADR-16", "ADR-160"])
    expect(page.locator("#seat, [href='seats.html']")).to_have_count(0)
    expect(page.get_by_label("Path")).to_be_hidden()
    page.get_by_role("searchbox").fill("adr 0016")
    expect(numbers).to_have_text(["ADR-16"])
    page.get_by_role("button", name="Clear").click()
    page.get_by_role("button", name="Filters").click()
    page.get_by_label("Path").fill("src/billing")
    expect(numbers).to_have_text(["ADR-16"])

    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".month")).to_have_text(["January 2024", "No date stated"])
    page.get_by_role("link", name="Map").click()
    expect(page.locator(".folders dt")).to_have_text(["src/billing", "src/billing_legacy"])
    page.get_by_role("link", name="Total invoices").click()

    expect(page.locator("#drift")).to_be_visible()  # the next line does not wait for the page
    marked = "".join(page.locator("mark.drift").all_text_contents())
    assert marked == "Every amount goes through\nround_cents before it is stored."
    note = page.locator(".drift-note")
    expect(note).to_contain_text(re.compile(r"round_cents\s+was removed.*\s+.*Round less"))
    expect(note.get_by_role("link")).to_have_attribute("href", re.compile(f"/commit/{removal}$"))
    code = page.locator("#code").get_by_role("link")
    expect(code).to_have_attribute("href", re.compile(f"/blob/{removal}/src/billing/invoice.py$"))
    expect(page.get_by_role("img", name="done")).to_have_count(1)
    assert not scrolls_sideways(page)
    assert serious_violations(page) == []


def test_a_committed_site_does_not_keep_a_name_alive(project, removal):
    build(project, Path("site"))
    project.commit("Publish")
    assert "drift-note" in page_of(build(project), BILLING).read_text(encoding="utf-8")


def test_a_committed_site_or_export_trips_no_wire(project, seat):
    wires = [
        {"kind": "text_appears", "glob": "**/*", "value": "zebra"},
        {"kind": "path_appears", "glob": "**/*.js", "value": ""},
        {"kind": "churn", "glob": "*", "value": "30"},
    ]
    seat(**panel(assumptions=[{"text": "No zebra comes.", "tripwires": wires}]))
    decided = project.decide("Should the shop keep a zebra?")
    assert decided["assumptions"][0]["tripwires"] == wires
    project.council("accept", decided["id"])
    build(project, Path("site"))
    project.council("export")
    project.commit("Publish")
    assert due(Workspace.open(project.root)).due == []
    project.commit(
        "Add one", {"site/zoo.js": "zebra();\n" * 31 + "\n/* council site 0123456789abcdef */\n"}
    )
    (found,) = due(Workspace.open(project.root)).due
    assert [reason.kind for reason in found.reasons] == ["tripwire"] * 3


def test_records_in_one_file_link_to_each_other(project):
    records = [
        f"## ADR-{number}: Choice {name}\n\nStatus: Accepted\n\nSee [it](#adr-1-choice-one).\n"
        for number, name in enumerate(("one", "two", "three"), 1)
    ]
    project.commit("Decide", {"DECISIONS.md": "\n".join(["# Decisions\n", *records])})
    site = build(project)
    html = page_of(site, "DECISIONS.md#adr-3").read_text(encoding="utf-8")
    assert f'href="{page_of(site, "DECISIONS.md#adr-1").name}"' in html
    assert "ADR-3: Choice" not in html


def rendered(suffix, text):
    adr = Adr(path=f"a.{suffix}", title="Use queues", status="accepted")
    html = document_html(adr, text, lambda _: None, lambda address: f"to/{address}")
    return re.sub(r">\s+<", "><", html).replace(' rel="noopener noreferrer"', "").strip()


@pytest.mark.parametrize(
    ("suffix", "text", "html"),
    [
        ("rst", "Use queues\n==========\n\nWhy\n---\n", '<h2 id="adr-why">Why</h2>'),
        ("rst", ".. _a:\n\nUse queues\n==========\n\nSo.", "<span></span><p>So.</p>"),
        ("rst", "* ``a`` :class:`B`", "<ul><li><p><code>a</code><code>B</code></p></li></ul>"),
        ("rst", ".. mermaid::\n\n   a < b", "<pre>.. mermaid::\n\n   a &lt; b</pre>"),
        ("rst", "`x <javascript:alert(1)>`_", "<p><a>x</a></p>"),
        ("adoc", "= Use queues\n:toc:\n\n== Why", '<h2 id="adr-why">Why</h2>'),
        ("adoc", ". a\n** *b*", "<ol><li>a\n<ul><li><strong>b</strong></li></ul></li></ol>"),
        ("adoc", "[source,c]\n----\n== <a>\n----", "<pre><code>== &lt;a&gt;\n</code></pre>"),
        ("adoc", "link:b.adoc[B] <b>", '<p><a href="to/b.adoc">B</a> &lt;b&gt;</p>'),
    ],
)
def test_other_formats_are_rendered(suffix, text, html):
    assert rendered(suffix, text) == html


@pytest.mark.parametrize(
    "directive",
    [
        "include:: {}",
        "raw:: html\n   :file: {}",
        "csv-table::\n   :file: {}",
        "image:: {}\n   :loading: embed",
        "raw:: html\n\n   <kbd>x</kbd>",
    ],
)
def test_restructured_text_reads_no_file_and_passes_no_html(tmp_path, directive):
    (file := tmp_path / "a.svg").write_text("<svg><text>hidden words</text></svg>")
    html = rendered("rst", f"Before.\n\n.. {directive.format(file)}\n")
    assert "Before." in html
    assert not re.search("hidden words|<kbd>", html)


def test_a_snippet_ends_with_a_whole_word():
    assert snippet("reasonable, " * 40).endswith(" reasonable…")
    assert len(snippet("字" * 400)) == 220
