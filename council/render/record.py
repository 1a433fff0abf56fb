"""An entry's README."""

from council.model.entry import Entry
from council.render.templates import render


def entry_readme(entry: Entry, **context: object) -> str:
    text = render(
        f"record/{entry.meta.kind}.md",
        entry=entry,
        meta=entry.meta,
        said=entry.synthesis,
        to_root="../" * (entry.path.count("/") + 1),
        **context,
    )
    return f"{text}\n"
