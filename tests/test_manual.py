"""The manual's links lead somewhere, and it stays short."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def relative_links(page):
    for block in tokens(page):
        for token in block.children or []:
            target = token.attrs.get("href") or token.attrs.get("src")
            if target and not re.match(r"\w+:", target):
                yield target


def anchors(page):
    """The ids that GitHub gives a page's headings."""
    found = tokens(page)
    titles = [found[at + 1].content for at, each in enumerate(found) if each.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_relative_link_resolves():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for link in relative_links(page):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in relative_links(PAGES[0])}
    assert set(PAGES[1:]) <= linked


def test_the_manual_has_at_most_12000_words():
    written = [page for page in PAGES if page.name not in ("commands.md", "figures.md")]
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in written) <= 12_000
