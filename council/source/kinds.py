"""What sort of file a path names, in any common language."""

import re
from functools import lru_cache
from typing import Literal

Role = Literal["source", "test", "docs", "changelog", "manifest", "config", "asset"]
GeneratedKind = Literal["lock file", "vendored", "generated"]

READING_ORDER = ("source", "manifest", "config", "test", "docs", "changelog", "asset")

_LANGUAGES = """
C c h; C++ cc cpp cxx hh hpp hxx; C# cs; Clojure clj cljs cljc; CSS css scss sass less; Dart dart;
Elixir ex exs; Elm elm; Erlang erl hrl; F# fs; Fortran f f90; Go go; Groovy groovy; Haskell hs;
HTML html htm erb jinja j2 hbs ejs; Java java; JavaScript js jsx cjs mjs; Julia jl; Kotlin kt kts;
Lua lua; Nim nim; Nix nix; Objective-C m mm; OCaml ml mli; Perl pl pm; PHP php; PowerShell ps1;
Protobuf proto; Python py pyi pyx; R r; Ruby rb rake; Rust rs; Scala scala; Solidity sol; SQL sql;
Shell sh bash zsh fish bat cmd; Svelte svelte; Swift swift; Terraform tf; Vue vue; Zig zig;
TypeScript ts tsx cts mts; Assembly s asm; CUDA cu; Astro astro; Lisp el lisp scm; Vim vim"""
_LANGUAGE = {
    suffix: name for name, *suffixes in map(str.split, _LANGUAGES.split(";")) for suffix in suffixes
}
_ASSET = re.compile(
    r"png|jpe?g|gif|ico|icns|svg|webp|bmp|pdf|psd|ai|woff2?|[to]tf|eot|mp[34]|wav|ogg|webm|mov"
    r"|zip|t?gz|bz2|xz|zst|7z|tar|jar|whl|exe|dll|so|dylib|a|o|class|pyc|wasm|bin|db|sqlite3?|mo"
)
_DOCS = ("md", "mdx", "markdown", "rst", "txt", "adoc", "rdoc", "org", "tex")
_DOC_NAME = re.compile(r"readme|licen[cs]e|authors|contributors|copying|notice")
_CHANGELOG = re.compile(
    r"(?:changes|changelog(?:[-_]\w+(?=\.md))?|history|news|release[-_]?notes)(?:\.(?:md|rst|txt))?"
)
_LEGAL_NAME = re.compile(
    r"(?:mit-|un)?licen[cs]e|authors|contributors|copying|notice|code.of.conduct"
)
_MANIFEST = re.compile(
    r"(?:package|composer|deno|vcpkg)\.json|(?:pyproject|cargo)\.toml|setup\.(?:py|cfg)|go\.mod"
    r"|.*requirements.*\.(?:txt|in)|pipfile|gemfile|podfile|pom\.xml|build\.(?:gradle(?:\.kts)?|sbt)"
    r"|.*\.(?:gemspec|[cf]sproj|cabal)|mix\.exs|pubspec\.yaml|package\.swift|environment\.ya?ml"
    r"|libs\.versions\.toml|conanfile\.txt|cmakelists\.txt"
)
_BUILD = re.compile(
    r"(?i)(?:^|/)(?:docker|make|jenkins|rake|just)file\b|^\.git(?:hub|lab)\b.*ya?ml$"
)
_TEST = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|testdata|e2e)/|(?:^|/)(?:test_|conftest\.|tests?\.)[^/]*$"
    r"|(?:[._-](?:test|spec)s?(?:-d)?|[a-z](?:Tests?|Spec))\.\w+$"
)
_TEST_AFFIX = re.compile(r"^[tT]ests?_?|[._-](?:test|spec)s?$|(?:Tests?|Spec)$")
_FOLDER_NAMED = ("__init__", "index", "mod", "main", "lib")
_GENERATED: dict[GeneratedKind, re.Pattern[str]] = {
    "lock file": re.compile(
        r"(?:\.lock[b]?|\.lockfile|[-.]lock\.(?:json|ya?ml)|(?:^|/)(?:go(?:\.work)?\.sum"
        r"|npm-shrinkwrap\.json|Package\.resolved|pylock\.toml)|\.lock\.hcl)$"
    ),
    "vendored": re.compile(r"(?:^|/)(?:node_modules|third[-_]?party|_vendor|vendored)/|^vendor/"),
    "generated": re.compile(
        r"(?:\.min\.(?:js|css)|\.(?:js|css)\.map|_pb2(?:_grpc)?\.pyi?|\.pb\.(?:go|cc|h|gw\.go)"
        r"|[._]generated\.\w+|\.(?:g|freezed)\.dart|\.[dD]esigner\.cs)$|(?:^|/)__generated__/"
    ),
}


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def suffix_of(path: str) -> str:
    stem, _, suffix = name_of(path).rpartition(".")
    return suffix.lower() if stem else ""


def language(path: str) -> str | None:
    return _LANGUAGE.get(suffix_of(path))


def is_legal_notice(path: str) -> bool:
    """A licence or a list of authors, which holds many common words and no code."""
    return not is_source(path) and bool(_LEGAL_NAME.match(name_of(path).lower()))


def reading_rank(path: str) -> int:
    """Where a changed file comes among others: 0 for source, and last what nobody wrote by hand."""
    return READING_ORDER.index("asset" if generated_kind(path) else role(path))


def is_source(path: str) -> bool:
    return suffix_of(path) in _LANGUAGE


def is_executable_code(path: str) -> bool:
    """Source, or a file that builds or deploys it."""
    return is_source(path) or role(path) == "manifest" or bool(_BUILD.search(path))


@lru_cache(maxsize=1 << 16)
def role(path: str) -> Role:
    name, suffix = name_of(path).lower(), suffix_of(path)
    if _ASSET.fullmatch(suffix):
        return "asset"
    if _CHANGELOG.fullmatch(name):
        return "changelog"
    if _MANIFEST.fullmatch(name) or (path.startswith("requirements/") and suffix in ("txt", "in")):
        return "manifest"
    if _TEST.search(path):
        return "test"
    if suffix in _LANGUAGE:
        return "source"
    return "docs" if suffix in _DOCS or _DOC_NAME.match(name) else "config"


@lru_cache(maxsize=1 << 16)
def generated_kind(path: str) -> GeneratedKind | None:
    """Why, going by its name, nobody writes this file by hand here."""
    return next((kind for kind, pattern in _GENERATED.items() if pattern.search(path)), None)


def is_changelog_or_generated(path: str) -> bool:
    """Whether a file changes with everything, so that its history says nothing of others."""
    return role(path) == "changelog" or generated_kind(path) is not None


@lru_cache(maxsize=1 << 16)
def module_name(path: str) -> str:
    """The name that code imports a file by, and that it shares with its tests and docs."""
    stem = _TEST_AFFIX.sub("", name_of(path).lstrip(".").partition(".")[0]).lower()
    if stem in _FOLDER_NAMED or not stem:
        stem = name_of(folder_of(path).removesuffix("/src")).lower() or stem
    return stem.strip("_").replace("-", "_")
