"""A parsing job that can be stopped in any way, and go on from where it was."""

import hashlib
import os
import shutil
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from ..formats.registry import DOCBIN, JSONL, Format
from .engines import Engine
from .files import Inputs, digest_files, write_parts
from .journal import Journal, open_journal
from .records import Record, Reject
from .treebanks import is_folder
from .worker import Chunk, Result, join

_WORKSPACE = ".discodep"
_REJECTS = "rejects.ndjson"
_SHARD_EXTENSIONS = (*JSONL.extensions, *DOCBIN.extensions)


@dataclass
class Job:
    """Writes one file, or a folder of shards of `shard_size` records each."""

    output: Path
    format: Format
    shard_size: int | None
    restart: bool = False

    def __post_init__(self) -> None:
        if is_folder(self.output):
            self.workspace = self.output / _WORKSPACE
            self.rejects = self.output / _REJECTS
        else:
            self.shard_size = None
            # Beside the real file, since a move is atomic only within a file system.
            real = self.output.resolve()
            self.workspace = real.with_name(f".{real.name}{_WORKSPACE}")
            self.rejects = self.output.with_name(f"{self.output.name}.{_REJECTS}")

    def choose_inputs(self, inputs: list[Path], found: list[Path]) -> list[Path]:
        """The files found, less what this job has written into a folder of its inputs."""
        if self.shard_size and self.output.exists():
            if any(path.is_dir() and self.output.samefile(path) for path in inputs):
                raise ValueError(
                    f"{self.output} is also an input. Choose another output."
                )
            own = {path.resolve() for path in [*self._shards(), self.rejects]}
            own -= {path.resolve() for path in inputs}
            found = [path for path in found if path.resolve() not in own]
        protected = Inputs(found)
        for path in (self.output, self.rejects, *self._shards()):
            protected.protect(path)
        return found

    def run(
        self,
        files: list[Path],
        records: Iterable[Record | Reject],
        engine: Engine,
        model: str,
    ) -> Generator[tuple[int, int], None, None]:
        """Yield how many records are done, and how many of those rejected, as it goes.

        model: a fingerprint of all that shapes the results, but for the input.
        """
        readable = [
            path for path in files if path.is_file() and os.access(path, os.R_OK)
        ]
        identity = {
            "another model or settings": model,
            "another format or shard size": [self.format.name, self.shard_size],
            "other input": [len(files), digest_files(readable)],
        }
        with self._journal() as journal:
            self._open(journal, identity)
            facts = journal.facts
            # A pipe can't be hashed in advance, so what was read is hashed too.
            trail = _Trail(records)
            deque(islice(trail, facts["done"]), maxlen=0)
            more = facts["finished"] and next(iter(trail), None) is not None
            if facts["done"] and (more or trail.digest() != facts["digest"]):
                raise self._refusal("other input")
            yield facts["done"], facts["rejected"]
            digests: deque[str] = deque()

            def chunks() -> Iterator[Chunk]:
                for chunk in engine.cut(trail, self.shard_size, facts["done"]):
                    digests.append(trail.digest())
                    yield chunk

            self._write_full_shard(journal)
            for result in engine.parse(chunks()):
                self._add(journal, result, digests.popleft())
                yield facts["done"], facts["rejected"]
            self._finish(journal)

    @contextmanager
    def _journal(self) -> Iterator[Journal]:
        """The journal, which stays if there is work to resume, or shards to vouch for."""
        stays = True
        try:
            with open_journal(self.workspace / "journal.sqlite") as journal:
                try:
                    yield journal
                    stays = self.shard_size is not None
                finally:
                    stays = stays and bool(journal.facts.get("done"))
        finally:
            if not stays:
                shutil.rmtree(self.workspace)

    def _open(self, journal: Journal, identity: dict[str, Any]) -> None:
        for folder in filter(Path.is_dir, self.workspace.iterdir()):
            shutil.rmtree(folder)  # What a killed run was writing.
        if self.restart or not journal.facts.get("done"):
            if self._shards() and not self.restart:
                raise self._refusal("a run that left no journal")
            journal.start(
                identity=identity, done=0, rejected=0, written=0, finished=False
            )
            for path in (*self._shards(), self.rejects):
                path.unlink(missing_ok=True)
        for difference, value in identity.items():
            if journal.facts["identity"].get(difference) != value:
                raise self._refusal(difference)
        for first in range(0, journal.facts["written"], self.shard_size or 1):
            if not (shard := self._path(first)).exists():
                raise ValueError(
                    f"{shard} was written, but is gone. Put it back, or pass --restart."
                )

    def _add(self, journal: Journal, result: Result, digest: str) -> None:
        journal.add(
            result,
            done=journal.facts["done"] + result.size,
            rejected=journal.facts["rejected"] + len(result.rejects),
            digest=digest,
        )
        self._write_full_shard(journal)

    def _write_full_shard(self, journal: Journal) -> None:
        if journal.facts["done"] - journal.facts["written"] == self.shard_size:
            self._write(journal)
            journal.drop_parts(written=journal.facts["done"])

    def _finish(self, journal: Journal) -> None:
        done, rejected = journal.facts["done"], journal.facts["rejected"]
        if rejected:
            write_parts(self.rejects, journal.rejects(), self.workspace)
        # With nothing to put in it, a file that is already there stays as it is.
        if done > (journal.facts["written"] if self.shard_size else rejected):
            self._write(journal)
        if self.shard_size:
            journal.drop_parts(written=done, finished=True)

    def _write(self, journal: Journal) -> None:
        path = self._path(journal.facts["written"])
        try:
            write_parts(
                path, join(journal.parts(), self.format is DOCBIN), self.workspace
            )
        except OSError as error:
            raise OSError(
                f"{path}: {error.strerror}. Mend that, and run the same command again: "
                "it goes on from where it stopped."
            ) from None

    def _path(self, first_record: int) -> Path:
        if not self.shard_size:
            return self.output
        number = first_record // self.shard_size
        return self.output / f"part-{number:06}{self.format.extensions[0]}"

    def _shards(self) -> list[Path]:
        found = (
            self.output.glob("part-" + "[0-9]" * 6 + ".*") if self.shard_size else ()
        )
        return [path for path in found if path.suffix in _SHARD_EXTENSIONS]

    def _refusal(self, difference: str) -> ValueError:
        return ValueError(
            f"{self.output} was begun with {difference}, so it can't be resumed. "
            "Choose another output, or pass --restart to discard what is done."
        )


class _Trail:
    """Passes records on, and keeps a digest of those that have passed."""

    def __init__(self, records: Iterable[Record | Reject]) -> None:
        self._records = iter(records)
        self._hash = hashlib.sha256()

    def __iter__(self) -> Iterator[Record | Reject]:
        for record in self._records:
            # Not its place, which changes with how the input's path is spelled.
            content = record.content if isinstance(record, Record) else record.record
            self._hash.update(ascii(content).encode())
            yield record

    def digest(self) -> str:
        return self._hash.hexdigest()
