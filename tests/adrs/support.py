from council.adrs.find import find_adrs
from council.repo.repository import Repository

RECORDS = ".council/decisions"


def nygard(title="Use queues", status="Accepted", decision="We will use queues."):
    return (
        f"# 1. {title}\n\nDate: 2021-03-14\n\n## Status\n\n{status}\n\n"
        f"## Context\n\nOrders pile up.\n\n## Decision\n\n{decision}\n"
    )


def search(project, extra=(), at=None):
    """The records by path, and each damaged path's problem."""
    adrs, damage = find_adrs(Repository(project.root), RECORDS, extra, at)
    assert len({adr.id for adr in adrs}) == len(adrs)
    return {adr.id: adr for adr in adrs}, {each.path: each.problem for each in damage}


def found(project, extra=(), at=None):
    adrs, damage = search(project, extra, at)
    assert not damage
    return adrs
