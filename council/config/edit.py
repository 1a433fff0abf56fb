"""Changes a settings file, keeping its comments, layout and line endings."""

import codecs
import os
import shutil
import tempfile
import uuid
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import InlineTable, Table

from council.config import sources
from council.config.keys import Key


class SettingsFile:
    def __init__(self, path: Path, name: str) -> None:
        self.name = name  # as shown to the user
        self._path = Path(os.path.realpath(path))  # a link into a dotfiles folder stays a link
        self.original = sources.read_file(path)
        sources.parse_toml(name, self.original)
        self._document = tomlkit.parse(sources.as_text(name, self.original))

    def get(self, key: Key) -> Any:
        """Return the key's value, or None if the file does not set it."""
        value: Any = self._document.unwrap()
        for part in key:
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def set(self, key: Key, value: Any) -> None:
        table: Any = self._document
        for part in key[:-1]:
            if not isinstance(table.get(part), dict):
                table[part] = (
                    {} if isinstance(table, InlineTable) else tomlkit.table(part == "seats")
                )
            table = table[part]
        table[key[-1]] = value

    def unset(self, key: Key) -> None:
        parent: Any = self._document
        for part in key[:-1]:
            parent = parent[part]
        removed = parent[key[-1]]
        if not isinstance(removed, Table) or removed.is_super_table():
            del parent[key[-1]]
            return
        # tomlkit counts the comments above the next table as part of this one, so this one is
        # emptied and loses its heading, rather than being deleted.
        for name in list(removed):
            del removed[name]
        removed.comment(mark := uuid.uuid4().hex)
        lines = self._document.as_string().split("\n")
        self._document = tomlkit.parse("\n".join(line for line in lines if mark not in line))

    @property
    def content(self) -> bytes:
        content = self._document.as_string().encode(errors="surrogateescape")
        if b"\r\n" in self.original:
            content = content.replace(b"\n", b"\r\n")
        return codecs.BOM_UTF8 * self.original.startswith(codecs.BOM_UTF8) + content

    def save(self) -> None:
        """Replace the file in one step, so that a full disk or a kill leaves the old one."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._path.parent) as folder:
            draft = Path(folder, self._path.name)
            draft.write_bytes(self.content)
            if self._path.exists():
                shutil.copymode(self._path, draft)
            draft.replace(self._path)
