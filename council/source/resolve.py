"""How likely it is that a use of a name means one definition of it.

There is no type checker here. The clues are scope, imports, the types that are written near a
variable, and which modules and types a file mentions.
"""

import re
from collections.abc import Callable
from functools import cache, cached_property
from itertools import islice

from council.source.imports import Import, plain, plain_words
from council.source.kinds import folder_of, module_name, role
from council.source.syntax import SELF, Definition, SourceFile, Use

LOCAL = 200  # a variable or function of the function that the use is in
CERTAIN = 80  # no other file can have a better definition
STRONG = 55  # an import or a type points to it
LIKELY = 35
POSSIBLE = 10  # nothing speaks for it but the name

# Methods of the built-in types of several languages. The name alone proves nothing about these.
_BUILT_IN = """add all any append apply at begin bind build bytes call catch clear clone close
collect concat contains copy count create data decode default delete each empty encode end entries
equals err error exec exists expect extend fetch filter find first flush fmt foreach format from
get group has hash hashcode id includes index indexof insert into isempty items iter join key keys
last len length list load lock log map match max merge min name new next ok open parse path pop
push put read remove replace reset resolve reverse run send set size slice sort split start
startswith store string strip take test text then tostring trim type unlock unwrap update value
values wait write addall asref asstr charat containskey endswith findindex flatmap fromstr
getmessage getvalue hasownproperty intoiter isarray issome isnone lastindexof maperr parseint
replaceall settimeout tolist tolowercase toowned touppercase unwrapor valueof"""
_BUILT_IN_METHODS = frozenset(_BUILT_IN.split())
_TYPE_NAME = re.compile(r"\b(?:New)?([A-Z]\w*)")
SEVERAL_WORDS = re.compile(r"[a-z][A-Z]|[^_]_+[^_]")
_DECLARATION_LINES = 2
_INHERITANCE_DEPTH = 3
_TYPES_FOLLOWED = 3


class Resolver:
    """Judges the uses in one file."""

    def __init__(self, file: SourceFile, bases_of: Callable[[str], set[str]]) -> None:
        self._file, self._bases_of = file, bases_of
        self.receiver_types = cache(self._find_receiver_types)
        self._import_of = cache(lambda name: file.import_of(name) if name else None)

    def real_name(self, use: Use) -> str:
        """The name that it is defined under, which an import may have changed."""
        imported = self._import_of(use.name) if use.qualifier is None else None
        return imported.name if imported else use.name

    def uses_under_any_name(self, name: str) -> list[Use]:
        aliases = re.findall(rf"{re.escape(name)} as (\w+)", self._file.text)
        renamed = (use for alias in dict.fromkeys(aliases) for use in self._file.uses_of(alias))
        return [*self._file.uses_of(name), *(use for use in renamed if self.real_name(use) == name)]

    def may_be_in(self, use: Use, path: str) -> bool:
        """Whether another file can define the name, going by its path and this file's imports."""
        if role(path) == "test" and role(use.path) != "test":
            return False
        if imported := self._import_behind(use):
            return imported.may_reach(path)
        if use.qualifier is not None or self._file.grammar.bare_names == "anywhere":
            return True
        if self._file.grammar.bare_names == "folder":
            return folder_of(path) == folder_of(use.path)
        return self._imports_everything or path.endswith(".d.ts")

    def closeness(self, use: Use, path: str) -> int:
        """From 0 to 10: how likely the definition is to be in another file, going by its path."""
        if (imported := self._import_behind(use)) and imported.names(path):
            return 10
        mentioned = plain(module_name(path)) in self._plain_words
        folder = folder_of(path)
        return (
            3 * mentioned
            + 2 * (folder == folder_of(self._file.path))
            + (plain(folder.rpartition("/")[2]) in self._plain_words)
            + 3 * (role(path) != "test")
        )

    def likelihood(self, use: Use, definition: Definition) -> int:
        """0 if the use cannot mean this definition; otherwise comparable with the constants."""
        here = definition.path == use.path
        if definition.scope:
            first, last = definition.scope
            if here and use.qualifier is None and first <= use.line <= last:
                return LOCAL + (definition.line <= use.line)
            if definition.kind != "function" or use.qualifier is None:
                return 0
        if not here and not self.may_be_in(use, definition.path):
            return 0
        score = (
            self._bare(use, definition) if use.qualifier is None else self._member(use, definition)
        )
        if not score:
            return 0
        score += 10 if here else self.closeness(use, definition.path)
        return max(1, score + _fit(use, definition))

    def _bare(self, use: Use, definition: Definition) -> int:
        grammar, imported = self._file.grammar, self._import_of(use.name)
        if definition.owner and definition.kind != "type":
            if definition.name == definition.owner:  # a constructor
                return 0 if use.arguments is None else CERTAIN + 5
            if imported and definition.owner in imported.statement:
                return 60
            return self._inherited(use, definition) if grammar.implicit_self else 0
        if definition.path == use.path:
            return CERTAIN
        return 60 if imported or grammar.bare_names == "folder" else LIKELY

    def _inherited(self, use: Use, definition: Definition) -> int:
        """For a member of the type that the use is in, or of one that this type extends."""
        if definition.owner == use.owner:
            return 90
        if use.owner and self._extends([use.owner], definition.owner):
            return 60
        return self._by_name_alone(definition)

    def _member(self, use: Use, definition: Definition) -> int:
        qualifier, owner = use.qualifier or "", definition.owner
        if qualifier in SELF:
            if qualifier in ("super", "base", "parent") and owner == use.owner:
                return 0
            return self._inherited(use, definition) if owner else POSSIBLE
        imported = self._import_of(qualifier)
        if imported and not imported.may_reach(definition.path):
            return 0
        if owner and plain(qualifier) == plain(owner):
            return 70
        if not owner and (imported or plain(qualifier) == plain(module_name(definition.path))):
            return 60
        if imported and self._file.grammar.family == "go":  # a package has no methods
            return 0
        if owner in self.receiver_types(use):
            return 65
        if not owner and self._file.grammar.family in ("go", "python"):
            return 0
        if owner and self._extends(self.receiver_types(use), owner):
            return STRONG
        if owner and is_named_after(qualifier, owner) and definition.kind != "value":
            return LIKELY + 10
        return self._by_name_alone(definition)

    def _by_name_alone(self, definition: Definition) -> int:
        """A name of one word is weak evidence, unless it is a function of the program proper."""
        is_function = definition.kind in ("function", "signature")
        is_telling = is_function and role(definition.path) != "test"
        if is_built_in(definition.name) or not (
            is_telling or SEVERAL_WORDS.search(definition.name)
        ):
            return 0
        holder = definition.owner or module_name(definition.path)
        return LIKELY if plain(holder) in self._plain_words else POSSIBLE

    def _find_receiver_types(self, use: Use) -> list[str]:
        """Guesses at the type of what precedes the dot: its own name, and the capitalised words on
        the lines that last assign to it and first mention it."""
        if not (variable := use.qualifier) or variable in SELF:
            return [use.owner] if use.owner else []
        mention = re.compile(rf"\b{re.escape(variable)}\b")
        function = self._file.enclosing(use.line)
        rows = self._file.rows
        nearby = rows[function.first - 1 : use.line] if function else []
        declaration = re.compile(rf"\b{re.escape(variable)}\s*(?::|=(?![=>]))")
        above = (row for row in reversed(rows[: use.line]) if variable in row)
        found = _TYPE_NAME.findall(next(filter(declaration.search, above), ""))
        for part in (nearby, rows):
            mentions = (row for row in part if variable in row and mention.search(row))
            found += _TYPE_NAME.findall(" ".join(islice(mentions, _DECLARATION_LINES)))
        return list(dict.fromkeys([variable[:1].upper() + variable[1:], *found]))

    def _extends(self, types: list[str], base: str) -> bool:
        """Whether one of these types derives from `base`."""
        for _ in range(_INHERITANCE_DEPTH):
            types = [
                each for name in types[:_TYPES_FOLLOWED] for each in sorted(self._bases_of(name))
            ]
            if base in types:
                return True
        return False

    def _import_behind(self, use: Use) -> Import | None:
        return self._import_of(use.name if use.qualifier is None else use.qualifier)

    @cached_property
    def _imports_everything(self) -> bool:
        return self._file.grammar.family == "python" and "import *" in self._file.text

    @cached_property
    def _plain_words(self) -> set[str]:
        return plain_words(self._file.text)


def is_named_after(variable: str, type_name: str) -> bool:
    """As `router` is after `TrieRouter`, and `c` after `Context`."""
    variable, type_name = plain(variable), plain(type_name)
    if len(variable) == 1:
        return type_name.startswith(variable)
    return len(variable) > 3 and type_name.endswith(variable)


def is_built_in(name: str) -> bool:
    return plain(name) in _BUILT_IN_METHODS


def _fit(use: Use, definition: Definition) -> int:
    """Breaks ties: code with a body beats a signature, and an overload must take the arguments."""
    takes_them = use.arguments is not None and use.arguments == definition.parameters
    called_value = use.arguments is not None and definition.kind == "value"
    return 2 * takes_them - 12 * (definition.kind == "signature") - 3 * called_value
