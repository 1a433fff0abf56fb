"""Says in words why a file bears on a change."""

import re

from council.evidence.context import EvidenceContext
from council.evidence.past.cochange import Companion
from council.evidence.related.corpus import Corpus
from council.evidence.related.ranking import RelatedFile
from council.evidence.related.to_change import ChangeSearch
from council.source.kinds import module_name, name_of, role
from council.source.words import names, whole_term

_BEST = 6
_OUTRANKED = 3
_RARE = 40  # files; a name in more than these picks out none of them


def explain(
    context: EvidenceContext,
    corpus: Corpus,
    search: ChangeSearch,
    ranked: list[RelatedFile],
    companions: dict[str, Companion],
) -> dict[str, str]:
    """The best files that there is a reason for. Tests and users of the changed code are named
    even when others outrank them."""
    tested = {
        module_name(x.path): x.path for x in context.visible_changes if role(x.path) == "source"
    }
    symbols = [name for name in search.symbols if len(corpus.files_with(whole_term(name))) <= _RARE]
    use = re.compile(rf"\b(?:{'|'.join(map(re.escape, symbols))})\b")
    found: dict[str, str] = {}
    for place, each in enumerate(ranked):
        path, reasons = each.path, []
        if module_name(path) in tested and re.search("(?i)test|spec", name_of(path)):
            reasons.append(f"tests {tested[module_name(path)]}")
        if symbols and each.signals.get("uses_symbols") and role(path) != "changelog":
            used = list(dict.fromkeys(use.findall(context.text_of(path))))
            reasons += [f"uses {', '.join(used[:3])}"] * bool(used)
        if place < _BEST:
            reasons += _from_history(each, companions.get(path))
            reasons = reasons or _shared_names(context, corpus, search, path)
        if reasons and len(found) < _BEST + _OUTRANKED:
            found[path] = "; ".join(reasons)
    return found


def _from_history(related: RelatedFile, companion: Companion | None) -> list[str]:
    reasons = [companion.reason] if companion and 4 * companion.together >= companion.of else []
    if related.signals.get("has_removed_lines"):
        reasons.append("still has lines that the change removes elsewhere")
    return reasons


def _shared_names(
    context: EvidenceContext, corpus: Corpus, search: ChangeSearch, path: str
) -> list[str]:
    if not corpus.length(path):
        return []
    text = context.redact(context.text_of(path), path)  # a password is a name too
    spelled = {name.decode(errors="replace") for name in names(text)}
    shared = sorted(
        (len(corpus.files_with(term)), name)
        for name in spelled
        if "_" in (term := whole_term(name)) and term in search.key_terms
    )
    rare = [name for files, name in shared[:3] if files <= _RARE]
    return [f"shares the name{'s' * (len(rare) > 1)} {', '.join(rare)}"] * bool(rare)
