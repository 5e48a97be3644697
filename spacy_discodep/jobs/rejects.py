"""Counting the documents of a run that has no journal, and listing those that it rejects."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from ..corpus.guard import Guard
from ..corpus.records import Reject

# Shows the user a message.
Tell = Callable[[str], None]


@dataclass
class Counts:
    """How many documents are done, and how many of those were rejected."""

    done: int = 0
    rejected: int = 0


class Tally:
    """Counts documents, and keeps the rejects on disk, since each may hold a whole text."""

    def __init__(self, spool: IO[bytes]) -> None:
        self.counts = Counts()
        self._spool = spool

    def add(self, done: int, rejects: Iterable[Reject] = ()) -> None:
        """Count so many documents, among which are these rejects."""
        self.counts.done += done
        for reject in rejects:
            self.counts.rejected += 1
            self._spool.write(reject.to_json().encode())


@contextmanager
def open_tally(path: Path | None, guard: Guard) -> Iterator[Tally]:
    """Yield a tally, and list its rejects at `path` if the block ends without error.

    path: None lists them nowhere. With no rejects, the list of an earlier run is deleted.
    """
    if path is not None:
        guard.check(path)
    with TemporaryFile() as spool:
        tally = Tally(spool)
        yield tally
        spool.seek(0)
        if path is not None and tally.counts.rejected:
            guard.write(path, spool)
        elif path is not None:
            guard.remove(path)


def announce(rejects: Iterable[Reject], tell: Tell) -> None:
    """Tell the user of each reject as it comes."""
    for reject in rejects:
        tell(f"Rejected {reject.place}: {reject.reason}")
