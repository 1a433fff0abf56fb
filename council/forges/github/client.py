"""GitHub's REST API for one repository: paging, rate limits, and refusals in plain words."""

from collections.abc import Iterator
from functools import cached_property
from time import sleep, time
from typing import TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception

from council.app.pull_request.forge import Refused
from council.model.text import clip
from council.version import VERSION

T = TypeVar("T")

_TRIES = 3
_WAIT_BUDGET = 120  # seconds that a whole run may spend waiting
_SECONDARY_LIMIT_WAIT = 60


class _RateLimited(Refused):
    def __init__(self, status: int, wait: float | None) -> None:
        super().__init__("GitHub's rate limit was reached.", "Run the job again later.", status)
        self.wait = wait  # None when GitHub does not say how long


class GitHubClient:
    def __init__(self, api_url: str, repository: str, token: str) -> None:
        self._root = f"{api_url.rstrip('/')}/repos/{repository}"
        self._token = token
        self._wait_budget: float = _WAIT_BUDGET
        self._limited: Refused | None = None

    def get(self, kind: type[T], path: str, **query: str | int) -> T:
        return _parsed(kind, self._send("GET", httpx.URL(self._root + path, params=query)))

    def find(self, kind: type[T], path: str) -> T | None:
        """Like `get`, but returns None for something that does not exist."""
        try:
            return self.get(kind, path)
        except Refused as error:
            if error.status == 404:
                return None
            raise

    def each(self, kind: type[T], path: str, **query: str | int) -> Iterator[T]:
        """Lists items, fetching each page only when the one before has been used up."""
        url = httpx.URL(self._root + path, params={**query, "per_page": 100})
        while True:
            response = self._send("GET", url)
            yield from _parsed(list[kind], response)  # type: ignore[valid-type]
            if "next" not in response.links:
                return
            # The host stays ours whatever the link says, since the token goes with the request.
            url = url.copy_with(raw_path=httpx.URL(response.links["next"]["url"]).raw_path)

    def write(self, kind: type[T], method: str, path: str, **body: object) -> T:
        return _parsed(kind, self._send(method, httpx.URL(self._root + path), body))

    def download(self, path: str) -> bytes:
        """Downloads a file. httpx drops the token when a redirect leads to another host."""
        return self._send("GET", httpx.URL(self._root + path)).content

    @cached_property
    def _client(self) -> httpx.Client:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self._token}",
            "User-Agent": f"git-council/{VERSION}",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        return httpx.Client(headers=headers, follow_redirects=True, timeout=30)

    def _send(self, method: str, url: httpx.URL, body: object = None) -> httpx.Response:
        if not self._token:
            raise Refused("There is no token for GitHub.", "Set the `token` input.")
        if self._limited:  # carrying on while limited can get a token banned
            raise self._limited
        retrying = Retrying(
            retry=retry_if_exception(lambda error: _can_retry(method, error)),
            wait=_wait,
            stop=self._should_stop,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(self._send_once, method, url, body)
        except _RateLimited as error:
            self._limited = error
            raise

    def _send_once(self, method: str, url: httpx.URL, body: object) -> httpx.Response:
        try:
            response = self._client.request(method, url, json=body)
        except httpx.RequestError as error:
            raise Refused(f"{url.host} could not be reached ({type(error).__name__}).") from None
        if not response.is_success:
            raise _rate_limit(response) or _refusal(response)
        return response

    def _should_stop(self, state: RetryCallState) -> bool:
        return state.attempt_number >= _TRIES or state.upcoming_sleep > self._wait_budget

    def _sleep(self, seconds: float) -> None:
        self._wait_budget -= seconds
        sleep(seconds)


def _can_retry(method: str, error: BaseException) -> bool:
    if isinstance(error, _RateLimited):
        return True
    is_temporary = isinstance(error, Refused) and (error.status is None or error.status >= 500)
    return is_temporary and method != "POST"  # a POST that failed midway may have taken effect


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    retries = state.attempt_number - 1
    if isinstance(error, _RateLimited):
        return _SECONDARY_LIMIT_WAIT << retries if error.wait is None else error.wait
    return retries + 0.5


def _rate_limit(response: httpx.Response) -> _RateLimited | None:
    """Recognizes a rate limit. A 403 without these signs is about permission."""
    status, headers = response.status_code, response.headers
    if status not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return _RateLimited(status, int(after))
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return _RateLimited(status, max(0, int(reset) - time()) + 1)
    if status == 429 or "secondary rate limit" in response.text.lower():
        return _RateLimited(status, None)
    return None


def _refusal(response: httpx.Response) -> Refused:
    status = response.status_code
    try:
        document = response.json()
        errors = document.get("errors") or []
        details = [each.get("message", "") if isinstance(each, dict) else each for each in errors]
        message = "; ".join(filter(None, [document["message"], *details]))
    except (ValueError, LookupError, AttributeError, TypeError):
        message = response.reason_phrase
    needed = response.headers.get("x-accepted-github-permissions") if status == 403 else None
    remedy = f"Under the workflow's `permissions`, grant {needed}." if needed else ""
    return Refused(f"GitHub answered {status} ({clip(message, 300)}).", remedy, status)


def _parsed(kind: type[T], response: httpx.Response) -> T:
    try:
        return TypeAdapter(kind).validate_json(response.content)
    except ValidationError:
        cause = f"{response.url.host} did not answer as GitHub's API does."
        raise Refused(cause, "Check GITHUB_API_URL and any proxy.") from None
