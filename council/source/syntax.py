"""One parsed file: what it defines, and the names that it uses. Lines count from 1.

Nothing walks the whole tree. A name is found in the text, and the tree says what it is there.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from tree_sitter import Node, Parser

from council.source import nodes
from council.source.grammars import Grammar, Kind, grammar_of
from council.source.imports import Import
from council.source.nodes import field, first_line, last_line, text_of

LARGEST_PARSED = 500_000  # characters
SELF = ("self", "this", "cls", "Self", "static", "super", "base", "parent")

_WORD = re.compile(rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*")
_LONGEST_LINE = 1_000
_MOST_OCCURRENCES = 200
_MENTIONS_BEFORE_AN_IMPORT = 20
_NAME_DEPTH = 6  # how far below its definition a name can be
_DECORATIONS = ("decorated_definition", "template_declaration", "export_statement")


class Definition(NamedTuple):
    name: str
    kind: Kind
    path: str
    line: int  # the line that names it
    first: int  # decorators included
    last: int
    body: int  # the line on which its signature ends
    code: int  # the first line after the signature and any docstring
    owner: str = ""  # the type that it is a member of
    scope: tuple[int, int] | None = None  # the lines of the function that it is local to
    parameters: int | None = None

    @property
    def is_variable(self) -> bool:
        """A field or a local variable, as opposed to a constant."""
        return self.kind == "value" and bool(self.owner or self.scope) and not self.name.isupper()

    def holds(self, path: str, line: int) -> bool:
        return path == self.path and self.first <= line <= self.last


class Use(NamedTuple):
    name: str
    path: str
    line: int
    qualifier: str | None  # see `nodes.qualifier`
    arguments: int | None  # None unless it is called
    owner: str  # the type whose code it is in


class SourceFile:
    def __init__(self, path: str, text: str, grammar: Grammar) -> None:
        self.path, self.text, self.grammar = path, text, grammar
        self._bytes = text.encode(errors="replace")
        self._kinds = grammar.kinds
        readable = (
            re.sub(grammar.unreadable, _blanked, self._bytes) if grammar.unreadable else self._bytes
        )
        self._root = Parser(grammar.language).parse(readable).root_node
        self._parents: dict[Node, Node] = {}
        self.definitions_of = cache(self._find_definitions)
        self._definition = cache(self._read_definition)

    @cached_property
    def rows(self) -> list[str]:
        return self.text.split("\n")

    def uses_of(self, name: str) -> list[Use]:
        """Not its definitions or imports, nor the word in a comment or a string."""
        return list(filter(None, map(self._use, self._occurrences(name))))

    def uses_on(self, lines: Iterable[int]) -> list[Use]:
        return list(filter(None, map(self._use, self._names_on(lines))))

    def definitions_on(self, lines: Iterable[int]) -> list[Definition]:
        """Those that are named on these lines."""
        return list(filter(None, map(self._definition_named_by, self._names_on(lines))))

    def around(self, line: int) -> list[Definition]:
        """The definitions that hold a line, the innermost first."""
        if not 1 <= line <= len(self.rows):
            return []
        start, end = self._line_starts[line - 1 : line + 1]
        row = self._bytes[start:end]
        # The line's end is inside whatever the line opens, and its start inside what it closes.
        places = (start + max(0, len(row.rstrip(b" \t\r\n;,")) - 1), end - len(row.lstrip()))
        leaves = filter(None, map(self._leaf_at, places))
        found = (
            self._definition(node) for leaf in leaves for node in (leaf, *self._ancestors(leaf))
        )
        holding = {each: None for each in found if each and each.holds(self.path, line)}
        return sorted(holding, key=lambda each: each.last - each.first)

    def enclosing(self, line: int) -> Definition | None:
        """The innermost function around a line; failing that, the type or top-level value."""
        around = self.around(line)
        functions = (each for each in around if each.kind == "function")
        others = (x for x in around if x.kind == "type" or not (x.owner or x.scope))
        return next(functions, None) or next(others, None)

    def import_of(self, name: str) -> Import | None:
        for found in islice(self._matches(name), _MENTIONS_BEFORE_AN_IMPORT):
            node = self._leaf_at(found.start())
            statement = node and self._import_around(node)
            if node and statement and statement.type != "export_clause":
                renamed = (
                    node.parent if node.parent and field(node.parent, "alias") == node else None
                )
                original = renamed and field(renamed, "name", "path")
                real_name = re.split(r"\W", text_of(original))[-1] or name
                return Import(text_of(statement), real_name, self.path)
        return None

    def has_parameter(self, name: str, line: int) -> bool:
        """Whether a function around the line has a parameter of this name."""
        spans = [(x.first, x.body) for x in self.around(line) if x.kind == "function"]
        names = self._names_on(n for first, last in spans for n in range(first, last + 1))
        return any(text_of(node) == name and nodes.is_parameter(node) for node in names)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(row) + 1 for row in self._bytes.split(b"\n"))]

    def _matches(self, name: str) -> Iterator[re.Match[bytes]]:
        word = re.escape(name.rstrip("?!").encode(errors="replace"))
        # The search is quick only if the pattern starts with the word itself.
        return re.finditer(rb"%b(?<!\w%b)(?!\w)" % (word, word), self._bytes)

    def _occurrences(self, name: str) -> Iterator[Node]:
        found = filter(None, map(self._name_at, islice(self._matches(name), _MOST_OCCURRENCES)))
        return (node for node in found if nodes.spelling(node) == name)

    def _names_on(self, lines: Iterable[int]) -> Iterator[Node]:
        for line in lines:
            if 1 <= line <= len(self.rows):
                start, end = self._line_starts[line - 1 : line + 1]
                words = _WORD.finditer(self._bytes, start, min(end, start + _LONGEST_LINE))
                yield from filter(None, map(self._name_at, words))

    def _name_at(self, word: re.Match[bytes]) -> Node | None:
        node = self._leaf_at(word.start())
        return node if node and node.start_byte <= word.start() and nodes.is_name(node) else None

    def _leaf_at(self, offset: int) -> Node | None:
        lineage = nodes.lineage_at(self._root, offset)
        self._parents.update(pairwise(lineage))
        return lineage[0] if lineage else None

    def _ancestors(self, node: Node) -> Iterator[Node]:
        """From the parent outwards, for a node that is on the way to a leaf already found."""
        while node in self._parents:
            node = self._parents[node]
            yield node

    def _use(self, name: Node) -> Use | None:
        is_variable = self._parents[name].type == "variable_name"
        if (
            is_variable
            or text_of(name) == "_"
            or nodes.is_parameter(name)
            or nodes.is_keyword_argument(name)
        ):
            return None
        if self._import_around(name) or self._definition_named_by(name):
            return None
        return Use(
            name=nodes.spelling(name),
            path=self.path,
            line=first_line(name),
            qualifier=nodes.qualifier(name),
            arguments=nodes.argument_count(name),
            owner=next(filter(None, map(self._type_name, self._ancestors(name))), ""),
        )

    def _import_around(self, node: Node) -> Node | None:
        types = self.grammar.imports.split()
        near = islice(self._ancestors(node), _NAME_DEPTH)
        return next((each for each in near if each.type in types or nodes.is_require(each)), None)

    def _definition_named_by(self, name: Node) -> Definition | None:
        for node in islice(self._ancestors(name), _NAME_DEPTH):
            if node.type in self._kinds:
                return self._definition(node) if nodes.defined_name(node) == name else None
            if field(node, "arguments"):
                break
        return None

    def _find_definitions(self, name: str) -> list[Definition]:
        return list(filter(None, map(self._definition_named_by, self._occurrences(name))))

    def _read_definition(self, node: Node) -> Definition | None:
        kind = self._kind(node)
        if kind is None or (name := nodes.defined_name(node)) is None:
            return None
        holder = next(filter(self._is_holder, self._ancestors(node)), None)
        owner = _written_owner(node, name) or (self._type_name(holder) if holder else "")
        local = holder is not None and not self._type_name(holder)
        member_of = nodes.qualifier(name)
        if member_of in SELF:  # `self.name = ...` defines a field, but only in the constructor
            if kind == "value" and not self._is_constructor(holder):
                return None
            owner = next(filter(None, map(self._type_name, self._ancestors(node))), "")
        elif kind == "value" and local and (member_of is not None or "expression" in node.type):
            return None  # an assignment to something that is defined elsewhere
        whole = node.parent if node.parent and node.parent.type in _DECORATIONS else node
        body = nodes.body_of(field(node, "value", "right") or node)
        signature_end = max(
            first_line(name), nodes.signature_end(body.prev_sibling if body else None)
        )
        return Definition(
            name=nodes.spelling(name),
            kind=kind,
            path=self.path,
            line=first_line(name),
            first=first_line(whole),
            last=last_line(node),
            body=signature_end,
            code=max(signature_end, nodes.docstring_end(body)) + 1,
            owner=owner,
            scope=nodes.line_span(holder) if holder and local and member_of is None else None,
            parameters=nodes.parameter_count(name),
        )

    def _kind(self, node: Node) -> Kind | None:
        kind = self._kinds.get(node.type)
        if kind == "type" and node.type.endswith("_specifier") and not field(node, "body"):
            return None  # `struct point` without its members only mentions it
        if kind == "function" and node.type.endswith("_declaration") and not nodes.body_of(node):
            return "signature"
        if kind != "value":
            return kind
        if nodes.is_anonymous_function(field(node, "value", "right")):
            return "function"
        if node.type == "pair" or nodes.is_require(node):
            return None
        name = nodes.defined_name(node) if node.type.endswith("declaration") else None
        return "signature" if name and nodes.parameter_count(name) is not None else kind

    def _is_holder(self, node: Node) -> bool:
        """A function or a type, whose definitions belong to it."""
        if node.type == "do_block":  # in Ruby, `included do ... end` defines members of the class
            return False
        is_function = self._kinds.get(node.type) == "function" or nodes.is_anonymous_function(node)
        return is_function or bool(self._type_name(node))

    def _is_constructor(self, node: Node | None) -> bool:
        name = text_of(nodes.defined_name(node)) if node else ""
        return name == self.grammar.constructor or name[:1].isupper()

    def _type_name(self, node: Node) -> str:
        if node.type == "impl_item":
            return nodes.leading_type(field(node, "type"))
        return text_of(nodes.defined_name(node)) if self._kinds.get(node.type) == "type" else ""


def parse(path: str, text: str) -> SourceFile | None:
    """None for a language with no grammar, and for a file too large to be handwritten."""
    grammar = grammar_of(path)
    return SourceFile(path, text, grammar) if grammar and len(text) <= LARGEST_PARSED else None


def _blanked(found: re.Match[bytes]) -> bytes:
    return re.sub(rb"[^\n]", b" ", found[0])


def _written_owner(definition: Node, name: Node) -> str:
    """For a method that is written outside its type, as in Go, C++ and older JavaScript."""
    if receiver := field(definition, "receiver"):
        return nodes.leading_type(
            field(receiver.named_children[0], "type") if receiver.named_children else None
        )
    owner = nodes.qualifier(name) or ""
    if owner == "prototype":
        return text_of(name.parent).partition(".")[0]
    return "" if owner in ("exports", "module") else owner
