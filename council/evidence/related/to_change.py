"""The files that a change may have forgotten, or may break."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from heapq import nlargest
from math import expm1, log1p, sqrt

from council.evidence.context import EvidenceContext
from council.evidence.diff.parsed import ParsedChange
from council.evidence.past.cochange import focused_commits, present_names
from council.evidence.past.provenance import Origin
from council.evidence.related import ranking
from council.evidence.related.corpus import Corpus
from council.evidence.related.ranking import RelatedFile, Scores, Signals, damped, rooted, votes
from council.evidence.related.weights import CHANGE_WEIGHTS
from council.history import PastCommit
from council.source.kinds import (
    folder_of,
    generated_kind,
    is_changelog_or_generated,
    module_name,
    role,
)
from council.source.resolve import is_built_in
from council.source.words import term_counts, terms, whole_term

_FILES = 40
_LINES_A_FILE = 600
_TERMS = 160
_RARE = 15  # files
_SEVERAL_WORDS = re.compile(r"[a-z]{2}_[a-z]{2}")
_FRAGMENT = re.compile(r"\w[\w.:/@=<>-]{2,120}\w")


class ChangeSearch:
    def __init__(
        self,
        context: EvidenceContext,
        corpus: Corpus,
        origins: list[Origin],
        parsed: list[ParsedChange],
    ) -> None:
        self._parsed = parsed
        self._context, self._corpus, self._origins = context, corpus, origins
        self._changes = [each for each in context.visible_changes if not generated_kind(each.path)][
            :_FILES
        ]
        self._eligible = set(corpus.paths) - {change.path for change in context.changes}
        self._roles = {role(change.path) for change in self._changes}
        self._added, self._removed, self._kept = (self._lines(mark) for mark in "+-|")
        added, removed = term_counts("\n".join(self._added)), term_counts("\n".join(self._removed))
        self._edited = _top_terms(added + removed)
        self._new_terms = [term for term in self._edited if term not in removed]
        self._core = [
            x for x in self._changes if not is_changelog_or_generated(x.path)
        ] or self._changes
        self._removed_terms = _top_terms(
            Counter({x: n for x, n in removed.items() if x not in added})
        )

    def ranked(self) -> list[RelatedFile]:
        broad = {**self._from_history(), **self._from_words(), **self._from_names()}
        return ranking.rank(broad, self._read, CHANGE_WEIGHTS, self._eligible, self._prior)

    @cached_property
    def symbols(self) -> list[str]:
        """The functions, types and constants whose definition or body the change edits."""
        changed = (x for each in self._parsed for x in (*each.removed, *each.touched))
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
        return dict.fromkeys(filter(None, map(whole_term, self.symbols)), 1.0)

    def _lines(self, mark: str) -> list[str]:
        lines = (line for each in self._changes for line in each.changed(mark)[:_LINES_A_FILE])
        return [line.text[:400] for line in lines]

    def _from_history(self) -> dict[str, Scores]:
        context = self._context
        always: list[tuple[PastCommit, float]] = []
        lately: list[tuple[PastCommit, float]] = []
        for change in self._core:
            commits = focused_commits(context.history, change.old_path or change.path)[:150]
            for weighted, decay in ((always, 0.97), (lately, 0.7)):
                total = 1 + sum(decay**age for age in range(len(commits)))
                weighted += [(each, decay**age / total) for age, each in enumerate(commits)]
        shared = Counter(commit for commit, _ in always)
        rare = nlargest(12, self._edited, key=lambda term: (self._corpus.rarity(term), term))
        alike = context.history.search_messages(rare, 30)
        together, activity = votes(context, always), ranking.activity(context)
        busy = activity["often_changed"]
        exclusive = {x: n / (0.5 + expm1(busy.get(x, 0))) for x, n in together.items()}
        return {
            "together": rooted(together),
            "lately_together": rooted(votes(context, lately)),
            "with_several": damped(
                votes(context, ((x, n - 1) for x, n in shared.items() if n > 1))
            ),
            "written_together": damped(
                votes(context, ((x.commit, x.weight) for x in self._origins))
            ),
            "precedent": rooted(votes(context, ((each, share**2) for each, share in alike))),
            "same_set": rooted(ranking.relative(self._same_set(shared), self._eligible)),
            "only_together": rooted(exclusive),
            **activity,
        }

    def _same_set(self, shared: Counter[PastCommit]) -> Scores:
        """The other files of commits that touched much the same set of files as the change."""
        scores: dict[str, float] = defaultdict(float)
        for age, (commit, common) in enumerate(sorted(shared.items(), reverse=True)):
            union = max(common, len(self._core) + len(commit.paths) - common)
            for path in present_names(self._context.history, commit, self._context.files):
                scores[path] += (common / (union - 0.5)) ** 2 / (age + 10)
        return scores

    def _from_words(self) -> dict[str, Scores]:
        corpus, eligible = self._corpus, self._eligible
        around = _top_terms(term_counts("\n".join(self._kept)))
        modules = {whole_term(module_name(change.path)): 1.0 for change in self._changes}
        modules.pop("", None)
        words = corpus.bm25({x: n * corpus.rarity(x) for x, n in self._edited.items()})
        # A changelog entry says in plain words what the change is about.
        notes = [x for x in self._changes if role(x.path) == "changelog"]
        noted = terms(" ".join(line.text[:400] for x in notes for line in x.changed("+")[:20]))
        # A name that no other file has may yet need a definition, near the words it is made of.
        new_names = [
            x for x in self._new_terms if "_" in x and eligible.isdisjoint(corpus.files_with(x))
        ]
        parts = dict.fromkeys(terms(" ".join(new_names[:40]).replace("_", " ")), 1)
        return {
            "words": ranking.relative(words, eligible),
            "words_for_its_role": _relative_by_role(words, eligible),
            "changelog_words": damped(corpus.bm25(dict.fromkeys(noted[:40], 1), saturation=2)),
            "new_names": ranking.relative(corpus.bm25(parts, saturation=2), eligible),
            "nearby_words": ranking.relative(corpus.bm25(around), eligible),
            "leaving_words": rooted(corpus.sharing(self._removed_terms)),
            "uses_symbols": rooted(corpus.sharing(self._symbol_terms)),
            "uses_module": ranking.relative(corpus.bm25(modules), eligible),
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

    def _read(self, path: str) -> Signals:
        if not self._corpus.length(path):
            return {}
        text = self._context.text_of(path)
        rows, fragments = set(map(str.strip, text.split("\n"))), self._removed_fragments
        return {
            "has_removed_lines": _share(self._removed_rows, rows),
            "has_added_lines": _share(self._added_rows, rows),
            "has_removed_text": sqrt(sum(x in text for x in fragments) / (len(fragments) + 0.5)),
        }

    @cached_property
    def _removed_rows(self) -> set[str]:
        return _distinct(self._removed) - _distinct(self._added)

    @cached_property
    def _added_rows(self) -> set[str]:
        return _distinct(self._added) - _distinct(self._removed)

    @cached_property
    def _removed_fragments(self) -> list[str]:
        """Versions, addresses and dotted names that the change replaces."""
        old, new = (_FRAGMENT.findall("\n".join(each)) for each in (self._removed, self._added))
        gone = Counter(old)
        for fragment in new:
            gone.pop(fragment, None)
        return [fragment for fragment, _ in gone.most_common(20)]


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


def _distinct(lines: Iterable[str]) -> set[str]:
    return {row for row in map(str.strip, lines) if len(row) >= 10}


def _share(wanted: set[str], rows: set[str]) -> float:
    return sqrt(len(wanted & rows) / (len(wanted) + 0.5))
