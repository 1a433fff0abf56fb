"""The languages that council parses, and what the nodes of each one's syntax tree mean."""

from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Literal, get_args

from tree_sitter import Language

from council.source.kinds import suffix_of

Kind = Literal["function", "type", "value", "signature"]
"""A signature declares a function without giving its body."""


@dataclass(frozen=True)
class Grammar:
    family: str  # files of one family can use each other's definitions
    module: str
    loader: str = "language"
    # Node types, separated by spaces:
    functions: str = ""
    types: str = ""
    values: str = ""
    signatures: str = ""
    imports: str = ""
    # Where a name with nothing before it can be defined, besides its own file:
    bare_names: Literal["imports", "folder", "anywhere"] = "anywhere"
    implicit_self: bool = False  # a method calls another by its bare name
    constructor: str = ""  # the method that runs when its class is named
    unreadable: bytes = b""  # a pattern for text to blank out, as it would derail the grammar

    @cached_property
    def language(self) -> Language:
        """Imports the grammar's wheel, so that only the languages at hand cost any time."""
        return Language(getattr(import_module(self.module), self.loader)())

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """What each type of node defines."""
        groups = self.functions, self.types, self.values, self.signatures
        pairs = zip(get_args(Kind), groups, strict=True)
        return {node: kind for kind, nodes in pairs for node in nodes.split()}


_PYTHON = Grammar(
    "python",
    "tree_sitter_python",
    functions="function_definition",
    types="class_definition",
    values="assignment type_alias_statement",
    imports="import_statement import_from_statement",
    bare_names="imports",
    constructor="__init__",
)
_JAVASCRIPT = Grammar(
    "javascript",
    "tree_sitter_javascript",
    functions="""function_declaration generator_function_declaration method_definition
        function_expression""",
    types="""class_declaration abstract_class_declaration interface_declaration enum_declaration
        type_alias_declaration""",
    values="""variable_declarator assignment_expression pair field_definition
        public_field_definition property_signature enum_assignment""",
    signatures="function_signature method_signature abstract_method_signature",
    imports="import_statement export_clause",
    bare_names="imports",
    constructor="constructor",
)
_TYPESCRIPT = replace(_JAVASCRIPT, module="tree_sitter_typescript", loader="language_typescript")
_GO = Grammar(
    "go",
    "tree_sitter_go",
    functions="function_declaration method_declaration",
    types="type_spec type_alias",
    values="const_spec var_spec field_declaration short_var_declaration",
    signatures="method_elem",
    imports="import_spec",
    bare_names="folder",
)
_JAVA = Grammar(
    "java",
    "tree_sitter_java",
    functions="method_declaration constructor_declaration",
    types="""class_declaration interface_declaration enum_declaration record_declaration
        annotation_type_declaration""",
    values="variable_declarator enum_constant",
    imports="import_declaration package_declaration",
    implicit_self=True,
)
_C_SHARP = Grammar(
    "c#",
    "tree_sitter_c_sharp",
    functions="method_declaration constructor_declaration local_function_statement",
    types="""class_declaration interface_declaration struct_declaration enum_declaration
        record_declaration delegate_declaration""",
    values="variable_declarator property_declaration enum_member_declaration",
    imports="using_directive",
    implicit_self=True,
)
_RUST = Grammar(
    "rust",
    "tree_sitter_rust",
    functions="function_item macro_definition",
    types="struct_item enum_item union_item trait_item type_item",
    values="const_item static_item enum_variant field_declaration let_declaration",
    signatures="function_signature_item",
    imports="use_declaration",
)
_RUBY = Grammar(
    "ruby",
    "tree_sitter_ruby",
    functions="method singleton_method alias",
    types="class module",
    values="assignment",
    implicit_self=True,
    constructor="initialize",
)
_PHP = Grammar(
    "php",
    "tree_sitter_php",
    "language_php",
    functions="function_definition method_declaration",
    types="class_declaration interface_declaration trait_declaration enum_declaration",
    values="const_element enum_case property_element property_promotion_parameter",
    imports="namespace_use_declaration",
    constructor="__construct",
)
# As in `class EXPORT Name {` and `void lock() LOCKS_ON(mutex) {`.
_ANNOTATING_MACROS = (
    rb"(?<=class )[A-Z][A-Z_\d]+(?= [A-Z]\w+ [:{f])|(?<=\) )[A-Z]+_[A-Z_]+\([\w, ]*\)(?= \{)"
)
_C = Grammar(
    "c",
    "tree_sitter_c",
    functions="function_definition preproc_function_def",
    types="""struct_specifier union_specifier enum_specifier class_specifier type_definition
        alias_declaration""",
    values="preproc_def enumerator declaration field_declaration",
    imports="preproc_include using_declaration",
    unreadable=_ANNOTATING_MACROS,
    implicit_self=True,
)
_KOTLIN = Grammar(
    "java",
    "tree_sitter_kotlin",
    functions="function_declaration",
    types="class_declaration object_declaration",
    values="variable_declaration",
    imports="import package_header",
    implicit_self=True,
)
_SCALA = Grammar(
    "java",
    "tree_sitter_scala",
    functions="function_definition",
    types="class_definition object_definition trait_definition enum_definition type_definition",
    values="val_definition var_definition",
    signatures="function_declaration",
    imports="import_declaration package_clause",
    implicit_self=True,
)
_SWIFT = Grammar(
    "swift",
    "tree_sitter_swift",
    functions="function_declaration",
    types="class_declaration protocol_declaration typealias_declaration",
    values="property_declaration",
    signatures="protocol_function_declaration",
    imports="import_declaration",
    implicit_self=True,
)
_OUTSIDE_SCRIPTS = rb"(?s)(?:\A|</script>).*?(?:<script[^>]{0,500}>|\Z)"
_BY_SUFFIXES = {
    "py pyi": _PYTHON,
    "js jsx cjs mjs": _JAVASCRIPT,
    "ts cts mts": _TYPESCRIPT,
    "tsx": replace(_TYPESCRIPT, loader="language_tsx"),
    "vue svelte": replace(_TYPESCRIPT, unreadable=_OUTSIDE_SCRIPTS),
    "go": _GO,
    "java": _JAVA,
    "kt kts": _KOTLIN,
    "scala": _SCALA,
    "swift": _SWIFT,
    "lua": Grammar("lua", "tree_sitter_lua", functions="function_declaration"),
    "sh bash": Grammar("shell", "tree_sitter_bash", functions="function_definition"),
    "cs": _C_SHARP,
    "rs": _RUST,
    "rb rake": _RUBY,
    "php": _PHP,
    "c": _C,
    "h cc cpp cxx hh hpp hxx cu": replace(_C, module="tree_sitter_cpp"),
}
_BY_SUFFIX = {suffix: each for group, each in _BY_SUFFIXES.items() for suffix in group.split()}


def grammar_of(path: str) -> Grammar | None:
    return _BY_SUFFIX.get(suffix_of(path))
