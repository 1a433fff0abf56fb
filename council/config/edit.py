"""Changes a settings file by keys such as `seats.house.model`, keeping its comments and layout."""

import codecs
import os
import shutil
import tempfile
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import TypeAdapter, ValidationError
from tomlkit.items import InlineTable, Table

from council.config.load import LISTS, TOP_LEVEL, as_text, parse_toml, read_file, split
from council.model.errors import CouncilError
from council.model.settings import SeatConfig, Settings, suggestion

Key = tuple[str, ...]


def parse_key(text: str) -> Key:
    """Split a key into its parts. A seat's name may hold dots, and stays whole."""
    if not text.startswith("seats."):
        return (text,)
    seat, is_header, header = text.removeprefix("seats.").rpartition(".headers.")
    if is_header:
        return ("seats", seat, "headers", header)
    name, _, last = text.removeprefix("seats.").rpartition(".")
    return ("seats", name, last) if name else ("seats", last)


def check_key(key: Key) -> None:
    if key[0] == "seats" and len(key) < 3:
        remedy = "Use `council seats add`, or a key such as `seats.NAME.model`."
        raise CouncilError(f"`{'.'.join(key)}` is a table, not a single setting.", remedy)
    known = TOP_LEVEL if len(key) == 1 else list(SeatConfig.model_fields)
    if len(key) < 4 and key[-1] not in known:
        raise CouncilError(f"`{'.'.join(key)}` is not a setting.", suggestion(key[-1], known))


def typed_value(key: Key, words: Sequence[str]) -> Any:
    """Convert the words of a command line to the type that the setting has in a file."""
    check_key(key)
    name, shown = key[-1], ".".join(key)
    if len(key) == 4:  # one header
        return " ".join(words)
    if name == "headers":
        raise CouncilError(f"`{shown}` is a table.", f"Set one header as `{shown}.NAME`.")
    if name in LISTS:
        return split(",".join(words))
    if len(words) > 1 and not name.endswith("command"):
        raise CouncilError(f"`{shown}` takes one value.", "Put quotes around it.")
    kind: Any = (Settings if len(key) == 1 else SeatConfig).model_fields[name].annotation
    try:
        value = TypeAdapter(kind).validate_python(list(words) if len(words) > 1 else words[0])
    except ValidationError as error:
        raise CouncilError(f"`{shown}` is wrong. {error.errors()[0]['msg']}.") from None
    return int(value) if isinstance(value, float) and value.is_integer() else value


class SettingsFile:
    def __init__(self, path: Path, name: str) -> None:
        self.name = name  # as shown to the user
        self._path = Path(os.path.realpath(path))  # a link into a dotfiles folder stays a link
        self.original = read_file(path)
        parse_toml(name, self.original)
        self._document = tomlkit.parse(as_text(name, self.original))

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
