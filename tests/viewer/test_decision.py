import re

import pytest
from playwright.sync_api import expect

from tests.viewer.conftest import page_of, scrolls_sideways, serious_violations, unfold

pytestmark = pytest.mark.browser

ADR = "doc/adr/0001-keep-orders-in-sqlite.md"
_HREFS = "links => links.map((link) => link.getAttribute('href'))"


@pytest.fixture
def reversal(story, visit):
    return visit(page_of(story.site, story.reversed))


def test_one_file_is_the_whole_page(story, visit, tmp_path):
    file = tmp_path / "elsewhere" / "page.html"
    story.project.council("view", story.reversed, "--output", str(file), "--no-open")
    assert [each.name for each in file.parent.iterdir()] == ["page.html"]
    assert file.stat().st_size < 150_000
    page = visit(file)
    expect(page.locator("h1")).to_have_text("Cache prices in memory")
    expect(page.locator("#v3")).to_have_css("border-top-width", "3px")
    expect(page.locator("#contents a").first).to_have_text("Verdict")
    assert all(href[0] == "#" for href in page.eval_on_selector_all("a", _HREFS))


def test_verdict_status_and_vote_come_first(reversal):
    expect(reversal.locator(".eyebrow")).to_contain_text("contested")
    expect(reversal.locator("#v3 .verdict")).to_have_text("Undo")
    expect(reversal.locator("#v3 .blocs li")).to_have_text(["2 undo ash, birch", "1 amend cedar"])
    expect(reversal.locator("#v3 .blocs")).to_be_in_viewport()
    expect(reversal.locator("#v3-debate .dissent").first).to_contain_text("cedar voted amend")


def test_a_finding_stands_beside_its_cited_line(reversal):
    finding = reversal.locator("#v3-findings .finding")
    expect(finding.locator(".who")).to_contain_text(re.compile(r"Raised by\s*ash, birch"))
    expect(finding.locator("mark")).to_have_text("_CACHE = {}  # cleared by set_price")
    expect(finding.locator("mark .comment")).to_have_text("# cleared by set_price")
    words, code = (finding.locator(part).bounding_box() for part in ("h3", ".code"))
    assert words["x"] + words["width"] <= code["x"]


def test_opinions_are_side_by_side_and_stacked_on_a_phone(reversal):
    def tops():
        return {each.bounding_box()["y"] for each in reversal.locator("#v3-opinions article").all()}

    assert len(tops()) == 1
    reversal.set_viewport_size({"width": 390, "height": 800})
    assert len(tops()) == 3
    spent = reversal.locator("#v3-opinions .spent dd")
    assert re.fullmatch(r"[\d.]+ s;[\d,]+ / \d+;\$0\.\d+", ";".join(spent.all_inner_texts()[:3]))


def test_the_matrix_shows_each_ballot_as_recorded(story, visit):
    entry = story.project.council("show", story.eight, "--json").json["entries"][0]
    page = visit(page_of(story.site, story.eight))
    labels = [each["label"] for each in entry["opinions"]]
    expect(page.locator(".matrix .letter")).to_have_text([label.upper() for label in labels])
    for review, row in zip(entry["reviews"], page.locator(".matrix tbody tr").all(), strict=True):
        places = {label: f"#{place}4 · 3 · 5" for place, label in enumerate(review["ranking"], 1)}
        assert row.locator("td").all_text_contents() == [places.get(k, "own") for k in labels]
    ranking = entry["synthesis"]["ranking"]
    expect(page.locator(".borda tbody th")).to_have_text([each["seat"] for each in ranking])
    expect(page.locator(".gauge")).to_have_text([f"{each['borda']:.2f}" for each in ranking])


def test_a_degraded_panel_says_so_before_its_verdict(story, visit):
    page = visit(page_of(story.site, story.degraded))
    expect(page.locator(".glance > :first-child")).to_contain_text("cedar gave no opinion")
    expect(page.locator(".blocs li").last).to_have_text("1 absent cedar")
    expect(page.locator(".finding:visible")).to_have_count(1)
    expect(page.locator(".finding:visible")).to_contain_text("ash, with no checked citation")
    expect(page.locator(".finding:visible li")).to_have_count(2)
    page.get_by_text("1 finding refuted or unverified").click()
    expect(page.locator(".fallen")).to_contain_text("Citation unverified")


def test_tripwires_show_their_state_today(story, reversal):
    wires = reversal.locator("#v3-assumptions .wire")
    expect(wires.locator(".tag")).to_have_text(["tripped", "not tripped"])
    expect(reversal.locator("main > .notice")).to_contain_text(f"council revisit {story.reversed}")
    expect(reversal.locator("#v1-assumptions .wire .tag")).to_have_text(["not watched"] * 3)
    reversal.goto(page_of(story.site, story.eight).as_uri())
    expect(reversal.locator(".wire")).to_contain_text("Found at shop/reports.py")


def test_any_two_verdicts_can_be_compared_and_linked_to(reversal, visit):
    pair = reversal.locator(".pair:visible")
    expect(pair.locator(".verdict")).to_have_text(["Approve", "Undo"])
    expect(pair.locator("del").last).to_have_text("never")
    expect(pair.locator("ins").last).to_have_text("often")
    expect(pair).to_contain_text(re.compile(r"broken\s*The shop runs as a single process"))

    reversal.get_by_label("Then", exact=True).select_option("1")
    expect(pair.locator(".verdict")).to_have_text(["Revise", "Undo"])
    reversal.get_by_label("Now", exact=True).select_option("2")
    expect(pair).to_contain_text("Moved by: The shop sells only in euros.")
    expect(reversal).to_have_url(re.compile("#compare-1-2$"))
    expect(visit(reversal.url).locator(".pair:visible .verdict")).to_have_text(
        ["Revise", "Approve"]
    )
    reversal.get_by_label("Then", exact=True).select_option("2")
    expect(reversal.get_by_label("Now", exact=True)).to_have_value("3")


def test_the_comparison_survives_links_reload_back_and_a_pasted_address(reversal):
    verdicts, address = reversal.locator(".pair:visible .verdict"), reversal.url
    reversal.get_by_label("Then", exact=True).select_option("1")
    reversal.locator("#contents").get_by_text("Timeline").click()
    reversal.reload()
    expect(verdicts).to_have_text(["Revise", "Undo"])
    expect(reversal.locator("#timeline")).to_be_in_viewport()
    reversal.go_back()
    reversal.go_back()
    expect(verdicts).to_have_text(["Approve", "Undo"])
    reversal.goto(f"{address}#compare-1-2")
    expect(verdicts).to_have_text(["Revise", "Approve"])
    expect(reversal.get_by_label("Now", exact=True)).to_be_in_viewport()
    reversal.goto(f"{address}#compare-3-9")
    expect(verdicts).to_have_text(["Approve", "Undo"])


def test_the_timeline_and_citations_lead_to_their_targets(reversal):
    steps = reversal.locator("#timeline > ol > li b")
    expect(steps).to_have_text(["Deliberated", "Nudged", "Revisited", "Outcome"])
    steps.first.get_by_role("link").click()
    expect(reversal.locator("#v1 .verdict")).to_be_in_viewport()
    reversal.locator("#v1-findings .cite").first.click()
    expect(reversal.locator(":target")).to_contain_text("shop/prices.py")
    expect(reversal.locator(":target")).to_be_in_viewport()
    ids = reversal.eval_on_selector_all("[id]", "all => all.map((each) => each.id)")
    targets = {href[1:] for href in reversal.eval_on_selector_all("a[href^='#']", _HREFS)}
    assert len(ids) == len(set(ids))
    assert targets <= set(ids)


def test_an_existing_adr_keeps_its_image_table_and_links(story, visit):
    page = visit(page_of(story.site, ADR))
    assert page.get_by_alt_text("The shop talks").evaluate("image => image.naturalWidth") == 320
    expect(page.locator(".document td").first).to_have_text("SQLite")
    page.get_by_role("link", name="sessions").click()
    expect(page.locator(":target")).to_have_text("Decision")
    expect(page.locator(".eyebrow .tag")).to_have_text("superseded")
    page.get_by_role("link", name="Keep sessions in the database").click()
    expect(page.locator(".facts")).to_contain_text(re.compile(r"Supersedes\s*ADR-2 Keep sess"))


def test_it_reads_without_javascript(story, visit):
    page = visit(page_of(story.site, story.reversed), java_script_enabled=False)
    expect(page.locator("#v3 .verdict")).to_be_visible()
    expect(page.locator(".pair .verdict:visible")).to_have_text(["Approve", "Undo"])
    page.locator(".pair summary").last.click()
    expect(page.locator(".pair .verdict:visible")).to_have_count(4)
    expect(page.locator("select:visible, button:visible")).to_have_count(0)


def test_the_theme_follows_the_system_until_switched_and_prints_light(story, visit):
    page = visit(page_of(story.site, story.degraded), color_scheme="dark")
    dark, light = "rgb(19, 20, 23)", "rgb(248, 247, 244)"
    expect(page.locator("body")).to_have_css("background-color", dark)
    expect(page.locator(".fallen")).to_be_hidden()
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator(".fallen")).to_be_visible()
    page.emulate_media(media="screen")
    page.get_by_role("button", name="light and dark").press("Enter")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_every_page_is_accessible_and_fits(story, visit, scheme, width):
    size = {"width": width, "height": 800}
    page = visit(story.site / "index.html", color_scheme=scheme, viewport=size)
    files = sorted(story.site.rglob("*.html"))
    assert len(files) == 11
    for file in (each for each in files if "sessions" not in each.name):  # the two plainest
        page.goto(file.as_uri() + "?q=price" * (file.name == "index.html"))
        unfold(page)
        assert not scrolls_sideways(page), file.name
        assert serious_violations(page) == [], file.name
