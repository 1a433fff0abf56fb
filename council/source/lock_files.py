"""Reads the packages out of a lock file, keeping everything that it says about each."""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from council.source.kinds import name_of

Packages = dict[tuple[str, str], set[str]]
"""By name and version, a package's fields, each as `field: value`."""

_Package = tuple[str, str, object]

REST = ("", "")
"""The key of whatever the file says outside its packages."""

_TOML_LOCKS = ("Cargo.lock", "poetry.lock", "uv.lock", "pdm.lock", "pylock.toml")
_PNPM_KEY = re.compile(r"""['"]?/?((?:@[^/]+/)?[^@/]+)[@/](.+?)['"]?:(?: \{\})?""")
_YARN_NAME = re.compile(r'"?(@?[^@]+)@.*:')
_YARN_VERSION = re.compile(r'version:? "?([^"]+)"?')


def locked_packages(path: str, text: str) -> Packages | None:
    """None for a format that is not known here, or a file that does not follow its format."""
    if (reader := _READERS.get(name_of(path))) is None:
        return None
    packages: Packages = defaultdict(set)
    try:
        for name, version, fields in reader(text) if text else ():
            packages[str(name), str(version)].update(_flattened(fields))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None
    return dict(packages)


def _flattened(node: object, field: str = "") -> Iterator[str]:
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _flattened(value, f"{field}.{key}" if field else key)
    elif isinstance(node, list):
        for value in node:
            yield from _flattened(value, field)
    else:
        yield f"{field}: {node}" if field else str(node)


def _npm(text: str) -> Iterator[_Package]:
    lock = json.loads(text)
    for place, fields in lock.pop("packages", {}).items():
        version = fields.pop("version", "") if place else ""
        yield place.rpartition("node_modules/")[2], version, fields
    yield from _npm_tree(lock.pop("dependencies", {}))
    yield *REST, lock


def _npm_tree(dependencies: dict[str, Any]) -> Iterator[_Package]:
    for name, fields in dependencies.items():
        yield from _npm_tree(fields.pop("dependencies", {}))
        yield name, fields.pop("version", ""), fields


def _listed(parse: Callable[[str], dict[str, Any]], text: str) -> Iterator[_Package]:
    lock = parse(text)
    for section in ("package", "packages", "packages-dev"):
        for fields in lock.pop(section, []):
            yield fields.pop("name"), fields.pop("version", ""), fields
    yield *REST, lock


def _pipenv(text: str) -> Iterator[_Package]:
    lock = json.loads(text)
    for section in ("default", "develop"):
        for name, fields in lock.pop(section, {}).items():
            yield name, fields.pop("version", "").removeprefix("=="), fields
    yield *REST, lock


def _go(text: str) -> Iterator[_Package]:
    for row in filter(str.strip, text.split("\n")):
        name, version, checksum = row.split()
        version, _, file = version.partition("/")
        yield name, version, {f"{file} checksum".strip(): checksum}


def _yarn(text: str) -> Iterator[_Package]:
    for heading, body in _blocks(text.split("\n")):
        rows = [row.strip() for row in body]
        name = _YARN_NAME.fullmatch(heading)
        version = next(filter(None, map(_YARN_VERSION.fullmatch, rows)), None)
        if name and version:
            rows.remove(version[0])
            yield name[1], version[1], [{"wanted as": heading.rstrip(":")}, rows]
        else:
            yield *REST, [heading, rows]


def _pnpm(text: str) -> Iterator[_Package]:
    for section, body in _blocks(text.split("\n")):
        if section not in ("packages:", "snapshots:"):
            yield *REST, list(_under_headings([section, *body]))
            continue
        for heading, rows in _blocks(body):
            if not (key := _PNPM_KEY.fullmatch(heading)):
                raise ValueError(heading)
            yield key[1], key[2].partition("(")[0], [row.strip() for row in rows]


def _under_headings(rows: list[str]) -> Iterator[str]:
    """Each innermost row of indented text, after the rows that it is nested in."""
    for heading, body in _blocks(rows):
        yield from (f"{heading} {row}" for row in _under_headings(body)) if body else [heading]


def _blocks(rows: list[str]) -> list[tuple[str, list[str]]]:
    """Each outermost row, with the rows indented under it."""
    blocks: list[tuple[str, list[str]]] = []
    outermost = 0
    for row in filter(str.strip, rows):
        indent = len(row) - len(row.lstrip())
        if blocks and indent > outermost:
            blocks[-1][1].append(row)
        else:
            blocks.append((row.strip(), []))
            outermost = indent
    return blocks


_READERS: dict[str, Callable[[str], Iterator[_Package]]] = {
    **dict.fromkeys(("package-lock.json", "npm-shrinkwrap.json"), _npm),
    **dict.fromkeys(_TOML_LOCKS, partial(_listed, tomllib.loads)),
    **dict.fromkeys(("go.sum", "go.work.sum"), _go),
    "composer.lock": partial(_listed, json.loads),
    "Pipfile.lock": _pipenv,
    "pnpm-lock.yaml": _pnpm,
    "yarn.lock": _yarn,
}
