"""Says in words why a file bears on a change."""

import re

from council.evidence.context import EvidenceContext
from council.evidence.past.cochange import Companion
from council.evidence.related.corpus import Corpus
from council.evidence.related.ranking import RelatedFile
from council.evidence.related.to_change import ChangeSearch
from council.source.kinds import is_legal_notice, module_name, name_of, role
from council.source.resolve import is_built_in
from council.source.words import names, whole_term

_BEST = 6
_OUTRANKED = 3
_FILES_WITH_A_NAME = 40
_FILES_WITH_A_WORD = 6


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
    symbols = [name for name in search.symbols if _is_distinctive(name, corpus)]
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
        if reasons and not is_legal_notice(path) and len(found) < _BEST + _OUTRANKED:
            found[path] = "; ".join(reasons)
    return found


def _is_distinctive(name: str, corpus: Corpus) -> bool:
    """Whether a file that holds this name probably means the changed symbol."""
    term = whole_term(name)
    most = _FILES_WITH_A_NAME if "_" in term else _FILES_WITH_A_WORD
    is_common = is_built_in(name) or term.startswith("test")
    return not is_common and len(corpus.files_with(term)) <= most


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
        if (term := whole_term(name)) in search.rare_names
    )
    rare = [name for _, name in shared[:3]]
    return [f"shares the name{'s' * (len(rare) > 1)} {', '.join(rare)}"] * bool(rare)
