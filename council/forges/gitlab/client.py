"""GitLab's REST API: its refusals in plain words."""

import httpx

from council.app.pull_request.forge import Refused
from council.forges.gitlab.variables import TOKEN_VARIABLE
from council.forges.rest import RateLimited, RestClient, retry_after
from council.model.text import clip

_RIGHTS = f"{TOKEN_VARIABLE} needs the scope `api`, and the Reporter role or more in this project."
# GitLab answers 404 for what a token may not see.
_REMEDIES = {401: f"{TOKEN_VARIABLE} is wrong, revoked or expired.", 403: _RIGHTS, 404: _RIGHTS}


class GitLabClient(RestClient):
    name = "GitLab"
    token_remedy = f"Set the variable {TOKEN_VARIABLE}, masked but not protected."
    url_variable = "CI_API_V4_URL"

    def refusal(self, response: httpx.Response) -> Refused:
        status = response.status_code
        if status == 429:
            return RateLimited(self.name, status, retry_after(response))
        cause = f"GitLab answered {status} ({clip(_message(response), 300)})."
        return Refused(cause, _REMEDIES.get(status, ""), status)


def _message(response: httpx.Response) -> str:
    try:
        document = response.json()
        return str(
            document.get("message") or document.get("error_description") or document["error"]
        )
    except (ValueError, LookupError, AttributeError):
        return response.reason_phrase
