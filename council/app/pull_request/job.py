"""One CI job: what it is given, and what it reports."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, ValidationError

from council.app.pull_request.forge import Forge, Refused
from council.app.requests import Observer, PanelRequest
from council.model.base import AnyCase, Mode, Model
from council.model.errors import CouncilError
from council.model.evidence import Fact
from council.model.synthesis import PooledFinding
from council.privacy.redaction import Redactor
from council.render.templates import render


class Room(NamedTuple):
    """How much of each list, and of each piece of text, is shown."""

    items: int
    chars: int


_ROOMS = (Room(40, 1000), Room(15, 400), Room(6, 160), Room(2, 80), Room(1, 40))
# The strictest forge allows 65,536 characters. The rest is for the hidden state and the footer.
_MOST_CHARS = 46_000


def split_list(text: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,\n]", text) if item.strip()]


Listed = Annotated[list[str], BeforeValidator(split_list)]


class JobOptions(Model):
    mode: Annotated[Mode, AnyCase] = "standard"
    gate: Annotated[Literal["false", "true", "tripwires"], AnyCase] = "false"
    record: Annotated[Literal["artifact", "branch", "merge"], AnyCase] = "artifact"
    inline: bool = False
    drafts: bool = False
    labels: Listed = []
    skip_labels: Listed = []
    paths: Listed = []
    skip_paths: Listed = []

    @classmethod
    def read(cls, environ: Mapping[str, str], prefix: str, described: Callable[[str], str]) -> Self:
        """Reads each option from a variable. `described` names it as the job's author knows it."""
        given = {name: environ.get(prefix + name.upper(), "").strip() for name in cls.model_fields}
        try:
            options = cls.model_validate({name: text for name, text in given.items() if text})
        except ValidationError as error:
            problem = error.errors()[0]
            name = described(str(problem["loc"][0]))
            raise CouncilError(f"The {name} is wrong.", f"{problem['msg']}.") from None
        if options.gate == "true" and options.mode == "quick":
            raise CouncilError("`gate` needs reviews and a chair, which `mode: quick` skips.")
        return options

    def panel(self, fresh: bool = False) -> PanelRequest:
        mode = self.mode
        return PanelRequest(quick=mode == "quick", deep=mode == "deep", fresh=fresh, commit=False)


@dataclass(frozen=True)
class Remedies:
    """How to mend the job's configuration, in the words of its CI system."""

    no_checkout: str
    no_history: str
    no_key: str
    no_push: str
    no_push_from_fork: str


@dataclass
class JobResult:
    summary: str = ""  # Markdown
    headline: str = ""  # one line for the log
    outputs: dict[str, str] = field(default_factory=lambda: {"verdict": "skipped"})
    warnings: list[str] = field(default_factory=list)
    findings: list[PooledFinding] = field(default_factory=list)  # those that stand
    facts: list[Fact] = field(default_factory=list)
    failure: str = ""  # why the job fails, if it does
    exit_code: int = 0

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def skip(self, reason: str) -> None:
        self.headline = f"Skipped: {reason}"

    def fail(self, reason: str, exit_code: int) -> None:
        if not self.exit_code:
            self.failure, self.exit_code = reason, exit_code

    @contextmanager
    def attempt(self, consequence: str) -> Iterator[None]:
        """Turns a refusal into a warning, since the summary and the artifact still stand."""
        try:
            yield
        except Refused as error:
            self.warn(f"{consequence} {error}")


@dataclass(frozen=True)
class Job:
    """What the CI system gives a job, and the result that the job fills in."""

    forge: Forge
    result: JobResult
    options: JobOptions
    remedies: Remedies
    observer: Observer
    environ: Mapping[str, str]
    folder: Path  # the checkout
    temp: Path
    server_url: str
    git_login: str  # `user:token` for that server, or empty
    actor: str = ""  # who started the job
    default_branch: str = ""
    previous_head: str = ""  # the pull request's head before this push
    test_merge: str = ""  # the forge's trial merge of the head into the base branch
    base_commit: str = ""  # stands for the base branch where `origin` is a fork
    clone_is_reused: bool = False  # its copies of the remote's branches may be out of date
    secrets_withheld: str = ""  # why the job has no secrets, if it has none

    def render(self, template: str, **context: object) -> str:
        """Renders ever shorter versions until one fits, so that a cut never breaks the Markdown."""
        context |= {"forge": self.forge, "remedies": self.remedies}
        for room in _ROOMS:
            text = render(f"pull_request/{template}.md", room=room, **context)
            if len(text) <= _MOST_CHARS:
                break
        return text

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turns an error into the result's failure, and redacts the result's messages."""
        result, redact = self.result, Redactor(self.environ)
        try:
            yield
        except CouncilError as error:
            result.outputs["verdict"] = "none"
            result.fail(str(error), error.exit_code)
        result.warnings = [redact(each) for each in result.warnings]
        result.failure = redact(result.failure)
