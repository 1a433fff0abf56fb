"""Turns a request's subject flags into something to collect evidence about."""

from collections.abc import Sequence
from datetime import date

from council.app.requests import SubjectRequest
from council.app.workspace import Workspace
from council.evidence.request import Attachments, EvidenceRequest
from council.model.errors import CouncilError
from council.model.limits import MAX_ADDED_BYTES, MAX_QUESTION_CHARS
from council.privacy.copies import ChangeRedactor
from council.privacy.ignore import Visibility
from council.repo.subject import Subject, since_fork, staged_subject


def evidence_request_for(
    workspace: Workspace, request: SubjectRequest, hidden: Sequence[str] = ()
) -> EvidenceRequest:
    question = (
        None if request.question is None else user_text(workspace, request.question, "The question")
    )
    if request.no_diff and (question is None or request.base or request.staged):
        raise CouncilError("--no-diff needs a question, and cannot go with --base or --staged.")
    if len(request.context) > MAX_ADDED_BYTES:
        raise CouncilError(
            f"The context is over {MAX_ADDED_BYTES // 10**6} MB.", "Give an excerpt."
        )
    subject = request.subject or subject_of(workspace, request)
    attachments = Attachments(
        files=[workspace.relative(path) for path in request.files],
        notes=[user_text(workspace, note, "A note") for note in request.notes],
        context=request.context.encode(errors="replace").decode(),
        context_command=workspace.settings.context_command,
    )
    visibility = visibility_for(workspace, subject, hidden)
    return EvidenceRequest(subject, visibility, question, not request.no_diff, attachments)


def visibility_for(
    workspace: Workspace, subject: Subject, hidden: Sequence[str] = ()
) -> Visibility:
    """What seats may see of the subject. `hidden` paths are kept from them as if ignored."""
    records = workspace.settings.records
    redact = ChangeRedactor(workspace.redact, workspace.repo, subject.base, subject.tree, records)
    return Visibility(redact, records, hidden, workspace.read_at_commit)


def user_text(workspace: Workspace, text: str, name: str) -> str:
    """Checks and redacts typed text, so that it can be sent and stored."""
    if not text.strip():
        raise CouncilError(f"{name} is empty.")
    if len(text) > MAX_QUESTION_CHARS:
        remedy = "Put long material in a file and pass it with --file or --context."
        raise CouncilError(f"{name} is over {MAX_QUESTION_CHARS:,} characters.", remedy)
    return workspace.redact(text.encode(errors="replace").decode().strip())


def review_date(day: date | None) -> date | None:
    if day and day < date.today():
        raise CouncilError(f"The review date {day} has already passed.")
    return day


def subject_of(workspace: Workspace, request: SubjectRequest) -> Subject:
    repo = workspace.repo
    if request.staged and request.base:
        raise CouncilError("--base and --staged name different changes.", "Use one of them.")
    if request.staged:
        return staged_subject(repo)
    today = workspace.code_today()
    if request.base:
        return since_fork(repo, today, [request.base])
    if request.no_diff or not today.head:
        return today
    try:
        if bases := [*workspace.default_branches]:
            return since_fork(repo, today, bases)
        remedy = "Name the base with --base REF or the `base` setting, or use --staged."
        raise CouncilError("The default branch could not be found.", remedy)
    except CouncilError:
        if request.question is None:
            raise
        return today  # a question can be answered without the branch's diff
