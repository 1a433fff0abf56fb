"""GitHub's REST API for one repository: paging, rate limits, and refusals in plain words."""

from collections.abc import Iterator
from functools import cached_property
from time import sleep, time
from typing import TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError

from council.model.errors import CouncilError
from council.model.text import clip
from council.version import VERSION

T = TypeVar("T")

_TRIES = 3
_PATIENCE = 120  # seconds that a whole run may spend waiting
_SECONDARY_LIMIT_WAIT = 60


class Refused(CouncilError):
    """GitHub did not do what was asked. `status` is None when it gave no usable answer."""

    def __init__(self, message: str, remedy: str = "", status: int | None = None) -> None:
        super().__init__(message, remedy)
        self.status = status


class GitHub:
    def __init__(self, api_url: str, repository: str, token: str) -> None:
        self._root = f"{api_url.rstrip('/')}/repos/{repository}"
        self._token = token
        self._patience: float = _PATIENCE
        self._limited: Refused | None = None

    def get(self, kind: type[T], path: str, **query: str | int) -> T:
        return _parsed(kind, self._send("GET", httpx.URL(self._root + path, params=query)))

    def each(self, kind: type[T], path: str, **query: str | int) -> Iterator[T]:
        """Items of a list. A page is fetched only when the one before has been used up."""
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
        """httpx drops the token when the redirect leads to another host."""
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
        for attempt in range(_TRIES):
            # A POST that failed midway may have taken effect, so it is not sent again.
            wait = None if method == "POST" else attempt + 0.5
            limit = None
            try:
                response = self._client.request(method, url, json=body)
            except httpx.RequestError as error:
                failure = Refused(f"{url.host} could not be reached ({type(error).__name__}).")
            else:
                if response.is_success:
                    return response
                limit = _rate_limit_wait(response, attempt)
                failure = _refusal(response, limited=limit is not None)
                wait = wait if limit is None and response.is_server_error else limit
            if wait is None or wait > self._patience or attempt == _TRIES - 1:
                break
            self._patience -= wait
            sleep(wait)
        self._limited = failure if limit is not None else None
        raise failure


def _rate_limit_wait(response: httpx.Response, attempt: int) -> float | None:
    """None unless the response is a rate limit; a 403 without these signs is about permission."""
    if response.status_code not in (403, 429):
        return None
    headers = response.headers
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(0, int(reset) - time()) + 1
    if response.status_code == 429 or "secondary rate limit" in response.text.lower():
        return _SECONDARY_LIMIT_WAIT << attempt
    return None


def _refusal(response: httpx.Response, limited: bool) -> Refused:
    status = response.status_code
    if limited:
        return Refused("GitHub's rate limit was reached.", "Run the job again later.", status)
    try:
        document = response.json()
        errors = document.get("errors") or []
        details = [each.get("message", "") if isinstance(each, dict) else each for each in errors]
        said = "; ".join(filter(None, [document["message"], *details]))
    except (ValueError, LookupError, AttributeError, TypeError):
        said = response.reason_phrase
    needed = response.headers.get("x-accepted-github-permissions") if status == 403 else None
    remedy = f"Under the workflow's `permissions`, grant {needed}." if needed else ""
    return Refused(f"GitHub answered {status} ({clip(said, 300)}).", remedy, status)


def _parsed(kind: type[T], response: httpx.Response) -> T:
    try:
        return TypeAdapter(kind).validate_json(response.content)
    except ValidationError:
        cause = f"{response.url.host} did not answer as GitHub's API does."
        raise Refused(cause, "Check GITHUB_API_URL and any proxy.") from None
