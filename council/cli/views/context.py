"""Prints the evidence that `decide` would send."""

from council.app.deliberate.plan import Preview
from council.cli import screen
from council.cli.views.verdict import points
from council.model.evidence import Evidence, Omission
from council.model.text import clip, count, estimate_tokens

_RELATED = 5
_CONSEQUENCE = {None: "", "diff": " (unread: no approval)", "untracked": " (unread: fails --gate)"}


def show_preview(preview: Preview, full: bool) -> None:
    pack = preview.pack
    sizes = [estimate_tokens(item.text) for item in pack.items]
    parts = f", read in {len(pack.parts)} parts" if pack.parts else ""
    total = f"  {count(len(sizes), 'item')}, about {sum(sizes):,} tokens{parts}"
    screen.line(("Evidence", "bold"), total)
    screen.table(
        [
            [(item.id, "id"), item.kind, f"{size:>6,}", _title(item), (_why(item), "dim")]
            for item, size in zip(pack.items, sizes, strict=True)
        ],
        indent=2,
    )
    for item in pack.items if full else ():
        screen.heading(f"{item.id}  {item.title}")
        for row in item.text.split("\n"):
            screen.line(row, indent=2)
    points("Facts from git", [fact.text for fact in pack.facts])
    points("Related files, best first", pack.related[:_RELATED])
    points("Left out or cut", [_omission(each) for each in pack.omitted])
    screen.heading("Panel")
    if not (expected := preview.estimate):
        screen.line("No seat was found, so nothing would be sent.", indent=2)
        return
    screen.table([[each.name, each.spec, each.perspective or ""] for each in preview.members], 2)
    screen.line(f"The evidence would go to {', '.join(preview.recipients)}.", indent=2)
    calls = count(expected.calls, "call")
    screen.line(
        f"Up to {calls}. Estimated cost: {expected.price}.{expected.about_lookups}", indent=2
    )


def _title(item: Evidence) -> str:
    lines = ",".join(f"{first}-{last}" for first, last in item.spans)
    start = f"{item.commit[:7]} " if item.commit and item.kind != "fact" else ""
    return clip(f"{start}{item.title}{f':{lines}' if lines else ''}", 60)


def _why(item: Evidence) -> str:
    notes = [clip(item.why, 90), f"part {item.part}" if item.part else "", "cut" * item.cut]
    return "; ".join(filter(None, notes))


def _omission(omission: Omission) -> str:
    return f"{omission.what}: {omission.reason}{_CONSEQUENCE[omission.unread]}"
