"""Collects evidence in process, as `decide` would."""

import os

from council.evidence.collect import collect
from council.evidence.request import EvidenceRequest
from council.privacy.redaction import Redactor
from council.repo.repository import Repository
from council.repo.subject import since_fork, worktree_subject

RECORDS = ".council/decisions"
KEY = "sk-ant-api03-" + "Zq8Lm2Xw9Rt4" * 5


def inquire(project, question=None, base="main", records=RECORDS, **fields):
    repo = Repository(project.root)
    subject = worktree_subject(repo, ".council/decisions")
    subject = since_fork(repo, subject, [base]) if base else subject
    return repo, EvidenceRequest(subject, Redactor(os.environ), records, question, **fields)


def pack_of(project, question=None, **fields):
    return collect(*inquire(project, question, **fields))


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
