"""What the forges' REST APIs have in common: paging, retries and rate limits."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from time import sleep
from typing import TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception

from council import network
from council.app.pull_request.forge import Refused
from council.model.errors import CouncilError

T = TypeVar("T")

_TRIES = 3
_WAIT_BUDGET = 120  # seconds that a whole run may spend waiting
_FIRST_WAIT_IF_UNTOLD = 60


class RateLimited(Refused):
    def __init__(self, forge: str, status: int, wait: float | None) -> None:
        super().__init__(f"{forge}'s rate limit was reached.", "Run the job again later.", status)
        self.wait = wait  # None when the forge does not say how long


class RestClient(ABC):
    """Sends requests to paths below `root`. A subclass says how its forge refuses them."""

    name: str
    token_remedy: str  # how to supply a token
    url_variable: str  # where `root` comes from
    headers: Mapping[str, str] = {}

    def __init__(self, root: str, token: str) -> None:
        self._root = root
        self._token = token
        self._wait_budget: float = _WAIT_BUDGET
        self._limited: Refused | None = None

    @abstractmethod
    def refusal(self, response: httpx.Response) -> Refused:
        """Explains an unsuccessful response. `RateLimited` means that it is worth waiting."""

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
        headers = {**self.headers, "Authorization": f"Bearer {self._token}"}
        return network.client(headers, follow_redirects=True, timeout=30)

    def _send(self, method: str, url: httpx.URL, body: object = None) -> httpx.Response:
        if not self._token:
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
        if not response.is_success:
            raise self.refusal(response)
        return response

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


def retry_after(response: httpx.Response) -> int | None:
    """The seconds that a response asks to wait, if it says."""
    seconds = response.headers.get("retry-after", "")
    return int(seconds) if seconds.isdecimal() else None


def checked_token(text: str, source: str) -> str:
    """Strips a token, and refuses one that cannot go in a header. `source` says where it is set."""
    if not re.fullmatch(r"[!-~]*", text.strip()):
        raise CouncilError(f"{source} holds a space or a character outside ASCII.")
    return text.strip()
