import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from benchmarks import synthetic_log
from tests.living.conftest import merge, panel
from tests.support.project import Project
from tests.viewer.conftest import build

pytestmark = pytest.mark.browser

CACHE, QUEUE = "Cache prices in memory", "Queue background jobs in a table"
RECEIPTS, SQLITE = "Send receipts by mail", "Keep orders in SQLite"


@pytest.fixture
def index(story, visit):
    return visit(story.site / "index.html")


def titles(page):
    return page.locator("#results .title")


def test_search_covers_findings_opinions_outcomes_and_adrs(index):
    search = index.get_by_role("searchbox")
    for query, found in {
        "mail serv": [RECEIPTS],
        "TOLERABLE": [CACHE],
        "customers saw": [CACHE],
        "cafe": [SQLITE],
        "café (hundred": [SQLITE],
        "sqlite": [SQLITE, QUEUE],  # a title comes first
        "olerable": [],
    }.items():
        search.fill(query)
        expect(titles(index)).to_have_text(found)
    expect(index.get_by_role("status")).to_have_text("No decision matches")
    search.fill("cafe")
    expect(index.locator(".summary mark")).to_have_text("café")
    expect(index.get_by_role("status")).to_have_text("1 of 6 decisions")


def test_filters_combine_and_are_kept_in_the_url(index, visit):
    for query, found in {
        "status=rejected": [RECEIPTS],
        "status=due": [CACHE],
        "status=retired": [],
        "seat=rowan": [QUEUE],
        "path=shop/prices.py": [QUEUE, CACHE],
        "path=shop/price": [],
        "path=price": [CACHE],
        "path=shop/m*": [RECEIPTS],
        "since=2024-03-04&until=2024-03-04": [SQLITE],
    }.items():
        index.goto(f"{index.url.partition('?')[0]}?{query}")
        expect(titles(index)).to_have_text(found)
    index.get_by_role("button", name="Clear").click()
    expect(titles(index)).to_have_count(6)
    index.get_by_label("Seat", exact=True).select_option("birch")
    index.get_by_label("Path").fill("shop/")
    index.get_by_role("searchbox").fill("outbox")
    expect(index).to_have_url(re.compile(r"\?q=outbox&seat=birch&path=shop%2F$"))
    expect(titles(visit(index.url))).to_have_text([RECEIPTS])


def test_the_keyboard_is_enough(index):
    index.keyboard.press("/")
    index.keyboard.type("keep sessions")
    expect(titles(index).nth(1)).to_have_text("Keep sessions in cookies")
    for key in ("ArrowDown", "j", "Enter"):
        index.keyboard.press(key)
    expect(index.locator("h1")).to_have_text("Keep sessions in cookies")
    index.go_back()
    expect(index.get_by_role("searchbox")).to_have_value("keep sessions")


def test_due_timeline_and_seats(story, index):
    index.get_by_role("link", name="1 due for another look").click()
    expect(index.locator(".overdue")).to_contain_text("Everything is sold in one currency.")
    index.get_by_role("link", name="Timeline").click()
    expect(index.locator(".month").last).to_have_text("March 2024")
    expect(index.locator(".timeline li")).to_have_count(10)

    index.get_by_role("link", name="Seats").click()
    scores = story.project.council("stats", "--json").json
    ranked = [(each["name"], each["peer_rank"]) for each in scores if each["peer_rank"]["n"]]
    expect(index.locator(".chart", has_text="Peer rank").locator("dl > div")).to_have_text(
        [f"{name} {figure['mean']:.2f} n={figure['n']}" for name, figure in ranked]
    )


@pytest.fixture(scope="module")
def web_server(story):
    """It outlives a test's pages, which go on loading the search text after their last check."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=story.site.parent)) as web:
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


def test_it_works_from_a_subfolder_of_a_web_server(web_server, visit):
    page = visit(f"{web_server}/site/?q=tolerable")
    expect(titles(page)).to_have_text([CACHE])
    titles(page).click()
    page.locator(".facts").get_by_role("link", name="shop/prices.py").click()
    expect(titles(page)).to_have_text([QUEUE, CACHE])


def test_a_long_log_is_paged_without_javascript_and_searched_whole_with_it(tmp_path, visit):
    log = synthetic_log.build(tmp_path / "large", 210)
    project = Project(log.root, init=False)
    project.council("view", "--no-open")  # in a process of its own, which may fork
    index = project.root / ".git/council/site/index.html"

    plain = visit(index, java_script_enabled=False)
    listed = titles(plain).all_inner_texts()
    plain.get_by_role("link", name="Older").click()
    expect(plain.locator("h1")).to_have_text("Older decisions")
    listed += titles(plain).all_inner_texts()
    assert [int(title.split()[-1]) for title in listed] == list(reversed(range(210)))

    page = visit(index)
    expect(titles(page)).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    expect(titles(page).nth(50)).to_be_focused()
    titles(page).nth(80).click()
    page.go_back()
    expect(titles(page).nth(80)).to_be_in_viewport()
    page.get_by_role("searchbox").fill(log.ids[0][-6:])
    expect(titles(page)).to_have_text(listed[-1:])


def test_an_empty_log_says_how_to_begin(project, visit):
    page = visit(build(project) / "index.html")
    expect(page.locator(".empty")).to_contain_text("council decide")
    for name in ("Due", "Timeline", "Seats"):
        page.get_by_role("link", name=name).click()
        expect(page.locator(".empty")).to_be_visible()


def test_a_returning_reader_gets_the_new_list_from_behind_a_cache(shop, browser):
    class Caching(SimpleHTTPRequestHandler):
        def end_headers(self):
            self.send_header("Cache-Control", "no-store" if ".html" in self.path else "max-age=600")
            super().end_headers()

    handler = partial(Caching, directory=build(shop))
    # Not `visit`, whose routing turns the browser's cache off.
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as web, browser.new_page() as page:
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        page.goto(f"http://127.0.0.1:{web.server_port}/index.html?q=quokka")
        expect(page.get_by_role("status")).to_have_text("No decision matches")
        head = shop.commit("Add an ADR", {"doc/adr/0003-zoo.md": "# 3. Zoo\n\nKeep a quokka.\n"})
        build(shop)
        page.reload()
        expect(titles(page)).to_have_text(["Zoo"])
        expect(page.locator("footer")).to_contain_text(f"Built from commit {head[:10]}.")
        web.shutdown()


def test_a_decision_that_a_revert_deleted_is_due_and_not_green(project, seat, visit):
    project.git("switch", "-qc", "cache")
    project.commit("Cache orders", {"shop/cache.py": "CACHE = {}\n"})
    seat(**panel(title="Adopt the cache", recommendation="**Merge** [it](x):\n- `CACHE` is small"))
    project.decide()
    project.git("revert", "--no-edit", merge(project, "squash"))
    page = visit(f"{(build(project) / 'index.html').as_uri()}?status=due")
    expect(page.locator("#results .summary")).to_have_text("Merge it: CACHE is small")
    expect(page.locator("#results .tag")).to_have_text(["accepted", "reverted"])
    expect(page.locator("[data-tone=accepted]")).to_have_count(0)
    titles(page).click()
    expect(page.locator(":target")).to_contain_text("also deleted its record")
    expect(page.locator("[data-tone=accepted]")).to_have_count(0)
