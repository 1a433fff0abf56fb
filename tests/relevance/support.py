"""A shop with ADRs, and the use cases run on it in this process."""

from council.app.check import check
from council.app.due import due
from council.app.requests import SubjectRequest
from council.app.workspace import Workspace


def adr(title, decision, context="The shop has grown.", status="Accepted", more=""):
    stated = f"## Status\n\n{status}\n\n" if status else ""
    return f"# {title}\n\n{stated}## Context\n\n{context}\n\n## Decision\n\n{decision}\n\n{more}"


def named(project, files):
    """The findings on decisions for a staged change, which is then thrown away."""
    project.write(files)
    project.git("add", "-A")
    facts = check(Workspace.open(project.root), SubjectRequest(staged=True)).facts
    project.git("reset", "-q", "--hard")
    return [fact for fact in facts if fact.kind == "decision"]


def reasons(project):
    """By the record's file name without its suffix."""
    found = due(Workspace.open(project.root)).due
    return {x.decision.id.rpartition("/")[2].removesuffix(".md"): x.reasons for x in found}
