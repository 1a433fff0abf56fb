"""What the forges' REST APIs have in common: paging, retries and rate limits."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from time import sleep, time
from typing import TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception

from council import network
from council.app.pull_request.forge import Refused
from council.model.errors import CouncilError
from council.model.text import clip

T = TypeVar("T")

_TRIES = 3
_WAIT_BUDGET = 120  # seconds that a whole run may spend waiting
_FIRST_WAIT_IF_UNTOLD = 60


class RateLimited(Refused):
    def __init__(self, forge: str, status: int, wait: float | None) -> None:
        super().__init__(f"{forge}'s rate limit was reached.", "Run the job again later.", status)
        self.wait = wait  # None when the forge does not say how long


class RestClient(ABC):
    """Sends requests to paths below `root`. A subclass names its forge and the remedies."""

    name: str
    token_remedy: str  # how to supply a token
    url_variable: str  # where `root` comes from
    headers: Mapping[str, str] = {}

    def __init__(self, root: str, token: str) -> None:
        self._root = root
        self.token = token
        self._wait_budget: float = _WAIT_BUDGET
        self._limited: Refused | None = None

    @abstractmethod
    def remedy(self, response: httpx.Response) -> str:
        """Says how to mend what an unsuccessful response complains of, if that is known."""

    def get(self, kind: type[T], path: str, **query: str | int) -> T:
        return self._parsed(kind, self._send("GET", httpx.URL(self._root + path, params=query)))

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
            yield from self._parsed(list[kind], response)  # type: ignore[valid-type]
            if "next" not in response.links:
                return
            # The host stays ours whatever the link says, since the token goes with the request.
            url = url.copy_with(raw_path=httpx.URL(response.links["next"]["url"]).raw_path)

    def write(self, kind: type[T], method: str, path: str, **body: object) -> T:
        return self._parsed(kind, self._send(method, httpx.URL(self._root + path), body))

    def download(self, path: str) -> bytes:
        """Downloads a file. httpx drops the token when a redirect leads to another host."""
        return self._send("GET", httpx.URL(self._root + path)).content

    @cached_property
    def _client(self) -> httpx.Client:
        headers = {**self.headers, "Authorization": f"Bearer {self.token}"}
        return network.client(headers, follow_redirects=True, timeout=30)

    def _send(self, method: str, url: httpx.URL, body: object = None) -> httpx.Response:
        if not self.token:
            raise Refused(f"There is no token for {self.name}.", self.token_remedy)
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
        except RateLimited as error:
            self._limited = error
            raise

    def _send_once(self, method: str, url: httpx.URL, body: object) -> httpx.Response:
        try:
            response = self._client.request(method, url, json=body)
        except network.SetupError as error:
            raise Refused(f"{url.host} could not be reached: {error}.") from None
        except httpx.RequestError as error:
            raise Refused(f"{url.host} could not be reached ({type(error).__name__}).") from None
        if response.is_success:
            return response
        status = response.status_code
        cause = f"{self.name} answered {status} ({_message(response)})."
        raise _rate_limit(self.name, response) or Refused(cause, self.remedy(response), status)

    def _parsed(self, kind: type[T], response: httpx.Response) -> T:
        try:
            return TypeAdapter(kind).validate_json(response.content)
        except ValidationError:
            cause = f"{response.url.host} did not answer as {self.name}'s API does."
            raise Refused(cause, f"Check {self.url_variable} and any proxy.") from None

    def _should_stop(self, state: RetryCallState) -> bool:
        return state.attempt_number >= _TRIES or state.upcoming_sleep > self._wait_budget

    def _sleep(self, seconds: float) -> None:
        self._wait_budget -= seconds
        sleep(seconds)


def _can_retry(method: str, error: BaseException) -> bool:
    if isinstance(error, RateLimited):
        return True
    is_temporary = isinstance(error, Refused) and (error.status is None or error.status >= 500)
    return is_temporary and method != "POST"  # a POST that failed midway may have taken effect


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    retries = state.attempt_number - 1
    if isinstance(error, RateLimited):
        return _FIRST_WAIT_IF_UNTOLD << retries if error.wait is None else error.wait
    return retries + 0.5


def _rate_limit(forge: str, response: httpx.Response) -> RateLimited | None:
    """Recognizes a rate limit. A 403 without these signs is about permission."""
    status, headers = response.status_code, response.headers
    if status not in (403, 429):
        return None
    if (after := headers.get("retry-after", "")).isdecimal():
        return RateLimited(forge, status, int(after))
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return RateLimited(forge, status, max(0, int(reset) - time()) + 1)
    if status == 429 or "secondary rate limit" in response.text.lower():
        return RateLimited(forge, status, None)
    return None


def _message(response: httpx.Response) -> str:
    try:
        document = response.json()
        summary = document.get("message") or document.get("error_description") or document["error"]
        errors = document.get("errors") or []
        details = [each.get("message", "") if isinstance(each, dict) else each for each in errors]
        return clip("; ".join(filter(None, [str(summary), *details])), 300)
    except (ValueError, LookupError, AttributeError, TypeError):
        return response.reason_phrase


def checked_token(text: str, source: str) -> str:
    """Strips a token, and refuses one that cannot go in a header. `source` says where it is set."""
    if not re.fullmatch(r"[!-~]*", text.strip()):
        raise CouncilError(f"{source} holds a space or a character outside ASCII.")
    return text.strip()
