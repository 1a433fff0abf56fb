"""A disposable SQLite file under the git directory, shared by concurrent runs."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

# A run waits this long for another that is building the same index, then builds its own in memory.
_LOCK_TIMEOUT_SECONDS = 120
_GARBLED = (ValueError, LookupError)  # what a damaged value causes in its reader


class Cache:
    """`fill` brings the database up to date. It runs first, and again after any rebuild.

    With no `file`, the database is kept in memory.
    """

    def __init__(
        self, file: Path | None, schema: str, fill: Callable[[sqlite3.Connection], None]
    ) -> None:
        self._file, self._schema, self._fill = file, schema, fill
        self._db: sqlite3.Connection | None = None
        self._failures = 0

    def use(self, read: Callable[[sqlite3.Connection], T]) -> T:
        """Runs a query. A damaged file is rebuilt, and one that cannot be written is bypassed."""
        while True:
            try:
                return read(self._db or self._open())
            except (sqlite3.DatabaseError, OSError, *_GARBLED) as error:
                self.close()
                self._failures += 1
                if self._failures > 2:
                    raise
                if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                    self._failures = 2
                elif self._failures == 1 and self._file:
                    with suppress(OSError):
                        self._file.unlink()

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _open(self) -> sqlite3.Connection:
        file = self._file if self._failures < 2 else None
        if file and not file.exists():
            file.parent.mkdir(exist_ok=True)
            _drop_outdated(file)
        self._db = db = sqlite3.connect(
            file or ":memory:",
            timeout=_LOCK_TIMEOUT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -32000")
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            db.executescript(f"BEGIN IMMEDIATE; {self._schema}; PRAGMA user_version = 1; COMMIT")
        self._fill(db)
        return db


def _drop_outdated(file: Path) -> None:
    """Deletes older versions of the index, whose names differ only after the first dash."""
    for other in file.parent.glob(f"{file.name.partition('-')[0]}-*.sqlite"):
        if other != file:
            with suppress(OSError):
                other.unlink()


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """Locks the database for one update, which is undone if it is interrupted."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield
