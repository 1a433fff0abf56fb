"""Collects evidence in process, as `decide` would."""

import os
from dataclasses import fields as fields_of

from council.evidence.collect import collect
from council.evidence.request import Additions, Attachments, Budget, EvidenceRequest
from council.privacy.ignore import Visibility
from council.privacy.redaction import Redactor
from council.repo.repository import Repository
from council.repo.subject import since_fork, worktree_subject

RECORDS = ".council/decisions"
KEY = "sk-ant-api03-" + "Zq8Lm2Xw9Rt4" * 5


def inquire(project, question=None, base="main", records=RECORDS, **fields):
    repo = Repository(project.root)
    subject = worktree_subject(repo, ".council/decisions")
    subject = since_fork(repo, subject, [base]) if base else subject
    visibility = Visibility(Redactor(os.environ), records, **_take(Visibility, fields))
    attachments = Attachments(**_take(Attachments, fields))
    return repo, EvidenceRequest(subject, visibility, question, attachments=attachments, **fields)


def pack_of(project, question=None, with_history=True, **fields):
    budget, additions = Budget(**_take(Budget, fields)), Additions(**_take(Additions, fields))
    repo, request = inquire(project, question, **fields)
    return collect(repo, request, budget, additions, with_history=with_history)


def _take(kind, fields):
    """Removes and returns the keyword arguments that belong to that dataclass."""
    return {each.name: fields.pop(each.name) for each in fields_of(kind) if each.name in fields}


def of_kind(pack, kind):
    return [item for item in pack.items if item.kind == kind]


def facts(pack, kind):
    return [fact for fact in pack.facts if fact.kind == kind]


def unread(pack):
    return [omission.what for omission in pack.omitted if omission.unread]


def everything(pack):
    return pack.model_dump_json()


def propose(project, files, message="Propose a change"):
    project.git("switch", "-qC", "proposal")
    return project.commit(message, files)


def module(name, functions=12, **bodies):
    return "\n\n".join(
        f"def {name}_{n}(order):\n    {bodies.get(f'f{n}', f'return order.{name}_total * {n}')}\n"
        for n in range(functions)
    )
