"""The files that a change may have forgotten, or may break."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from heapq import nlargest
from math import expm1, log1p, sqrt

from council.evidence.context import EvidenceContext
from council.evidence.past.cochange import Companion, focused_commits, present_names
from council.evidence.past.provenance import Origin
from council.evidence.related.ranking import Scores, Search, Signals, damped, rooted
from council.evidence.related.weights import CHANGE_WEIGHTS
from council.history import PastCommit
from council.source.kinds import (
    folder_of,
    generated_kind,
    is_legal_notice,
    module_name,
    name_of,
    role,
)
from council.source.resolve import is_built_in
from council.source.words import names, term_counts, terms, whole_term

_FILES = 40
_LINES_A_FILE = 600
_TERMS = 160
_RARE = 15  # files
_FILES_WITH_A_NAME = 40
_FILES_WITH_A_WORD = 6
_BEST = 6
_OUTRANKED = 3
_SEVERAL_WORDS = re.compile(r"[a-z]{2}_[a-z]{2}")
_FRAGMENT = re.compile(r"\w[\w.:/@=<>-]{2,120}\w")


class ChangeSearch(Search):
    weights = CHANGE_WEIGHTS

    def __init__(
        self, context: EvidenceContext, origins: list[Origin], companions: dict[str, Companion]
    ) -> None:
        super().__init__(context)
        self._origins, self._companions = origins, companions
        self._changes = [x for x in context.visible_changes if not generated_kind(x.path)][:_FILES]
        self._core = [x for x in self._changes if role(x.path) != "changelog"] or self._changes
        self._roles = {role(change.path) for change in self._changes}
        added, removed = self._lines("+"), self._lines("-")
        self._added_rows = _distinct(added) - _distinct(removed)
        self._removed_rows = _distinct(removed) - _distinct(added)
        self._removed_fragments = _replaced_fragments(removed, added)
        self._added, self._removed = term_counts(added), term_counts(removed)
        self._edited = _top_terms(self._added + self._removed)

    @cached_property
    def reasons(self) -> dict[str, str]:
        """The best files that there is a reason for. Tests and users of the changed code are named
        even when others outrank them."""
        changed = (change.path for change in self._context.visible_changes)
        tested = {module_name(path): path for path in changed if role(path) == "source"}
        symbols = list(filter(self._is_distinctive, self._symbols))
        use = re.compile(rf"\b(?:{'|'.join(map(re.escape, symbols))})\b")
        found: dict[str, str] = {}
        for place, (path, signals) in enumerate(self.ranked.items()):
            reasons = []
            if module_name(path) in tested and re.search("(?i)test|spec", name_of(path)):
                reasons.append(f"tests {tested[module_name(path)]}")
            if symbols and signals.get("uses_symbols") and role(path) != "changelog":
                used = list(dict.fromkeys(use.findall(self._context.text_of(path))))
                reasons += [f"uses {', '.join(used[:3])}"] * bool(used)
            if place < _BEST:
                companion = self._companions.get(path)
                if companion and 4 * companion.together >= companion.of:
                    reasons.append(companion.reason)
                if signals.get("has_removed_lines"):
                    reasons.append("still has lines that the change removes elsewhere")
                reasons = reasons or self._shared_names(path)
            if reasons and not is_legal_notice(path) and len(found) < _BEST + _OUTRANKED:
                found[path] = "; ".join(reasons)
        return found

    @cached_property
    def _symbols(self) -> list[str]:
        """The functions, types and constants whose definition or body the change edits."""
        parsed = self._context.parsed_changes
        changed = (x for each in parsed for x in (*each.removed, *each.touched))
        found = (x.name for x in changed if x.kind != "value" or x.name[0].isupper())
        named = (name for name in found if len(name) > 2 and not name.startswith("__"))
        return list(dict.fromkeys(named))[:_TERMS]

    @cached_property
    def key_terms(self) -> dict[str, float]:
        """What to look for in a related file, with each term's weight."""
        found = {term: self._corpus.rarity(term) / 3 for term in self._edited}
        return found | {term: 2 * self._corpus.rarity(term) for term in self._symbol_terms}

    @cached_property
    def rare_names(self) -> dict[str, float]:
        """The key terms that are names of several words, found in few files and in no library."""
        return {
            term: weight
            for term, weight in self.key_terms.items()
            if _SEVERAL_WORDS.search(term) and not is_built_in(term)
            if len(self._corpus.files_with(term)) <= _RARE
        }

    @cached_property
    def _symbol_terms(self) -> dict[str, float]:
        return dict.fromkeys(filter(None, map(whole_term, self._symbols)), 1.0)

    def _is_distinctive(self, name: str) -> bool:
        """Whether a file that holds this name probably means the changed symbol."""
        term = whole_term(name)
        most = _FILES_WITH_A_NAME if "_" in term else _FILES_WITH_A_WORD
        is_common = is_built_in(name) or term.startswith("test")
        return not is_common and len(self._corpus.files_with(term)) <= most

    def _shared_names(self, path: str) -> list[str]:
        if not self._corpus.length(path):
            return []
        text = self._context.redact(self._context.text_of(path), path)  # a password is a name too
        shared = sorted(
            (len(self._corpus.files_with(term)), name)
            for name in {each.decode(errors="replace") for each in names(text)}
            if (term := whole_term(name)) in self.rare_names
        )
        rare = [name for _, name in shared[:3]]
        return [f"shares the name{'s' * (len(rare) > 1)} {', '.join(rare)}"] * bool(rare)

    def _lines(self, mark: str) -> str:
        lines = (line for each in self._changes for line in each.changed(mark)[:_LINES_A_FILE])
        return "\n".join(line.text[:400] for line in lines)

    def _broad(self) -> dict[str, Scores]:
        if not self._context.visible_changes:
            return {}
        return self._from_history() | self._from_words() | self._from_names()

    def _from_history(self) -> dict[str, Scores]:
        always: list[tuple[PastCommit, float]] = []
        lately: list[tuple[PastCommit, float]] = []
        for change in self._core:
            commits = focused_commits(self._context, change)[:150]
            for weighted, decay in ((always, 0.97), (lately, 0.7)):
                total = 1 + sum(decay**age for age in range(len(commits)))
                weighted += [(each, decay**age / total) for age, each in enumerate(commits)]
        shared = Counter(commit for commit, _ in always)
        rare = nlargest(12, self._edited, key=lambda term: (self._corpus.rarity(term), term))
        alike = self._context.history.search_messages(rare, 30)
        together, activity = self._votes(always), self._activity()
        busy = activity["often_changed"]
        exclusive = {x: n / (0.5 + expm1(busy.get(x, 0))) for x, n in together.items()}
        return {
            "together": rooted(together),
            "lately_together": rooted(self._votes(lately)),
            "with_several": damped(self._votes(((x, n - 1) for x, n in shared.items() if n > 1))),
            "written_together": damped(self._votes((x.commit, x.weight) for x in self._origins)),
            "precedent": rooted(self._votes(((each, share**2) for each, share in alike))),
            "same_set": rooted(self._relative(self._same_set(shared))),
            "only_together": rooted(exclusive),
            **activity,
        }

    def _same_set(self, shared: Counter[PastCommit]) -> Scores:
        """The other files of commits that touched much the same set of files as the change."""
        scores: dict[str, float] = defaultdict(float)
        for age, (commit, common) in enumerate(sorted(shared.items(), reverse=True)):
            union = max(common, len(self._core) + len(commit.paths) - common)
            for path in present_names(self._context, commit):
                scores[path] += (common / (union - 0.5)) ** 2 / (age + 10)
        return scores

    def _from_words(self) -> dict[str, Scores]:
        corpus, eligible = self._corpus, self._eligible
        around = _top_terms(term_counts(self._lines("|")))
        leaving = Counter({x: n for x, n in self._removed.items() if x not in self._added})
        modules = {whole_term(module_name(change.path)): 1.0 for change in self._changes}
        modules.pop("", None)
        words = corpus.bm25({x: n * corpus.rarity(x) for x, n in self._edited.items()})
        # A changelog entry says in plain words what the change is about.
        notes = [x for x in self._changes if role(x.path) == "changelog"]
        noted = terms(" ".join(line.text[:400] for x in notes for line in x.changed("+")[:20]))
        # A name that no other file has may yet need a definition, near the words it is made of.
        new_names = [x for x in self._edited if "_" in x and x not in self._removed]
        new_names = [x for x in new_names if eligible.isdisjoint(corpus.files_with(x))]
        parts = dict.fromkeys(terms(" ".join(new_names[:40]).replace("_", " ")), 1)
        return {
            "words": self._relative(words),
            "words_for_its_role": _relative_by_role(words, eligible),
            "changelog_words": damped(corpus.bm25(dict.fromkeys(noted[:40], 1), saturation=2)),
            "new_names": self._relative(corpus.bm25(parts, saturation=2)),
            "nearby_words": self._relative(corpus.bm25(around)),
            "leaving_words": rooted(corpus.sharing(_top_terms(leaving))),
            "uses_symbols": rooted(corpus.sharing(self._symbol_terms)),
            "uses_module": self._relative(corpus.bm25(modules)),
        }

    def _from_names(self) -> dict[str, Scores]:
        changed = [change.path for change in self._changes]
        parts = {term for path in changed for term in terms(module_name(path))}
        by_folder, by_module = defaultdict(list), defaultdict(list)
        for path in self._eligible:
            by_folder[folder_of(path)].append(path)
            by_module[module_name(path)].append(path)
        found: dict[str, dict[str, float]] = defaultdict(dict)
        for folder in set(map(folder_of, changed)):
            found["same_folder"] |= _shared_among(by_folder[folder], 1)
        for module, paths in by_module.items():
            if own := set(terms(module)):
                overlaps = {
                    "similar_name": len(own & parts) / len(own),
                    "named_in_edit": len(own & self._edited.keys()) / len(own),
                }
                for signal, overlap in overlaps.items():
                    if overlap:
                        found[signal] |= _shared_among(paths, overlap)
        return dict(found)

    def _prior(self, path: str) -> Signals:
        kind, changed = role(path), [change.path for change in self._changes]
        return {
            f"{'more' if kind in self._roles else 'first'}_{kind}": 1,
            "second_of_its_role": len(self._core) == 1 and kind in self._roles,
            "near": max(_nearness(path, each) for each in changed) if changed else 0,
            "size": log1p(self._corpus.length(path)) / 5,
        }

    def _read(self, path: str, text: str) -> Signals:
        rows, fragments = set(map(str.strip, text.split("\n"))), self._removed_fragments
        return {
            "has_removed_lines": _share(self._removed_rows, rows),
            "has_added_lines": _share(self._added_rows, rows),
            "has_removed_text": sqrt(sum(x in text for x in fragments) / (len(fragments) + 0.5)),
        }


def _top_terms(counts: Counter[str]) -> dict[str, float]:
    """Weights the most frequent terms. Whole names go first, as they say more than their parts."""
    chosen = nlargest(_TERMS, counts, key=lambda term: ("_" in term, counts[term], term))
    return {term: 1 + log1p(counts[term] - 1) / 2 for term in chosen}


def _relative_by_role(scores: Scores, eligible: set[str]) -> Scores:
    """Scales each score by the best of its role, since tests outscore the code they test."""
    best: dict[str, float] = defaultdict(float)
    for path in eligible.intersection(scores):
        best[role(path)] = max(best[role(path)], scores[path])
    return {x: score / best[role(x)] for x, score in scores.items() if x in eligible and score}


def _shared_among(paths: list[str], value: float) -> dict[str, float]:
    return {path: value / sqrt(len(paths)) for path in paths}


def _nearness(first: str, second: str) -> float:
    ours, theirs = first.split("/")[:-1], second.split("/")[:-1]
    return (2 * len(set(ours) & set(theirs)) + 0.5) / (len(ours) + len(theirs) + 0.5)


def _replaced_fragments(removed: str, added: str) -> list[str]:
    """Versions, addresses and dotted names that the change replaces."""
    kept = set(_FRAGMENT.findall(added))
    gone = Counter(each for each in _FRAGMENT.findall(removed) if each not in kept)
    return [fragment for fragment, _ in gone.most_common(20)]


def _distinct(text: str) -> set[str]:
    return {row for row in map(str.strip, text.split("\n")) if len(row) >= 10}


def _share(wanted: set[str], rows: set[str]) -> float:
    return sqrt(len(wanted & rows) / (len(wanted) + 0.5))
