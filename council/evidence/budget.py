"""Fits items to the window, marking every cut."""

from council.model.evidence import Evidence, Omission
from council.model.text import CHARS_PER_TOKEN, estimate_tokens

_ITEM_OVERHEAD = 40
_SMALLEST_EXCERPT = 150


def fit(
    items: list[Evidence], window: int, on_change: bool
) -> tuple[list[Evidence], list[Omission]]:
    """Items keep their order, which is their priority."""
    kept, omitted, left = [], [], window
    for item in items:
        size = estimate_tokens(item.text) + _ITEM_OVERHEAD
        if size > left:
            fits_in_part = left >= _SMALLEST_EXCERPT
            omitted.append(
                Omission(
                    what=item.path or item.title,
                    reason=f"{'cut' if fits_in_part else 'left out'} to fit the window",
                    unread="diff" if on_change and item.kind == "diff" else None,
                )
            )
            if not fits_in_part:
                continue
            item, size = cut(item, left - _ITEM_OVERHEAD), left
        kept.append(item)
        left -= size
    return kept, omitted


def cut(item: Evidence, tokens: int) -> Evidence:
    start = item.text.encode()[: int(tokens * CHARS_PER_TOKEN)].decode(errors="ignore")
    start = start.rpartition("\n")[0] or start
    lines = item.text.count("\n", len(start))
    mark = f"[cut by council to fit: {lines} more lines exist and are not shown]"
    return item.model_copy(update={"text": f"{start}\n{mark}", "cut": True})
