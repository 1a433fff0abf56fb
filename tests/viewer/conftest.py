import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from benchmarks.harness import scratch_home
from council.app.site.build import build_site
from council.app.workspace import Workspace
from council.render.html.page_data import page_name
from tests.conftest import REAL_ENVIRON
from tests.support.needs import needs
from tests.viewer.story import tell

_ROOT = Path(__file__).parents[2]
_NAMES = ("chromium", "chromium-browser", "google-chrome")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """COUNCIL_TEST_CHROMIUM, else one on PATH, else Playwright's own.

    It lasts a module, since Playwright's event loop would break other tests' `asyncio.run`.
    """
    found = (shutil.which(name, path=REAL_ENVIRON["PATH"]) for name in _NAMES)
    program = REAL_ENVIRON.get("COUNCIL_TEST_CHROMIUM") or next(filter(None, found), None)
    with sync_playwright() as playwright:
        needs(program or Path(playwright.chromium.executable_path).exists(), "Chromium")
        browser = playwright.chromium.launch(executable_path=program, env=REAL_ENVIRON)
        yield browser
        browser.close()


@dataclass
class Visits:
    """Opens pages, and keeps what no page may cause: an error, a dialog or an outside request."""

    browser: object
    faults: list = field(default_factory=list)
    contexts: list = field(default_factory=list)

    def __call__(self, address, **options):
        url = address if isinstance(address, str) else address.as_uri()
        home = "file:" if url.startswith("file:") else "/".join(url.split("/")[:3]) + "/"
        self.contexts.append(context := self.browser.new_context(**options))

        def refuse(route):
            self.faults.append(f"request for {route.request.url}")
            route.abort()

        context.route(lambda url: not url.startswith(home), refuse)
        page = context.new_page()
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda dialog: (self.faults.append("a dialog"), dialog.dismiss()))
        page.goto(url)
        return page


@pytest.fixture
def visit(browser):
    visits = Visits(browser)
    yield visits
    for context in visits.contexts:
        context.close()
    assert visits.faults == []


@pytest.fixture(scope="session")
def story(tmp_path_factory, tools):
    """Shared, so tests that change it must clone it."""
    with scratch_home():
        os.environ["PATH"] = str(tools)
        os.environ["PYTHONPATH"] = str(_ROOT)
        story = tell(tmp_path_factory.mktemp("story") / "shop")
        story.site = build(story.project)
    return story


@pytest.fixture
def shop(story, tmp_path):
    return story.project.clone(tmp_path / "clone")


def build(project, folder=None):
    """The site's folder."""
    return build_site(Workspace.open(project.root), folder).index.parent


def page_of(site, decision):
    return site / "decisions" / page_name(decision)


def serious_violations(page):
    options = {"resultTypes": ["violations"], "preload": False}  # the policy lets it fetch nothing
    return [
        (each["id"], [(node["html"][:120], node["failureSummary"]) for node in each["nodes"][:3]])
        for each in Axe().run(page, options=options).response["violations"]
        if each["impact"] in ("serious", "critical")
    ]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
