"""GitHub's REST API: its rate limits, and its refusals in plain words."""

from time import time

import httpx

from council.app.pull_request.forge import Refused
from council.forges.rest import RateLimited, RestClient, retry_after
from council.model.text import clip


class GitHubClient(RestClient):
    name = "GitHub"
    token_remedy = "Set the `token` input."
    url_variable = "GITHUB_API_URL"
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}

    def refusal(self, response: httpx.Response) -> Refused:
        return _rate_limit(response) or _refusal(response)


def _rate_limit(response: httpx.Response) -> RateLimited | None:
    """Recognizes a rate limit. A 403 without these signs is about permission."""
    status, headers = response.status_code, response.headers
    if status not in (403, 429):
        return None
    if (after := retry_after(response)) is not None:
        return RateLimited(GitHubClient.name, status, after)
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return RateLimited(GitHubClient.name, status, max(0, int(reset) - time()) + 1)
    if status == 429 or "secondary rate limit" in response.text.lower():
        return RateLimited(GitHubClient.name, status, None)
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
