"""Answers the seats' lookups from the subject's tree and its history, as evidence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from council.evidence.context import EvidenceContext
from council.evidence.lookup_places import PlaceFinder, Places, listed, places_named_in, plain_path
from council.evidence.packing.budget import size_of
from council.evidence.readable import ReadableFiles
from council.evidence.related.snippets import lines_item
from council.evidence.request import EvidenceRequest
from council.history import PastCommit, Touch
from council.model.errors import CouncilError
from council.model.evidence import Evidence, EvidenceRef
from council.model.lookups import LOOKED_UP, ROUND_TOKENS, Lookup, LookupAnswer
from council.model.text import clip, count, estimate_tokens
from council.repo.changes_over_time import changing_text
from council.repo.repository import Repository, literal

_GUTTER_TOKENS = 2
_ITEM_TOKENS = 60  # an item's tags and its closing remark
_WIDEST_LINE = 240
_COMMITS = 15
_TRACED = 500  # commits that are searched for a text
_HISTORY_OF = "History of "  # starts the title of a history, and its target follows
_MESSAGE_CHARS = 600
_FILES_OF_A_FOLDER = 200
_WHY = "looked up by a seat"
_NO_ROOM = "no room was left for it"

_AnswerWithin = Callable[[int], LookupAnswer]
"""Gives as much of one answer as fits in a number of tokens."""


class Lookups:
    """A lookup reaches only what a CLI seat's snapshot holds, and commits behind the subject.

    Each method reads git for itself, so that threads need not wait for each other.
    """

    def __init__(self, repo: Repository, request: EvidenceRequest) -> None:
        self._repo = repo
        self._request = request
        self._readable = ReadableFiles(repo, request)

    def answer(self, lookups: Sequence[Lookup], tokens: int) -> list[LookupAnswer]:
        """Answers each lookup. Short answers stay whole, and long ones share the other tokens."""
        with self._finder() as finder:
            return _shared([self._find(finder, each) for each in lookups], tokens)

    def named_in(self, text: str, tokens: int) -> list[Evidence]:
        """The files and the definitions that a person's text names."""
        with self._finder() as finder:
            cuts = [partial(_lines, finder, x) for x in places_named_in(text, finder)]
            items = [item for answer in _shared(cuts, tokens) for item in answer.items]
        return [item.model_copy(update={"why": "named in a correction"}) for item in items]

    def recover(self, refs: Sequence[EvidenceRef]) -> list[Evidence]:
        """The recorded answers that seats may still see, and whose files are as they were."""
        with self._finder() as finder:
            found = [(ref, item) for ref in refs for item in self._recovered(finder, ref)]
        return [item.model_copy(update={"id": ref.id, "why": ref.why}) for ref, item in found]

    def _recovered(self, finder: PlaceFinder, ref: EvidenceRef) -> Sequence[Evidence]:
        if ref.path and not ref.blob:
            return self._history(finder, ref.title.removeprefix(_HISTORY_OF))(ROUND_TOKENS).items
        file = self._readable.files.get(ref.path or "")
        if not (file and file.blob == ref.blob and finder.rows(file.path)):
            return []
        spans = ref.spans or [(1, len(finder.rows(file.path)))]
        lines = {n for span in spans for n in finder.lines(file.path, *span)}
        return [_item(finder.context, file.path, lines)]

    @contextmanager
    def _finder(self) -> Iterator[PlaceFinder]:
        with EvidenceContext(self._repo, self._request, self._readable.changes) as context:
            yield PlaceFinder(context, self._readable.files)

    def _find(self, finder: PlaceFinder, lookup: Lookup) -> _AnswerWithin:
        finders = {
            "file": finder.file,
            "definition": finder.definition,
            "uses": finder.uses,
            "search": finder.search,
        }
        try:
            if lookup.kind == "history":
                return self._history(finder, lookup.target)
            return partial(_lines, finder, finders[lookup.kind](lookup.target))
        except CouncilError:  # as in a damaged or partial clone; the seat can still answer
            return lambda tokens: LookupAnswer(note="git could not read it in this clone")

    def _history(self, finder: PlaceFinder, target: str) -> _AnswerWithin:
        """The messages of the commits to a file or a folder, under its earlier names too.

        `TEXT in FILE` keeps the commits that added or removed that text.
        """
        context = finder.context
        text, _, place = target.rpartition(" in ")
        if finder.paths_meant(target):
            text, place = "", target
        written = finder.split_range(place)[0]
        meant = finder.paths_meant(written)
        path = meant[0] if len(meant) == 1 else plain_path(written)
        old_name = next((x.old_path for x in context.changes if x.path == path), None)
        touches = self._touches(context, old_name or path)
        commits = sorted({touch.commit for touch in touches}, reverse=True)
        if text and commits:
            # History is not redacted, so only text that a seat can see may be traced through it.
            if len(meant) != 1 or not any(text in row for row in finder.rows(path)):
                return lambda tokens: LookupAnswer(note="no such file holds this exact text today")
            shas, names = [each.sha for each in commits[:_TRACED]], {x.path for x in touches}
            changing = changing_text(self._repo, shas, [*map(literal, names)], text)
            commits = [each for each in commits if each.sha in changing]
        gap = "" if context.history.complete else "this clone lacks older commits"
        if not commits or self._readable.withholds(path):
            note = "; ".join(filter(None, ["no earlier commit that seats may read", gap]))
            return lambda tokens: LookupAnswer(note=note)
        reverts = [each for each in commits[_COMMITS:] if each.is_revert][: _COMMITS // 3]
        chosen = [*commits[: _COMMITS - len(reverts)], *reverts]
        messages = [_message(context, each) for each in chosen]
        return partial(_messages, path, text, messages, len(commits), gap)

    def _touches(self, context: EvidenceContext, path: str) -> list[Touch]:
        history = context.history

        def is_open(name: str) -> bool:
            return not (self._readable.withholds(name) or context.was_ignored(name))

        # Only whole names, as a pattern could spell out the name of a withheld file by trial.
        paths = [x for x in history.paths_matching(path) if f"{x}/".startswith(f"{path}/")]
        touches = (
            touch
            for each in [*filter(is_open, paths)][:_FILES_OF_A_FOLDER]
            for touch in history.lineage(each)
        )
        return [x for x in touches if is_open(x.path) and is_open(x.other or x.path)]


def _shared(cuts: Sequence[_AnswerWithin], tokens: int) -> list[LookupAnswer]:
    answers = [cut(tokens) for cut in cuts]
    shortest_first = sorted(range(len(cuts)), key=lambda index: _size(answers[index]))
    for done, index in enumerate(shortest_first):
        if _size(answers[index]) > (share := tokens // (len(cuts) - done)):
            answers[index] = cuts[index](share - estimate_tokens(answers[index].note))
        tokens -= _size(answers[index])
    return answers


def _size(answer: LookupAnswer) -> int:
    return size_of(answer.items) + estimate_tokens(answer.note)


def _lines(finder: PlaceFinder, found: Places, tokens: int) -> LookupAnswer:
    """Takes lines in order until the tokens run out, and makes one item of each file's."""
    chosen: dict[str, set[int]] = {}
    cut = ""
    wanted = ((at, x.path, line) for at, x in enumerate(found.places) for line in x.lines)
    for at, path, line in wanted:
        if line in chosen.get(path, ()):
            continue
        tokens -= estimate_tokens(finder.rows(path)[line - 1][:_WIDEST_LINE]) + _GUTTER_TOKENS
        tokens -= 0 if path in chosen else _ITEM_TOKENS + 2 * estimate_tokens(path)
        if tokens < 0:
            rest = [f"{each.path}:{each.line}" for each in found.places[at + 1 :]]
            cut = f"cut to fit at {path}:{line}" + f", without {listed(rest)}" * bool(rest)
            break
        chosen.setdefault(path, set()).add(line)
    items = [_item(finder.context, path, lines) for path, lines in chosen.items()]
    return LookupAnswer(items, "; ".join(filter(None, [found.note, cut])))


def _item(context: EvidenceContext, path: str, lines: Iterable[int]) -> Evidence:
    return lines_item(context, path, lines, _WHY).model_copy(update={"kind": LOOKED_UP})


def _message(context: EvidenceContext, commit: PastCommit) -> str:
    message = context.redact(f"{commit.subject}\n\n{context.history.body(commit)}")
    subject, _, body = message.partition("\n")
    heading = f"{commit.sha[:10]}, {commit.date}: {clip(subject, _MESSAGE_CHARS)}"
    return f"{heading}\n{clip(body, _MESSAGE_CHARS)}".strip()


def _messages(
    path: str, traced: str, messages: list[str], total: int, note: str, tokens: int
) -> LookupAnswer:
    tokens -= _ITEM_TOKENS + 2 * estimate_tokens(path)
    shown = []
    for message in messages:
        if (tokens := tokens - estimate_tokens(message) - 1) < 0:
            break
        shown.append(message)
    if not shown:
        return LookupAnswer(note=_NO_ROOM)
    heading = f"{len(shown)} of {count(total, 'earlier commit')}, the newest first:"
    text = "\n\n".join([heading, *shown])
    title = _HISTORY_OF + " in ".join(filter(None, [traced, path]))
    return LookupAnswer(
        [Evidence(kind=LOOKED_UP, title=title, why=_WHY, path=path, text=text)], note
    )
