"""Tells source code from the files that a line describes well enough."""

from pathlib import PurePosixPath

_SOURCE = frozenset(
    [
        "bash",
        "c",
        "cc",
        "cjs",
        "clj",
        "cpp",
        "cs",
        "css",
        "cxx",
        "dart",
        "erl",
        "ex",
        "exs",
        "fs",
        "go",
        "groovy",
        "h",
        "hpp",
        "hs",
        "html",
        "java",
        "jl",
        "js",
        "jsx",
        "kt",
        "lua",
        "m",
        "mjs",
        "ml",
        "php",
        "pl",
        "ps1",
        "py",
        "r",
        "rb",
        "rs",
        "scala",
        "sh",
        "sql",
        "svelte",
        "swift",
        "tf",
        "ts",
        "tsx",
        "vue",
        "zig",
    ]
)


def is_source(path: str) -> bool:
    return PurePosixPath(path).suffix[1:].lower() in _SOURCE
