"""Reads a CODEOWNERS file, in GitHub's syntax or in GitLab's."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from pathspec import GitIgnoreSpec

LOCATIONS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
"""Where the forges look, in their order. Only the first file that exists counts."""

_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d*\])?(\s.*|)")
_RULE = re.compile(r"((?:\\.|\S)+)(.*)")
_OWNER = re.compile(r"@@?[\w./-]+|[^@\s]+@[^@\s]+")


class _OwnerRule:
    def __init__(self, pattern: str, owners: list[str], gitlab: bool) -> None:
        self.owners = owners
        self.excludes = pattern.startswith("!")
        pattern = pattern.removeprefix("!")
        if gitlab and not pattern.startswith("/"):  # there, `a/b` matches at any depth
            pattern = f"**/{pattern}"
        self._spec = GitIgnoreSpec.from_lines([pattern])
        self._children_only = pattern.endswith("/*") and not pattern.endswith("**/*")

    def matches(self, path: str) -> bool:
        """Unlike in `.gitignore`, `docs/*` leaves out the folders within `docs`."""
        if not self._spec.match_file(path):
            return False
        folder = path.rpartition("/")[0]
        return not (self._children_only and folder and self._spec.match_file(folder))


class CodeOwners:
    """Says who owns a path. The last rule to match wins, in each of GitLab's sections."""

    def __init__(self, text: str, gitlab: bool = False) -> None:
        rows = [row.strip() for row in text.removeprefix("\ufeff").splitlines()]
        rows = [row for row in rows if row and not row.startswith("#")]
        gitlab = gitlab or any(map(_SECTION.fullmatch, rows))
        self._sections: dict[str, list[_OwnerRule]] = defaultdict(list)
        section = ""
        defaults: list[str] = []
        for row in rows:
            if heading := _SECTION.fullmatch(row):
                section, defaults = heading[1].casefold(), _owners_in(heading[2])
            elif rule := _RULE.match(row):
                owners = _owners_in(rule[2]) or defaults
                with suppress(ValueError):  # the forges skip a bad line too
                    self._sections[section].append(_OwnerRule(rule[1], owners, gitlab))

    @property
    def everyone(self) -> list[str]:
        rules = (rule for section in self._sections.values() for rule in section)
        return _unique(owner for rule in rules for owner in rule.owners)

    def of(self, path: str) -> list[str]:
        owners = []
        for rules in self._sections.values():
            if not any(rule.excludes and rule.matches(path) for rule in rules):
                owners += next((rule.owners for rule in reversed(rules) if rule.matches(path)), [])
        return _unique(owners)


def _owners_in(text: str) -> list[str]:
    """The forges ignore the case of a name, so every name is given in lower case."""
    return [word.lower() for word in text.partition("#")[0].split() if _OWNER.fullmatch(word)]


def _unique(owners: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(owners))
