"""A decision's page with long names, on a phone and on paper, and how its text names seats."""

import os
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from benchmarks.harness import scratch_home
from council.app.log.read import load_timeline, read_log
from council.app.site.page import decision_page, write_page
from council.app.workspace import Workspace
from council.model.seat import SeatInfo
from council.model.text import slug
from council.render.html.seat_names import as_displayed, short_names
from tests.support.scripts import Script
from tests.viewer.conftest import scrolls_sideways, serious_violations, unfold
from tests.viewer.long_story import tell_at_length

PHONE = {"width": 390, "height": 800}
SHORT = ["llama-3.3-70b", "deepseek-r1-distill-qwen-32b", "mistral-small-3.2-24b"]


@pytest.fixture(scope="module")
def told(tmp_path_factory, tools):
    """The page's file, and the last verdict."""
    with scratch_home():
        os.environ["PATH"] = str(tools)
        project, decision = tell_at_length(tmp_path_factory.mktemp("long") / "payments")
        workspace = Workspace.open(project.root)
        entries, _ = load_timeline(workspace, read_log(workspace).find(decision))
        return write_page(workspace, decision)[1], entries[-1]


@pytest.mark.browser
def test_long_names_fit_a_phone_and_a_sheet_of_paper(told, visit):
    page = visit(told[0], viewport=PHONE)
    expect(page.locator(".moves li > b")).to_have_text(SHORT)
    assert "openai-compatible-" not in page.locator("main").text_content()
    assert "Opinion A" not in page.locator("main").text_content()
    unfold(page)
    page.evaluate("""document.querySelectorAll('.moves b, .review th[scope]').forEach(
        (name) => name.textContent = 'a_seat_whose_own_name_is_as_long_as_one_can_be')""")
    assert not scrolls_sideways(page)
    assert page.locator(".moves li > div").first.bounding_box()["width"] > 250
    page.set_viewport_size({"width": 680, "height": 800})
    page.emulate_media(media="print")
    assert not scrolls_sideways(page)


@pytest.mark.browser
def test_a_phone_has_a_contents_menu_and_a_citation_opens_its_hunk(told, visit):
    page = visit(told[0], viewport=PHONE)
    expect(page.locator("#contents")).to_be_hidden()
    page.get_by_role("button", name="Contents").click()
    page.locator("#contents").get_by_text("Findings").click()
    expect(page.locator("#v2-findings h2")).to_be_in_viewport()
    expect(page.locator("#contents")).to_be_hidden()
    page.locator("#v2-findings .cite").first.click()
    expect(page.locator(":target mark")).to_contain_text("time.sleep(2**attempt)")
    expect(page.locator(":target mark")).to_be_in_viewport()
    page.locator("#v2 .cite").click()
    expect(page.locator(":target .removed:visible")).to_contain_text("range(5)")
    expect(page.locator(":target .added:visible")).to_contain_text("range(9)")
    assert serious_violations(page) == []


def test_a_blind_label_becomes_its_seat(told):
    entry = told[1]
    seats = zip(entry.opinions, "abc", ("ash", "birch", "cedar"), strict=True)
    opinions = [x.model_copy(update={"label": label, "seat": seat}) for x, label, seat in seats]
    cases = {
        "Opinion A is right, unlike opinion b's claim.": "ash is right, unlike birch's claim.",
        "Opinions A, B and C; opinions a and c.": "ash, birch and cedar; ash and cedar.",
        "Reviewer C wants opinion B and a test.": "cedar wants birch and a test.",
        "In my opinion a cache is plan B.": "In my opinion a cache is plan B.",
        "`Opinion A`, Opinion D and Option A stay.": "`Opinion A`, Opinion D and Option A stay.",
    }
    synthesis = entry.synthesis.model_copy(update={"risks": list(cases)})
    [shown] = as_displayed([replace(entry, opinions=opinions, synthesis=synthesis)])
    assert shown.synthesis.risks == list(cases.values())


def test_names_are_shortened_only_while_they_stay_distinct():
    models = ("meta-llama/llama-3.3-70b-instruct", "qwen/qwen3-32b", "qwen/qwen3-32b:free")
    seats = [SeatInfo(name=slug(f"openrouter {x}"), provider="openrouter", model=x) for x in models]
    seats.append(SeatInfo(name="our-own-security-reviewer", provider="openai", model="gpt-5"))
    assert short_names(seats) == {seats[0].name: "llama-3.3-70b"}


def test_an_option_keeps_its_case(project, seat):
    seat(ash=Script("npm"), birch=Script("npm"))
    project.decide("Which package manager should we use?")
    page = decision_page(Workspace.open(project.root), "last")
    assert '"verdict">npm<' in page
    assert "Npm" not in page
