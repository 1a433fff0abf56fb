"""An entry's README."""

from posixpath import relpath

from council.model.comparison import Comparison
from council.model.entry import Entry
from council.render.templates import render

_TEMPLATES = dict.fromkeys(("decide", "revisit", "nudge"), "verdict") | dict.fromkeys(
    ("accept", "reject", "retire"), "ruling"
)


def entry_readme(entry: Entry, earlier: Entry | None, comparison: Comparison | None) -> str:
    text = render(
        f"record/{_TEMPLATES.get(entry.meta.kind, entry.meta.kind)}.md",
        entry=entry,
        meta=entry.meta,
        synthesis=entry.synthesis,
        earlier=earlier,
        comparison=comparison,
        to_earlier=earlier and relpath(f"/{earlier.path}", f"/{entry.path}"),
        to_root="../" * (entry.path.count("/") + 1),
    )
    return f"{text}\n"


def entry_details(entry: Entry) -> str:
    """The opinions and the list of evidence, to which the README only links."""
    return render("record/details.md", entry=entry, meta=entry.meta)
