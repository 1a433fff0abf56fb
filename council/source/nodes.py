"""Questions about a node of a syntax tree that have the same answer in every grammar."""

import re
from collections.abc import Iterator

from tree_sitter import Node

_NAME_TYPES = ("identifier", "identifier_pattern", "name", "constant", "simple_symbol", "word")
# Followed in this order, from a definition down to its name.
_NAME_FIELDS = (
    *("name", "declarator", "left", "key", "property", "attribute", "pattern", "field", "method"),
)
_NAME_WRAPPERS = (  # these have no fields, and start with the name
    *("reference_declarator", "parenthesized_declarator", "expression_list", "type", "user_type"),
    *("const_element", "variable_name", "destructor_name", "setter", "variable_declaration"),
    "pattern",
)
_ACCESSORS = (".", "?.", "&.", "->", "?->", "::", "optional_chain")
_GENERIC_NAMES = ("generic_name", "template_function", "template_method", "template_type")
_ANONYMOUS_FUNCTIONS = (
    *("arrow_function", "function_expression", "generator_function", "func_literal", "lambda"),
    *("lambda_expression", "closure_expression", "anonymous_function", "do_block"),
)
_REQUIRE = re.compile(r"(?:await )?(?:require|import)\s*\(")
_DEEPEST = 100


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    """A directive ends with its line break, which is not the start of another line."""
    row, column = node.end_point
    return max(first_line(node), row + bool(column))


def is_name(node: Node) -> bool:
    return node.child_count == 0 and node.is_named and node.type.endswith(_NAME_TYPES)


def is_anonymous_function(node: Node | None) -> bool:
    return node is not None and node.type in _ANONYMOUS_FUNCTIONS


def ancestors(node: Node, most: int) -> Iterator[Node]:
    """The nearest few, from the parent outwards. Each step costs a walk down from the root."""
    for _ in range(most):
        if (parent := node.parent) is None:
            return
        node = parent
        yield node


def lineage_at(root: Node, offset: int) -> list[Node]:
    """The leaf at a byte offset, then its ancestors. Empty where nesting is absurdly deep."""
    cursor, found = root.walk(), [root]
    while cursor.goto_first_child_for_byte(offset) is not None and (node := cursor.node):
        found.append(node)
        if len(found) > _DEEPEST:
            return []
    return found[::-1]


def field(node: Node, *names: str) -> Node | None:
    """The first of these fields that the node has."""
    return next(filter(None, map(node.child_by_field_name, names)), None)


def defined_name(definition: Node) -> Node | None:
    node: Node | None = definition
    while node is not None and not is_name(node):
        if node.type in _NAME_WRAPPERS:
            node = node.named_child(0) if node.named_child_count else None
        else:
            node = field(node, *_NAME_FIELDS)
    return node


def qualifier(name: Node) -> str | None:
    """What a name is a member of: `b` in both `a.b.name` and `a.b(x).name`.

    None for a name that stands alone; empty where what comes before it has no name.
    """
    parent = name.parent
    if parent and parent.type in _GENERIC_NAMES and parent.start_byte == name.start_byte:
        name = parent
    accessor = name.prev_sibling
    is_method = parent is not None and parent.type == "method_index_expression"  # Lua's `a:name`
    if accessor is None or not (accessor.type in _ACCESSORS or is_method):
        return None
    node = accessor.prev_sibling or (parent and parent.prev_sibling)
    while node is not None and node.named_child_count:
        main = field(node, "function", "constructor", "method", "name", "type")
        node = main or node.named_child(node.named_child_count - 1)
    return text_of(node) if node and "string" not in node.type else ""


def argument_count(name: Node) -> int | None:
    """None unless the name is called."""
    for node in ancestors(name, 3):
        if arguments := field(node, "arguments"):
            return arguments.named_child_count if name.end_byte <= arguments.start_byte else None
        if node.end_byte != name.end_byte and node.type not in (*_GENERIC_NAMES, "generic_type"):
            break
    return None


def parameter_count(name: Node) -> int | None:
    """For the name in a function's definition."""
    for node in ancestors(name, 2):
        if parameters := field(node, "parameters"):
            return parameters.named_child_count
    return None


def is_parameter(name: Node) -> bool:
    """Whether this is where a parameter is named, as opposed to its type or default value."""
    parent = name.parent
    if parent is None or "parameter" not in parent.type or name.type == "type_identifier":
        return False
    return name not in map(parent.child_by_field_name, ("type", "value"))


def is_keyword_argument(name: Node) -> bool:
    parent = name.parent
    labelled = parent is not None and parent.type in ("keyword_argument", "argument", "pair")
    return labelled and parent is not None and name == field(parent, "name", "key")


def spelling(name: Node) -> str:
    return text_of(name).removeprefix(":")


def line_span(node: Node) -> tuple[int, int]:
    return first_line(node), last_line(node)


def body_of(node: Node) -> Node | None:
    unlabelled = (each for each in node.named_children if each.type.endswith("_body"))
    return field(node, "body") or next(unlabelled, None)


def signature_end(node: Node | None) -> int:
    while node is not None and node.type == "comment":
        node = node.prev_sibling
    return last_line(node) if node else 0


def docstring_end(body: Node | None) -> int:
    statement = body.named_child(0) if body and body.named_child_count else None
    is_text = statement and [each.type for each in statement.children] == ["string"]
    return last_line(statement) if statement and is_text else 0


def is_require(node: Node) -> bool:
    """`const name = require(...)`, which is how CommonJS imports."""
    value = field(node, "value") if node.type == "variable_declarator" else None
    return value is not None and bool(_REQUIRE.match(text_of(value)[:40]))


def leading_type(node: Node | None) -> str:
    """`Tree` in `*Tree[T]` and in `&mut a::Tree<T>`."""
    words = re.findall(r"\w+", re.split(r"[<[]", text_of(node))[0])
    return words[-1] if words else ""
