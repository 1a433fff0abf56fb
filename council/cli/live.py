"""`--live`: serves a page that follows a deliberation and then becomes its record."""

import json
import secrets
import select
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from council.app.log.recording import Recorded
from council.app.requests import Observer
from council.app.site.page import describe_project, pages_folder, write_page
from council.app.workspace import Workspace
from council.cli import screen
from council.cli.browser import open_browser, write_redirect
from council.cli.run_with_progress import INTERRUPTED, run_with_progress
from council.model.errors import CouncilError
from council.model.events import Event
from council.render.html.live import (
    LiveGraph,
    ended_worker,
    graph_html,
    live_html,
    with_saved_notice,
)

_FRAME_SECONDS = 0.2
# How long the end waits for a page to hear of it. One without JavaScript asks every 2 s.
_LINGER_SECONDS = 5.0
_RELOAD_SECONDS = 15.0  # the most that an open tab gets to fetch the record
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def run_with_page(
    work: Callable[[Observer], Awaitable[Recorded]], workspace: Workspace
) -> Recorded:
    """Runs a deliberation while both the terminal and a browser follow it."""
    with closing(LivePage(workspace)) as page:
        try:
            recorded = run_with_progress(work, page)
        except CouncilError as error:
            page.show_failure(str(error))
            raise
        except KeyboardInterrupt:
            page.show_failure(INTERRUPTED, interrupted=True)
            raise
        page.show_record(recorded.entry.meta.decision)
    return recorded


class LivePage(ThreadingTCPServer):
    """Serves the page on loopback, and answers only to its own host name and a secret path."""

    request_queue_size = 128  # a browser opens more connections at once than the default of 5

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        workspace.repo.cache_dir.mkdir(exist_ok=True)
        self.project = describe_project(workspace)
        self.pages = pages_folder(workspace)
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.secret = f"/{secrets.token_urlsafe(24)}/"
        self.lock = threading.Lock()  # for the graph and the count of tabs
        self.tabs = 0  # those that follow the run, and have yet to be sent its end
        self.graph = LiveGraph()
        self.record: str | None = None
        self.ended = threading.Event()
        self.end_was_sent = self.closing = False
        self.last_visit: float | None = None
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        url = f"http://{self.host}{self.secret}"
        screen.line("Live  ", (url, "id"), err=True)
        self._redirect = write_redirect(url, workspace.repo.cache_dir)
        self._browser = open_browser(self._redirect.as_uri())

    def __call__(self, event: Event) -> None:
        with self.lock:
            self.graph.take(event)

    def show_record(self, decision: str) -> None:
        """Replaces the live page with the record's. A failure only warns, as the record is safe."""
        try:
            page, file = write_page(self._workspace, decision)
        except (CouncilError, OSError) as error:
            failure = f"The decision is recorded, but its page could not be made: {error}"
            screen.warn(failure)
            self.show_failure(failure)
            return
        screen.line("Page  ", (str(file), "id"), err=True)
        self.record = with_saved_notice(page.html, file)
        self._end(_LINGER_SECONDS)

    def show_failure(self, failure: str, interrupted: bool = False) -> None:
        with self.lock:
            self.graph.failure = self._workspace.redact(failure)
            self.graph.interrupted = interrupted
        self._end(2 * _FRAME_SECONDS if interrupted else _LINGER_SECONDS)

    def count_tabs(self, change: int) -> None:
        with self.lock:
            self.tabs += change

    def close(self) -> None:
        """Answers the requests that have arrived, since closing the socket would reset them."""
        self._redirect.unlink(missing_ok=True)
        self.ended.set()
        self.closing = True
        self.shutdown()
        for _ in range(self.request_queue_size):
            if select.select([self], [], [], 0)[0]:
                self.handle_request()
        self.server_close()  # waits for the handlers

    def _end(self, timeout: float) -> None:
        """Waits until the end has been sent, and to every tab that followed the run."""
        self.ended.set()
        start = time.monotonic()
        while (waited := time.monotonic() - start) < (_RELOAD_SECONDS if self.record else timeout):
            unsent = not self.end_was_sent and waited < timeout and self._watched()
            if not unsent and self.tabs <= 0:
                return
            time.sleep(0.02)

    def _watched(self) -> bool:
        """Whether a page is open, or a browser is on its way."""
        if self.last_visit is None:
            return self._browser.poll() in (None, 0)
        return time.monotonic() - self.last_visit < _LINGER_SECONDS


class _Handler(BaseHTTPRequestHandler):
    server: LivePage
    timeout = 10

    def handle(self) -> None:
        # A browser keeps spare connections open, and the end of the run must not wait for them.
        while not select.select([self.connection], [], [], _FRAME_SECONDS)[0]:
            if self.server.closing:
                return
        with suppress(OSError):  # the tab was closed
            super().handle()

    def do_GET(self) -> None:
        live = self.server
        secret, rest = self.path[: len(live.secret)], self.path[len(live.secret) :]
        known = secrets.compare_digest(secret.encode(), live.secret.encode())
        answers = {"": self._page, "events": self._stream, "ended.js": self._worker}
        answer = answers.get(rest.partition("?")[0])
        if known and answer and self.headers["Host"] == live.host:
            answer()
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _worker(self) -> None:
        self._answer("text/javascript", ended_worker(self.server.project, self.server.pages))

    def _page(self) -> None:
        live = self.server
        live.last_visit = time.monotonic()
        with live.lock:
            record, failure = live.record, live.graph.failure
            html = record or live_html(live.graph, live.project, live.pages)
        self._answer("text/html", html)
        if record:
            live.count_tabs(-1)
        if record or failure:
            live.end_was_sent = True

    def _stream(self) -> None:
        live = self.server
        live.count_tabs(+1)
        try:
            self._answer("text/event-stream", "")
            while not live.ended.is_set():
                self._send_graph("message")
                live.ended.wait(_FRAME_SECONDS)
            if live.record:
                self._send_graph("recorded")
            elif live.graph.failure:
                self._send_graph("failed")
                live.end_was_sent = True
        finally:
            if not live.record:  # or the tab still has to fetch the record
                live.count_tabs(-1)

    def _send_graph(self, event: str) -> None:
        with self.server.lock:
            html = graph_html(self.server.graph)
        self.wfile.write(f"event: {event}\ndata: {json.dumps(html)}\n\n".encode())
        self.server.last_visit = time.monotonic()

    def _answer(self, content_type: str, body: str) -> None:
        self.send_response(HTTPStatus.OK)
        for name, value in {"Content-Type": f"{content_type}; charset=utf-8", **_HEADERS}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *arguments: object) -> None:
        pass
