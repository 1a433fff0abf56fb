"""An evidence pack in the terminal."""

from council.app.context import Preview
from council.cli import screen
from council.cli.views.verdict import points
from council.model.text import clip, count, estimate_tokens
from council.render.units import money


def show_preview(preview: Preview, full: bool) -> None:
    pack = preview.pack
    sizes = [estimate_tokens(item.text) for item in pack.items]
    screen.line(("Evidence", "bold"), f"  {count(len(sizes), 'item')}, about {sum(sizes):,} tokens")
    screen.table(
        [
            [(item.id, "id"), item.kind, f"{size:>6,}", clip(item.title, 60), (item.why, "dim")]
            for item, size in zip(pack.items, sizes, strict=True)
        ],
        indent=2,
    )
    for item in pack.items if full else ():
        screen.heading(f"{item.id}  {item.title}")
        for row in item.text.split("\n"):
            screen.line(row, indent=2)
    points("Left out or cut", [f"{each.what}: {each.reason}" for each in pack.omitted])
    screen.heading("Panel")
    if not (expected := preview.estimate):
        screen.line("No seat was found, so nothing would be sent.", indent=2)
        return
    screen.table([[each.name, each.spec, each.perspective or ""] for each in preview.members], 2)
    screen.line(f"The evidence would go to {', '.join(preview.recipients)}.", indent=2)
    cost = f"about {money(expected.cost_usd)}"
    if expected.unpriced:
        unknown = f"price unknown for {', '.join(expected.unpriced)}"
        cost = f"{cost}, and {unknown}" if expected.cost_usd else unknown
    screen.line(f"Up to {count(expected.calls, 'call')}; {cost}.", indent=2)
