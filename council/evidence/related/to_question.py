"""The files that a question is about."""

import re
from collections import defaultdict
from functools import cached_property
from heapq import nlargest
from itertools import pairwise
from math import log, log1p

from council.evidence.case import Case
from council.evidence.history import PastCommit
from council.evidence.related import ranking
from council.evidence.related.corpus import Corpus
from council.evidence.related.ranking import Related, Scores, Signals, rooted, votes
from council.evidence.related.weights import QUESTION_WEIGHTS
from council.evidence.source.kinds import Role, folder_of, language, module_name, name_of, role
from council.evidence.source.symbols import defined_names
from council.evidence.source.words import matching_rows, names, terms, terms_of, whole_term

_TERMS = 60
_YEAR = 365 * 86_400
_SIDELINES = ("example", "sample", "demo", "bench", "doc", "script")


class QuestionSearch:
    def __init__(self, case: Case, corpus: Corpus, question: str) -> None:
        self._case, self._corpus, self._question = case, corpus, question
        self._eligible = set(corpus.paths) - {change.path for change in case.changes}
        words = [stems[0] for stems in map(terms_of, names(question)[: 10 * _TERMS]) if stems]
        # "content type" in a question is `content_type` or `ContentType` in code.
        spelled = [name.decode(errors="replace").lower() for name in names(question)[:_TERMS]]
        joined = [f"{a}{gap}{b}" for a, b in pairwise(spelled) for gap in ("_", "")]
        self._phrases = {f"{a} {b}" for a, b in pairwise(spelled) if min(len(a), len(b)) > 2}
        self._phrases |= set(re.findall(r"\w[\w./-]*[./-]\w+", question[:400].lower()))
        compounds = [whole_term(each) for each in joined if each.isascii()]
        asked = list(dict.fromkeys(terms(question)))[: 10 * _TERMS]
        self._asked = nlargest(_TERMS, asked, key=corpus.rarity)
        self._whole = set(words) | set(compounds)
        present = [term for term in [*self._asked, *compounds] if term and corpus.holding(term)]
        self.telling_terms = {term: corpus.rarity(term) for term in present}
        self._total = sum(self.telling_terms.values()) + 1

    def ranked(self) -> list[Related]:
        broad = {**self._from_history(), **self._from_words(), **self._from_names()}
        return ranking.rank(broad, self._read, QUESTION_WEIGHTS, self._eligible, self._prior)

    def best_of(self, kind: Role) -> list[str]:
        """The files of one sort that match well, which the ranking may put after all the code."""
        scores = self._word_scores
        good = max(scores.values(), default=0) / 2
        found = [x for x in scores if role(x) == kind and scores[x] >= good and x in self._eligible]
        return sorted(found, key=lambda path: (-scores[path], path))

    @cached_property
    def _word_scores(self) -> Scores:
        return self._corpus.bm25(dict.fromkeys(self.telling_terms, 1.0))

    @cached_property
    def precedents(self) -> list[tuple[PastCommit, float]]:
        return self._case.history.about(self._asked, 120)

    def _from_history(self) -> dict[str, Scores]:
        case, alike = self._case, self.precedents
        now = max((commit.clock for commit in case.history.recent(1)), default=0)
        lately = ((x, share**2 * 0.5 ** ((now - x.clock) / _YEAR)) for x, share in alike)
        return {
            "precedent": ranking.relative(votes(case, ((x, s**2) for x, s in alike)), case.files),
            "close_precedent": rooted(votes(case, ((x, share**3) for x, share in alike[:8]))),
            "recent_precedent": rooted(votes(case, lately)),
            "best_precedent": _best_of(case, alike),
            **ranking.activity(case),
        }

    def _from_words(self) -> dict[str, Scores]:
        corpus, evenly = self._corpus, dict.fromkeys(self.telling_terms, 1.0)
        scores = self._word_scores
        code = {path for path in scores if role(path) == "source"} or self._eligible
        tested: dict[str, float] = defaultdict(float)
        for path, score in ranking.relative(scores, self._eligible).items():
            if score > 0.3 and role(path) in ("test", "docs"):
                tested[module_name(path)] = max(tested[module_name(path)], score)
        return {
            "words": {path: min(1.5, x) for path, x in ranking.relative(scores, code).items()},
            "coverage": {path: score / self._total for path, score in scores.items()},
            "rare_words": rooted(corpus.sharing(evenly)),
            "twin_matches": {path: tested.get(module_name(path), 0) for path in code},
        }

    def _from_names(self) -> dict[str, Scores]:
        asked = {*self._asked, *self._whole}
        openings = {term[:size] for term in self._asked for size in (4, 5, 6)}
        named: dict[str, list[str]] = defaultdict(list)
        found: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        in_folder = {x: asked.intersection(terms(x)) for x in set(map(folder_of, self._eligible))}
        for path in self._eligible:
            module = module_name(path)
            own = asked.intersection(terms(module))
            for term in own | in_folder[folder_of(path)]:
                named[term].append(path)
            if len(module) > 3 and not own and module[:6] in openings:
                found["nearly_named"][path] = 1
            if own:
                found["named"][path] = whole_term(module) in asked
                found["partly_named"][path] = len(own) / len(set(terms(module)))
                found["spelled_out"][path] = name_of(path) in self._question
        for term in sorted(named):
            for path in named[term]:
                found["path_words"][path] += log(len(self._eligible) / len(named[term])) / 4
        return dict(found)

    def _prior(self, path: str) -> Signals:
        kind = role(path)
        return {
            kind: 1,
            "tests_asked_for": kind == "test" and "test" in self._asked,
            "code": language(path) not in (None, "HTML", "CSS"),
            "at_root": "/" not in path,
            "sideline": path.lstrip("_").startswith(_SIDELINES),
            "size": log1p(self._corpus.length(path)) / 5,
        }

    def _read(self, path: str) -> Signals:
        if not self._corpus.length(path):
            return {}
        text, wanted = self._case.text(self._case.files[path].blob), self.telling_terms
        defined = set(defined_names(text)) if role(path) in ("source", "test") else set()
        in_names = [wanted.keys() & terms(name) for name in defined]
        exact = self._whole.intersection(map(whole_term, defined))
        lowered, rows = text.lower(), matching_rows(text, wanted).values()
        return {
            "phrases": log1p(sum(phrase in lowered for phrase in self._phrases)),
            "dense": log1p(sum(self._share(found) ** 2 for found in rows)),
            "defines": log1p(sum(wanted.get(term, 0) for term in sorted(exact))),
            "defines_words": self._share(set().union(*in_names)),
            "defines_together": max(map(self._share, in_names), default=0),
            "one_line": max(map(self._share, rows), default=0),
        }

    def _share(self, found: set[str]) -> float:
        return sum(self.telling_terms[term] for term in sorted(found)) / self._total


def _best_of(case: Case, alike: list[tuple[PastCommit, float]]) -> Scores:
    best: dict[str, float] = {}
    for match in alike:
        for path, value in votes(case, [match]).items():
            best[path] = max(best.get(path, 0), value)
    return best
