import json
import signal
import threading
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from council.app.workspace import Workspace
from council.cli.live import LivePage
from council.cli.run_with_progress import run_with_progress
from council.model.events import CallUpdate, Convened
from council.model.seat import SeatInfo
from council.render.html.live import LiveGraph, graph_html
from tests.support.model_server import hang, http_error
from tests.support.scripts import Script, finding
from tests.viewer.conftest import scrolls_sideways, serious_violations

STAGES = ("opinion", "review", "synthesis")


class Gates(dict):
    """Holds each stage's replies back until the test lets them go."""

    def __init__(self):
        super().__init__({stage: threading.Event() for stage in STAGES})
        self.after = {stage: gate.is_set for stage, gate in self.items()}


@pytest.fixture
def live(branch):
    """Starts a command with --live, and gives its process and its page's address."""
    started = []

    def start(*arguments):
        started.append(process := branch.start(*arguments, "--live", "--json"))
        return process, process.stderr.readline().split()[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def node(page, column, seat):
    return page.locator(f"#{column} [data-seat={seat}]")


@pytest.mark.browser
def test_seats_reviews_and_chair_light_up_and_the_page_becomes_the_record(seat, live, visit):
    gates = Gates()
    seat(
        'chair = "ash"',
        ash=Script(
            findings=[finding("<b>Inverted")], after=gates.after | {"opinion": lambda: True}
        ),
        birch=Script("revise", after=gates.after),
        cedar=Script(faults={"opinion": [http_error(401, "<img src=x onerror=alert(1)>")]}),
    )
    process, url = live("decide", "--deep")
    page = visit(url)
    expect(node(page, "opinions", "ash")).to_contain_text("approve")
    expect(node(page, "opinions", "birch")).to_have_attribute("data-state", "working")
    expect(page.locator("#raised")).to_contain_text("not yet reviewed")
    expect(page.locator("#raised")).to_contain_text("<b>Inverted")
    expect(node(page, "opinions", "cedar")).to_have_attribute("data-state", "failed")
    expect(page.locator(".remarks")).to_contain_text("<img src=x onerror=alert(1)>")
    assert serious_violations(page) == []

    gates["opinion"].set()
    expect(node(page, "reviews", "ash")).to_have_attribute("data-state", "working")
    expect(page.locator("#chair")).to_contain_text("waiting")
    gates["review"].set()
    expect(node(page, "chair", "ash")).to_have_attribute("data-state", "working")
    expect(node(page, "reviews", "cedar")).to_contain_text("not asked")
    page.set_viewport_size({"width": 390, "height": 800})
    assert not scrolls_sideways(page)

    gates["synthesis"].set()
    expect(page.locator("h1")).to_have_text("Tighten the admin check")
    out, _ = process.communicate(timeout=30)
    assert process.returncode == 0
    expect(page.locator(".facts")).to_contain_text(json.loads(out)["id"])


@pytest.mark.browser
@pytest.mark.parametrize(
    ("command", "scripted"), [(["revisit", "last"], True), (["nudge", "last", "A fact."], False)]
)
def test_revisit_and_nudge_end_on_then_against_now(branch, seat, live, visit, command, scripted):
    seat()
    branch.decide()
    gates = Gates()
    moved = Script("revise", opinion={"moved_by": "A fact."}, after=gates.after)
    seat(ash=moved, birch=moved, cedar=moved)
    process, url = live(*command)
    page = visit(url, java_script_enabled=scripted)
    expect(node(page, "opinions", "ash")).to_have_attribute("data-state", "working")
    for gate in gates.values():
        gate.set()
    expect(page.locator(".pair .verdict")).to_have_text(["Approve", "Revise"])
    assert process.wait(30) == 0


@pytest.mark.browser
@pytest.mark.parametrize(("ending", "code"), [("a quorum is 2", 3), ("Interrupted", 130)])
def test_a_run_without_a_verdict_says_why(seat, live, visit, ending, code):
    gates = Gates()
    fault = http_error(401) if code == 3 else hang
    seat(ash=Script(), birch=Script(after=gates.after, faults={"opinion": [fault]}))
    process, url = live("decide")
    page = visit(url)
    expect(node(page, "opinions", "ash")).to_have_attribute("data-state", "done")
    gates["opinion"].set()
    if code == 130:
        process.send_signal(signal.SIGINT)
    expect(page.locator("#graph [role=alert]")).to_contain_text(ending)
    expect(page.locator("[data-state=working]")).to_have_count(0)
    expect(page.locator("[data-state=waiting].node")).to_have_count(0)
    expect(page.locator(".node[data-state=failed], [data-tone=bad]")).to_have_count(
        0 if code == 130 else 3
    )
    assert process.wait(30) == code


@pytest.mark.browser
def test_a_quick_run_and_a_rate_limit_each_say_so(seat, live, visit):
    limited = http_error(429, headers={"Retry-After": "100"})
    seat(ash=Script(), cedar=Script(faults={"opinion": [limited]}))
    page = visit(live("decide", "--quick")[1])
    expect(node(page, "opinions", "cedar")).to_contain_text("rate limited or busy · trying again")
    expect(node(page, "reviews", "ash")).to_contain_text("not asked · a quick run")
    expect(page.locator("#chair")).to_contain_text("not asked · a quick run")


@pytest.mark.browser
def test_every_tab_gets_the_record_and_a_reload_names_the_saved_page(seat, live, visit):
    gates = Gates()
    seat(ash=Script(after=gates.after), birch=Script())
    process, url = live("decide", "--quick")
    tabs = [visit(url), visit(url)]
    for tab in tabs:
        tab.evaluate("navigator.serviceWorker.ready.then(() => true)")
    gates["opinion"].set()
    for tab in tabs:
        expect(tab.locator("#saved")).to_be_visible()
    decision = json.loads(process.communicate(timeout=60)[0])["id"]
    expect(tabs[1].locator("#saved")).to_contain_text(f"pages/{decision}.html")
    tabs[0].reload()
    expect(tabs[0].locator("main")).to_contain_text("council view last")


def test_the_review_that_a_dropped_seat_began_is_stopped():
    graph = LiveGraph()
    graph.take(Convened("Why?", [SeatInfo(name="ash", provider="openai")], [], 1, 1))
    graph.take(CallUpdate("ash", "review", "started"))
    assert graph.column("review")[0].state == "working"
    graph.take(CallUpdate("ash", "opinion", "failed"))
    assert "stopped · the seat was dropped" in graph_html(graph)


def test_it_answers_only_on_loopback_to_its_own_name_and_secret(seat, live):
    server = seat(ash=Script(faults={"opinion": [hang]}), birch=Script())
    process, url = live("decide")
    server.wait_for(server.calls)
    address = urlsplit(url)

    def status(path, **headers):
        connection = HTTPConnection(address.netloc, timeout=30)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response.status

    listening = [c for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]
    assert [tuple(each.laddr) for each in listening] == [("127.0.0.1", address.port)]
    assert len(address.path) > 32
    assert status(address.path) == 200
    for path in ("/", "/events", address.path[:-2] + "/", f"{address.path}../README.md"):
        assert status(path) == 404
    assert status(address.path, Host=f"outside.invalid:{address.port}") == 404


@pytest.mark.browser
def test_the_browser_reaches_the_page_with_no_secret_in_its_arguments(
    seat, live, browser, tmp_path, monkeypatch
):
    server = seat(ash=Script(faults={"opinion": [hang]}), birch=Script())
    program, given = tmp_path / "browser", tmp_path / "given"
    program.write_text(f'#!/bin/sh\necho "$@" > {given}\n')
    program.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(program))
    process, url = live("decide")
    server.wait_for(lambda: server.calls() and given.exists() and given.read_text(), seconds=30)
    opened = given.read_text().strip()
    assert urlsplit(url).path.strip("/") not in opened
    file = Path(urlsplit(opened).path)
    assert file.stat().st_mode & 0o077 == 0
    with browser.new_context() as context:
        (page := context.new_page()).goto(opened, wait_until="commit")
        expect(node(page, "opinions", "ash")).to_be_visible()
    process.send_signal(signal.SIGINT)
    assert (process.wait(30), file.exists()) == (130, False)


def test_requests_that_wait_when_the_server_closes_are_answered(project):
    page = LivePage(Workspace.open(project.root))
    page.shutdown()  # as on a busy machine, nothing is accepted for now
    spare, *waiting = [HTTPConnection(page.host, timeout=30) for _ in range(9)]
    spare.connect()
    for connection in waiting:
        connection.request("GET", page.secret)
    page.close()
    spare.close()
    for connection in waiting:
        with connection.getresponse() as response:
            assert b"</html>" in response.read()


def test_with_no_browser_the_record_is_made_and_its_page_named(branch, seat):
    seat()
    result = branch.council("decide", "--live", "--json")
    assert f"pages/{result.json['id']}.html" in result.err


@pytest.mark.parametrize(
    ("mark", "answer"), [("CI", True), ("AI_AGENT", False), ("OPENCODE", False)]
)
def test_an_agent_cannot_agree_to_a_download_by_saying_nothing(monkeypatch, mark, answer):
    async def ask(observer):
        return observer.confirm("Download the model?")

    monkeypatch.setenv(mark, "1")
    answers = []  # in a thread, since Playwright may be running an event loop in this one
    thread = threading.Thread(target=lambda: answers.append(run_with_progress(ask)))
    thread.start()
    thread.join()
    assert answers == [answer]
