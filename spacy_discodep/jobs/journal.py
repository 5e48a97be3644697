"""What a job has done so far, in a SQLite file that any crash leaves whole."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from .feed import Mark
from .worker import Result

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS parts (data BLOB);
CREATE TABLE IF NOT EXISTS rejects (line TEXT);
COMMIT;
"""


class Journal:
    """Holds named facts, the results that are in no shard yet, and all rejects.

    Besides the job's settings, the facts are the input's `files` and `mark`, the numbers
    of records that are `done`, `rejected` and `written` to shards, and `finished`.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        if database.execute("PRAGMA page_count").fetchone() == (0,):
            database.execute("PRAGMA auto_vacuum = FULL")
        database.executescript(_SCHEMA)
        rows = database.execute("SELECT * FROM facts")
        self.facts: dict[str, Any] = {name: json.loads(value) for name, value in rows}

    def start(self, **facts: Any) -> None:
        """Forget all that is here, and begin a job with these facts."""
        with self._database:
            for table in ("facts", "parts", "rejects"):
                self._database.execute(f"DELETE FROM {table}")
            self.facts.clear()
            self._note(facts)

    def add(self, result: Result, mark: Mark) -> None:
        """Commit a batch's result, with the place in the input after it."""
        done = self.facts["done"] + result.size
        rejected = self.facts["rejected"] + len(result.rejects)
        lines = [(reject.to_json(),) for reject in result.rejects]
        with self._database:
            self._database.execute("INSERT INTO parts VALUES (?)", [result.data])
            self._database.executemany("INSERT INTO rejects VALUES (?)", lines)
            self._note({"done": done, "rejected": rejected, "mark": mark})

    def finish(self) -> None:
        """Note that every file of the job has been written."""
        with self._database:
            self._note({"finished": True})

    def drop_parts(self) -> None:
        """Forget the results, once they are in a shard."""
        with self._database:
            self._database.execute("DELETE FROM parts")
            self._note({"written": self.facts["done"]})

    def parts(self) -> Iterator[bytes]:
        """Yield the data of each result that is in no shard, in order."""
        rows = self._database.execute("SELECT * FROM parts ORDER BY rowid")
        yield from (data for (data,) in rows)

    def rejects(self) -> Iterator[bytes]:
        """Yield a line of JSON for each reject, in order."""
        rows = self._database.execute("SELECT * FROM rejects ORDER BY rowid")
        yield from (line.encode() for (line,) in rows)

    def _note(self, facts: dict[str, Any]) -> None:
        rows = [(name, json.dumps(value)) for name, value in facts.items()]
        self._database.executemany("REPLACE INTO facts VALUES (?, ?)", rows)
        self.facts |= facts


@contextmanager
def open_journal(path: Path) -> Iterator[Journal]:
    """Open or make a journal, and keep every other process out of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=1)) as database:
            yield Journal(database)
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise OSError(f"{path}: another run is writing this output.") from None
        if error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise OSError(f"{path} is damaged. Delete it, and start over.") from None
        raise OSError(
            f"{path}: {error}. If the disk is full, make room and run the same command "
            "again: it goes on from where it stopped."
        ) from None
