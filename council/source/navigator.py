"""Finds definitions and uses across a tree, parsing only files that may hold them."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import islice

from council.source.grammars import grammar_of
from council.source.imports import plain
from council.source.kinds import folder_of, module_name, role
from council.source.prefilter import may_define
from council.source.resolve import (
    CERTAIN,
    LIKELY,
    LOCAL,
    POSSIBLE,
    SEVERAL_WORDS,
    STRONG,
    Resolver,
    is_built_in,
    is_named_after,
)
from council.source.syntax import Definition, SourceFile, Use, parse

_FILES_READ = 150  # for one name
_FILES_PARSED = 5
_FILES_FOR_A_TYPE = 12
_FILES_LISTED = 30  # by `definitions_of` and `uses_of`
_MOST_GUESSES = 2


class Navigator:
    """`read` gives a file's text, and `holding` the paths of the files that may hold a name.

    Only those paths are searched, so the caller's ignore rules apply. Results are places, not text.
    """

    def __init__(self, read: Callable[[str], str], holding: Callable[[str], Iterable[str]]) -> None:
        self._read, self._holding = read, holding
        self.file = cache(self._parse)
        self._resolver = cache(
            lambda file: Resolver(file, partial(self._bases_of, file.grammar.family))
        )
        self._bases_of = cache(self._find_bases)
        self._may_define = cache(lambda path, name: may_define(read(path), name))
        self._family = cache(_family)
        self.parsed = 0  # characters so far, by which a caller can limit its work

    def definitions_of(self, name: str) -> list[Definition]:
        """Of `name`, `Type.name` or `module::name`. Tests, signatures and locals come last."""
        holder, name = _split(name)
        paths = sorted(self._candidates(name), key=lambda path: _order(path, holder or name))
        files = islice(self._defining(name, paths), _FILES_LISTED)
        found = [x for file in files for x in file.definitions_of(name)]
        found = [x for x in found if x.kind != "value" or not x.scope]
        meant = [x for x in found if holder.lower() in (x.owner.lower(), module_name(x.path))]
        return sorted(
            (holder and meant) or found,
            key=lambda x: (role(x.path) == "test", x.kind in ("signature", "value"), bool(x.scope)),
        )

    def uses_of(self, name: str) -> list[Use]:
        """Of `name`, tests last. For `Type.name`, those that can mean that type's member."""
        holder, bare = _split(name)
        paths = sorted(self._candidates(bare), key=lambda path: _order(path, holder or bare))
        files = islice(self._mentioning(bare, paths), _FILES_LISTED)
        found = [(file, use) for file in files for use in file.uses_of(bare)]
        meant = self.definitions_of(name) if holder else []
        likely = [u for f, u in found if any(self._resolver(f).likelihood(u, x) for x in meant)]
        return likely or [use for _, use in found]

    def resolve(self, file: SourceFile, use: Use) -> list[Definition]:
        """The definition that a use most likely means; two if nothing tells them apart."""
        resolver = self._resolver(file)
        name = resolver.real_name(use)
        scores = {x: resolver.likelihood(use, x) for x in file.definitions_of(name)}
        if max(scores.values(), default=0) < CERTAIN:
            enough = LIKELY if use.qualifier is None and not use.owner else STRONG
            doubtful = use.qualifier is not None and (use.arguments is None or is_built_in(name))
            others = self._defining(name, self._nearest(name, file, use))
            for other in islice(others, _MOST_GUESSES if doubtful else _FILES_PARSED):
                scores |= {x: resolver.likelihood(use, x) for x in other.definitions_of(name)}
                if any(x.kind != "signature" and score >= enough for x, score in scores.items()):
                    break
        best = max(scores.values(), default=0)
        rivals = {x.owner for x, score in scores.items() if score and x.kind != "signature"}
        is_fair_guess = len(rivals) <= _MOST_GUESSES and SEVERAL_WORDS.search(name)
        if not best or (best < LIKELY and not is_fair_guess):
            return []
        if use.qualifier is None and best < LOCAL and file.has_parameter(use.name, use.line):
            return []
        return [each for each, score in scores.items() if score == best][:_MOST_GUESSES]

    def callers_of(self, definition: Definition, enough: int = 4) -> list[Use]:
        """Uses outside the definition itself, the surest first and tests last.

        No more files are parsed once there are `enough`.
        """
        grammar = grammar_of(definition.path)
        if grammar and definition.owner and definition.name == grammar.constructor:
            definition = self.type_around(definition) or definition
        name, scores = definition.name, dict[Use, int]()
        naming_owner = set(self._holding(definition.owner)) if definition.owner else set()
        paths = self._candidates(name, self._family(definition.path))
        paths.sort(key=lambda path: _caller_order(path, definition, naming_owner))
        for file in islice(self._mentioning(name, paths), 2 * _FILES_PARSED):
            resolver, rivals = self._resolver(file), file.definitions_of(name)
            for use in resolver.uses_under_any_name(name):
                score = resolver.likelihood(use, definition)
                better = any(resolver.likelihood(use, x) > score for x in rivals if x != definition)
                if score >= POSSIBLE and not better and not definition.holds(use.path, use.line):
                    scores[use] = score
            if sum(score >= LIKELY for score in scores.values()) >= enough:
                break
        return sorted(
            scores,
            key=lambda x: (
                scores[x] < LIKELY,
                role(x.path) == "test",
                x.arguments is None,
                -scores[x],
            ),
        )

    def type_around(self, definition: Definition) -> Definition | None:
        file = self.file(definition.path) if definition.line else None
        around = file.around(definition.line) if file else []
        return next((x for x in around if x.kind == "type" and x != definition), None)

    def _parse(self, path: str) -> SourceFile | None:
        file = parse(path, self._read(path)) if grammar_of(path) else None
        self.parsed += len(file.text) if file else 0
        return file

    def _nearest(self, name: str, user: SourceFile, use: Use) -> list[str]:
        """The other files that may define what `use` means, the likeliest first."""
        resolver = self._resolver(user)
        types = [plain(each) for each in resolver.receiver_types(use) if len(each) > 2]

        def promise(path: str) -> int:
            module = plain(module_name(path))
            named = module == plain(name) or module.startswith(tuple(types))
            hinted = is_named_after(use.qualifier or "", module)
            return resolver.closeness(use, path) + 3 * (named or hinted)

        paths = [
            path
            for path in self._candidates(name, user.grammar.family)
            if path != user.path and resolver.may_be_in(use, path)
        ]
        return sorted(paths, key=lambda path: (-promise(path), path))

    def _find_bases(self, family: str, name: str) -> set[str]:
        """The capitalised words in the heading of a type, among which are those that it extends."""
        paths = sorted(self._candidates(name, family), key=lambda path: _order(path, name))
        headings = (
            " ".join(file.rows[each.line - 1 : each.body])
            for file in islice(self._defining(name, paths[:_FILES_FOR_A_TYPE]), 2)
            for each in file.definitions_of(name)
            if each.kind == "type"
        )
        return set(re.findall(r"\b[A-Z]\w+", next(headings, ""))) - {name}

    def _candidates(self, name: str, family: str = "") -> list[str]:
        """The files that may hold a name, in one family of languages or else in any."""
        paths = filter(self._family, self._holding(name))
        return [path for path in paths if family in ("", self._family(path))]

    def _mentioning(self, name: str, paths: Iterable[str]) -> Iterator[SourceFile]:
        word = re.compile(rf"{re.escape(name)}(?!\w)")
        found = (path for path in islice(paths, _FILES_READ) if word.search(self._read(path)))
        return filter(None, map(self.file, found))

    def _defining(self, name: str, paths: list[str]) -> Iterator[SourceFile]:
        likely = (path for path in paths[:_FILES_READ] if self._may_define(path, name))
        return (file for file in map(self.file, likely) if file and file.definitions_of(name))


def _caller_order(path: str, definition: Definition, naming_owner: set[str]) -> tuple[object, ...]:
    """Its own file, then the files that also name its type."""
    return (
        path != definition.path,
        path not in naming_owner,
        role(path) == "test",
        folder_of(path) != folder_of(definition.path),
        path,
    )


def _split(name: str) -> tuple[str, str]:
    """`a.b.c()` is the member `c` of `b`."""
    *holders, last = re.split(r"\.|::|#|->|\\", name.strip(" `").removesuffix("()"))
    return (holders[-1] if holders else ""), last


def _order(path: str, named: str) -> tuple[bool, bool, str]:
    return role(path) == "test", plain(module_name(path)) != plain(named), path


def _family(path: str) -> str:
    grammar = grammar_of(path)
    return grammar.family if grammar else ""
