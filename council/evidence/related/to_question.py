"""The files that a question is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from heapq import nlargest
from itertools import pairwise
from math import log1p, sqrt

from council.evidence.context import EvidenceContext
from council.evidence.past.cochange import present_names
from council.evidence.related.ranking import Scores, Search, Signals, damped, rooted
from council.evidence.related.weights import QUESTION_WEIGHTS
from council.history import PastCommit
from council.history.index import rarity
from council.source.kinds import (
    Role,
    folder_of,
    is_changelog_or_generated,
    is_legal_notice,
    is_source,
    module_name,
    name_of,
    role,
)
from council.source.prefilter import may_define
from council.source.words import matching_rows, names, terms, terms_of, weight_of, whole_term

# The fitted cases have only code for answers, so they cannot teach this: a document or a setting
# that the question names starts level with the code.
UNFITTED_WEIGHTS = {"named_but_not_code": 6.0}

_TERMS = 60
_PASSAGE = 6  # lines; two such stretches in a row make a passage
_SCOPE = re.compile(r"\W*(?:\w+\(([^)]{1,40})\)!?:|([\w./, -]{1,30}):\s|\[([^\]]{1,30})\])")
_LOOKS_LIKE_CODE = re.compile(
    r"\b\w*(?:[a-z][A-Z]|_)\w*|(?<=[`.#])\w+|\b\w+(?=[(`])|(?<=\w )[A-Z]\w+"
)
_ABOUT_TESTS = re.compile(r"(?i)\b(?:test|spec)s?\b|flak[iy]|coverage")
_NOT_CODE = ("//", "#", "*", "/*", "import ", "use ", "from ", "require")
_COMMITS_A_TERM = 30
_RECENT_COMMITS = 500
_IN_THE_BODY = 0.4  # what a word counts for there, against 1 in the subject
_YEAR = 365 * 86_400


class QuestionSearch(Search):
    weights = QUESTION_WEIGHTS | UNFITTED_WEIGHTS

    def __init__(self, context: EvidenceContext, question: str) -> None:
        super().__init__(context)
        self._question, corpus = question, context.corpus
        words = [stems[0] for stems in map(terms_of, names(question)[: 10 * _TERMS]) if stems]
        # "content type" in a question is `content_type` or `ContentType` in code.
        spelled = [name.decode(errors="replace").lower() for name in names(question)[:_TERMS]]
        joined = [f"{a}{gap}{b}" for a, b in pairwise(spelled) for gap in ("_", "")]
        compounds = [whole_term(each) for each in joined if each.isascii()]
        asked = list(dict.fromkeys(terms(question)))[: 10 * _TERMS]
        self._asked = nlargest(_TERMS, asked, key=corpus.rarity)
        self._whole = set(words) | set(compounds)
        present = [term for term in [*self._asked, *compounds] if term and corpus.files_with(term)]
        self.key_terms = {term: corpus.rarity(term) for term in present}
        self._usage = _WordUsage(context, dict.fromkeys([*self._asked, *self.key_terms]))
        self._weights = {term: self._usage.weights[term] for term in self.key_terms}
        self.worth = {x: self._weights[x] * rarity for x, rarity in self.key_terms.items()}
        self._about_tests = bool(_ABOUT_TESTS.search(question))

    @cached_property
    def code_names(self) -> list[str]:
        """The words of the question that are written like identifiers."""
        found = _LOOKS_LIKE_CODE.finditer(self._question[:2_000])
        return list(dict.fromkeys(each[0] for each in found))

    @cached_property
    def reasons(self) -> dict[str, str]:
        """Says why each file matches, leaving out those that only history put in the ranking."""
        found = (path for path, x in self.ranked.items() if x.get("words") or x.get("named"))
        return self._with_reasons(found)

    def best_of(self, kind: Role) -> dict[str, str]:
        """The files of one kind that match well, the best first, each with the reason."""
        scores = self._corpus.bm25(dict.fromkeys(self.key_terms, 1.0))
        good = max(scores.values(), default=0) / 2
        found = [x for x in scores if role(x) == kind and scores[x] >= good and x in self._eligible]
        return self._with_reasons(sorted(found, key=lambda path: (-scores[path], path)))

    def _with_reasons(self, paths: Iterable[str]) -> dict[str, str]:
        words = {terms_of(x)[0]: x for x in names(self._question)[:200] if terms_of(x)}
        rarest_first = sorted(words, key=self._corpus.rarity, reverse=True)
        holders = {term: set(self._corpus.files_with(term)) for term in words}
        about_licences = "licens" in self._asked or "licenc" in self._asked
        reasons = {}
        for path in (x for x in paths if about_licences or not is_legal_notice(x)):
            held = [words[term] for term in rarest_first if path in holders[term]]
            quoted = b", ".join(held[:4]).decode(errors="replace")
            reasons[path] = f"mentions {quoted}" if quoted else "is named like the question"
        return reasons

    @cached_property
    def precedents(self) -> list[tuple[PastCommit, float]]:
        return self._context.history.search_messages(self._asked, 120)

    def _broad(self) -> dict[str, Scores]:
        broad = self._from_history() | self._from_words() | self._from_names()
        # A file's words and its being worked on are two ways to be right, so they do not add up.
        words, active = broad["words"], broad["active"]
        broad["active_and_words"] = {path: x * words.get(path, 0) for path, x in active.items()}
        broad["active_code"] = {path: x for path, x in active.items() if is_source(path)}
        return broad

    def _from_history(self) -> dict[str, Scores]:
        closest = ((commit, share**3) for commit, share in self.precedents[:8])
        return {
            "precedent": rooted(self._votes(closest)),
            "usual_for_a_word": self._usage.usual(),
            "lifted_by_words": self._usage.lift(),
            **self._activity(),
        }

    def _from_words(self) -> dict[str, Scores]:
        corpus = self._corpus
        code = set(map(whole_term, _LOOKS_LIKE_CODE.findall(self._question[:400])))
        return {
            "words": damped(corpus.bm25(self._weights, saturation=3)),
            "identifiers": damped(corpus.bm25({x: 1 for x in self._weights if x in code})),
        }

    def _from_names(self) -> dict[str, Scores]:
        weights, prefix = self._usage.weights, _SCOPE.match(self._question[:100])
        scope = set(terms(prefix[prefix.lastindex or 0])) if prefix else set()
        asked = {*self._asked, *self._whole}
        in_folder = {x: asked.intersection(terms(x)) for x in set(map(folder_of, self._eligible))}
        found: dict[str, dict[str, float]] = defaultdict(dict)
        for path in self._eligible:
            name = name_of(path)
            own = asked.intersection(terms(name.rpartition(".")[0] or name))
            if held := own | in_folder[folder_of(path)]:
                found["path_words"][path] = weight_of(held, weights)
                found["in_scope"][path] = len(held & scope) / (len(scope) or 1)
                found["named"][path] = whole_term(module_name(path)) in asked
                found["spelled_out"][path] = bool(own) and name in self._question
        meant = self._meant(found["named"], found["spelled_out"])
        return {**found, "named_but_not_code": {x: 1 for x in meant if not is_source(x)}}

    def _meant(self, named: Scores, spelled_out: Scores) -> list[str]:
        """The files that the question picks out: "tox" is tox.ini, "README.md" only the top one."""
        spelled = [path for path, yes in spelled_out.items() if yes]
        namesakes = Counter(map(name_of, spelled))
        tools = [x for x, yes in named.items() if yes and "/" not in x and role(x) == "config"]
        return tools + [x for x in spelled if namesakes[name_of(x)] == 1 or x in self._question]

    def _prior(self, path: str) -> Signals:
        kind = role(path)
        return {
            kind: 1,
            "code": is_source(path),
            "tests_asked_for": kind == "test" and self._about_tests,
            "tests_hinted": kind == "test" and "test" in self._asked,
        }

    def _read(self, path: str, text: str) -> Signals:
        rows = text.split("\n")
        passages: dict[int, set[str]] = defaultdict(set)
        in_code: set[str] = set()
        for index, found in matching_rows(text, self.worth).items():
            passages[index // _PASSAGE] |= found
            passages[index // _PASSAGE - 1] |= found
            if not rows[index].lstrip().startswith(_NOT_CODE):
                in_code |= found
        exact = self._defined_terms(text) if in_code and is_source(path) else set()
        return {
            "passage": max(map(self._score, set(map(frozenset, passages.values()))), default=0),
            "in_code": self._score(in_code),
            "defines": log1p(weight_of(exact, self.key_terms)),
        }

    def _defined_terms(self, text: str) -> set[str]:
        """The words of the question that a file seems to define."""
        spelled = (name.decode(errors="replace") for name in set(names(text)))
        asked = (name for name in spelled if whole_term(name) in self._whole)
        return {whole_term(name) for name in asked if may_define(text, name)}

    def _score(self, found: Iterable[str]) -> float:
        return log1p(weight_of(found, self.worth))


class _WordUsage:
    """What the question's words have meant in this repository, going by its commit messages."""

    def __init__(self, context: EvidenceContext, asked: Iterable[str]) -> None:
        self._context = context
        self._recent = context.history.recent(_RECENT_COMMITS)
        self._files: dict[str, Scores] = {}
        # From 0 to 1: low for a term that many messages use, such as "fix", and for one that the
        # files of those commits do not hold, such as "typo".
        self.weights: dict[str, float] = {}
        for term in asked:
            count, commits = context.history.commits_with_term(term, _COMMITS_A_TERM)
            files = self._files[term] = self._votes((x, self._counts_for(x, term)) for x in commits)
            held = sum(files[x] for x in sorted(files.keys() & context.corpus.files_with(term)))
            confirmed = (held + 0.9) / (sum(files.values()) + 1.5)
            self.weights[term] = confirmed * rarity(count) / rarity(0)

    def usual(self) -> Scores:
        """The largest share that a file has of the commits that used any one term."""
        best: dict[str, float] = defaultdict(float)
        for files in self._files.values():
            total = sum(files.values()) + 1
            for path, votes in files.items():
                best[path] = max(best[path], votes / total)
        return best

    def lift(self) -> Scores:
        """How much more a file changes when these terms are used than it does anyway."""
        anyway = self._votes((each, 1 / (age + 30)) for age, each in enumerate(self._recent))
        total = sum(anyway.values()) or 1
        scores: dict[str, float] = defaultdict(float)
        for files in self._files.values():
            for path, votes in files.items():
                expected = 10 * anyway.get(path, 0) / total + 0.03
                scores[path] += log1p(votes / expected) / sqrt(len(self._files))
        return scores

    def _counts_for(self, commit: PastCommit, term: str) -> float:
        years = (self._recent[0].clock - commit.clock) / _YEAR
        return (1 if term in terms(commit.subject) else _IN_THE_BODY) / (1 + years)

    def _votes(self, commits: Iterable[tuple[PastCommit, float]]) -> Scores:
        scores: dict[str, float] = defaultdict(float)
        for commit, weight in commits:
            if commit.is_focused:
                paths = _main_files(present_names(self._context, commit))
                for path in paths:
                    scores[path] += weight / len(paths)
        return scores


def _main_files(paths: list[str]) -> list[str]:
    """The files that a commit's message is about: its code, rather than its tests and notes."""
    code = [path for path in paths if is_source(path)]
    untested = [path for path in code if role(path) != "test"]
    return untested or code or [path for path in paths if not is_changelog_or_generated(path)]
