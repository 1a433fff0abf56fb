"""A few lines on what the project is, for a seat that has never seen it."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from council.evidence.collectors.protocol import CollectorContext
from council.evidence.diff.items import top_folder
from council.evidence.related.excerpts import DECORATION
from council.evidence.related.passages import lines_item
from council.model.evidence import Evidence, file_lines
from council.model.text import count
from council.source.kinds import language, role

_README_SEARCHED = 100
_README_LINES = 6


def project_profile(context: CollectorContext) -> list[Evidence]:
    if not context.question:
        return []
    paths = context.corpus.paths
    languages = Counter(filter(None, map(language, paths)))
    folders = Counter(top_folder(path) for path in paths if "/" in path)
    manifests = sorted((x for x in paths if role(x) == "manifest"), key=lambda x: x.count("/"))
    facts = {
        "Languages": [f"{name} ({count(n, 'file')})" for name, n in languages.most_common(5)],
        "Manifests": manifests[:6],
        "Folders": [f"{name} ({count(n, 'file')})" for name, n in folders.most_common(10)],
    }
    text = "\n".join(f"{name}: {', '.join(values)}" for name, values in facts.items() if values)
    why = "says what the project is made of"
    return [Evidence(kind="profile", title="Project profile", why=why, text=text)] * bool(text)


def readme(context: CollectorContext) -> Iterator[Evidence]:
    """Shows the README's first lines of prose, without its badges and pictures."""
    paths = context.corpus.paths if context.question else []
    found = [x for x in paths if x.lower().partition(".")[0] == "readme" and "/" not in x]
    for path in sorted(found, key=len)[:1]:
        if context.corpus.length(path) and path not in context.request.attachments.files:
            prose = (
                line.number
                for line in file_lines(context.text_of(path))[:_README_SEARCHED]
                if re.search(r"\w", line.text) and not DECORATION.match(line.text)
            )
            if lines := list(islice(prose, _README_LINES)):
                item = lines_item(context, path, lines, "says what the project is")
                yield item.model_copy(update={"kind": "readme"})
