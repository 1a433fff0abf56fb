"""The diff with nothing added, against which a backtest measures the rest of the evidence."""

from council.evidence.collect import changes_of
from council.evidence.context import EvidenceContext
from council.evidence.diff.items import diff_item, one_line_items
from council.evidence.packing.triage import triage
from council.evidence.request import EvidenceRequest
from council.model.evidence import EvidencePack
from council.repo.repository import Repository


def bare_diff(repo: Repository, request: EvidenceRequest, full: EvidencePack) -> EvidencePack:
    """The hunks of the change that `full` is about, redacted, with five lines around each edit."""
    with EvidenceContext(repo, request, changes_of(repo, request)) as context:
        triaged = triage(context)
        items = [*map(diff_item, triaged.read), *one_line_items(triaged.summarised)]
        items = [x.model_copy(update={"id": f"E{n}"}) for n, x in enumerate(items, 1)]
        unread = [each for each in full.omitted if each.unread]
        return context.screen(EvidencePack(items=items, anchor=full.anchor, omitted=unread))
