"""A decision is due when most of the code that it was about has been replaced.

An ADR is not: it states a rule, which may well outlast the lines that first followed it.
"""

from collections.abc import Iterator

from council.model.due import DueReason
from council.model.text import count
from council.staleness.change_fate import MOST_EXAMINED, MOSTLY, ChangeFate
from council.staleness.context import RuleContext
from council.staleness.history_reader import DecisionHistory

_FEWEST_LINES = 8  # below this, "most of its lines" is an ordinary edit


def find(context: RuleContext) -> Iterator[DueReason]:
    if context.decision.adr or not context.span.touches or context.is_undone:
        return
    if context.fate:
        yield from _change_rewritten(context.span, context.fate)
    else:
        yield from _paths_rewritten(context.span, context.file_count)


def _change_rewritten(span: DecisionHistory, fate: ChangeFate) -> Iterator[DueReason]:
    added = fate.total_added
    if added >= _FEWEST_LINES and (lost := fate.total_lost) >= added * MOSTLY:
        last = max(span.since[:MOST_EXAMINED], key=fate.lines_removed_by)
        culprit = span.past.named(last)
        text = f"{lost} of the {added} lines that it added are gone, most through {culprit}."
        yield DueReason("churn", "rewritten", text, last.sha)


def _paths_rewritten(span: DecisionHistory, governed: int) -> Iterator[DueReason]:
    older = {path: touches for path, touches in span.touches.items() if touches[-1].before}
    files = governed - (len(span.touches) - len(older))
    if not older or len(older) < files * MOSTLY:
        return
    then = changed = 0
    for touches in older.values():
        edit = span.past.edit(touches[-1].before, touches[0].after)
        then += span.past.lines(touches[-1].before).total()
        changed += max(edit.removed.total(), edit.added.total() // 3)
    share = changed / max(1, then) * len(older) / max(files, len(older))
    if changed >= _FEWEST_LINES and share >= MOSTLY:
        last = span.since[0]
        many = count(len(span.since), "commit")
        text = f"Most of the code it governs has changed, in {many} up to {span.past.named(last)}."
        yield DueReason("churn", f"churn:{span.start.id if span.start else ''}", text, last.sha)
