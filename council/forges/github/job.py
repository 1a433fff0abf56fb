"""One run of the Action: what the runner gave it, and what it hands back."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from council.app.requests import Observer, PanelRequest
from council.forges.github.api import GitHub, Refused
from council.forges.github.inputs import read_inputs, with_settings
from council.forges.github.payloads import read_event
from council.model.errors import CouncilError
from council.privacy.redaction import Redactor
from council.render.urls import RepositoryUrls

_REQUIRED = ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_REPOSITORY")


@dataclass
class JobResult:
    summary: str = ""  # Markdown
    headline: str = ""  # one line for the log
    outputs: dict[str, str] = field(default_factory=lambda: {"verdict": "skipped"})
    warnings: list[str] = field(default_factory=list)
    failure: str = ""  # why the job fails, if it does
    exit_code: int = 0

    def fail(self, reason: str, exit_code: int) -> None:
        if not self.exit_code:
            self.failure, self.exit_code = reason, exit_code


@dataclass(frozen=True)
class Links(RepositoryUrls):
    """Adds what a comment needs to link to this run and to the standing decisions."""

    run: str = ""
    base: str = "HEAD"  # the commit, and the folder in it, where standing decisions are
    records: str = ""


class Job:
    def __init__(self, environ: Mapping[str, str], observer: Observer) -> None:
        if missing := [name for name in _REQUIRED if not environ.get(name)]:
            cause = f"`council github` runs inside GitHub Actions, and {missing[0]} is not set."
            raise CouncilError(cause, "`council init --github` writes the workflow.")
        self.environ = with_settings(environ)
        self.observer = observer
        self.inputs = read_inputs(environ)
        self.event_name = environ["GITHUB_EVENT_NAME"]
        self.event = read_event(Path(environ["GITHUB_EVENT_PATH"]))
        self.server_url = (environ.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
        self.folder = Path(environ.get("GITHUB_WORKSPACE") or ".").resolve()
        self.temp = Path(environ.get("RUNNER_TEMP") or tempfile.mkdtemp(prefix="council-"))
        self.redact = Redactor(environ)
        self.result = JobResult()
        name = environ["GITHUB_REPOSITORY"]
        api_url = environ.get("GITHUB_API_URL") or "https://api.github.com"
        self.github = GitHub(api_url, name, self.inputs.token)
        home = f"{self.server_url}/{name}"
        self.links = Links(home, f"{home}/actions/runs/{environ.get('GITHUB_RUN_ID', '')}")

    def panel(self, fresh: bool = False) -> PanelRequest:
        mode = self.inputs.mode
        return PanelRequest(quick=mode == "quick", deep=mode == "deep", fresh=fresh, commit=False)

    def warn(self, text: str) -> None:
        self.result.warnings.append(text)

    def skip(self, reason: str) -> None:
        self.result.headline = f"Skipped: {reason}"

    @contextmanager
    def attempt(self, consequence: str) -> Iterator[None]:
        """A refusal by GitHub becomes a warning, since the summary and the artifact still stand."""
        try:
            yield
        except Refused as error:
            self.warn(f"{consequence} {error}")
