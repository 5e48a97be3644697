"""A parsing job that can be stopped in any way, and go on from where it was."""

import shutil
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..corpus.files import Inputs, write_parts
from ..corpus.records import Reader
from ..formats.registry import DOCBIN, Format
from .engines import Engine
from .feed import Feed, InputChangedError
from .journal import Journal, open_journal
from .outputs import SHARD, rejects_of, workspace_of
from .worker import Batch, Result, Worker, join

_JOURNAL = "journal.sqlite"
# The facts that must not change between runs, and what it means if one has.
_DIFFERENCES = {
    "model": "another model or settings",
    "output": "another format or shard size",
    "reading": "another --from, --markup or --text-field",
}
# The batches in which a new run must parse something, if it is to replace an earlier one.
_TRIAL = 25


def without_deleted(inputs: list[Path], output: Path) -> list[Path]:
    """The inputs, less those that are gone since a job on `output` began with them."""
    if not (path := workspace_of(output) / _JOURNAL).is_file():
        return inputs
    with open_journal(path) as journal:
        known = {file for file, _ in journal.facts.get("files", ())}
    left = [own for own in inputs if own.exists() or str(own.absolute()) not in known]
    return left or inputs


@dataclass
class Job:
    """Writes a folder of shards of `shard_size` records each or, if that is 0, one file."""

    output: Path
    format: Format
    shard_size: int
    restart: bool = False

    def run(
        self,
        engine: Engine,
        worker: Worker,
        reader: Reader,
        paths: list[Path],
        on_progress: Callable[[int], None],
    ) -> tuple[int, int]:
        """Begin or resume. Return how many records are done, and how many rejected."""
        self.workspace = workspace_of(self.output)
        self.rejects = rejects_of(self.output)
        Inputs(paths).protect(self.rejects, *self._shards())
        settings = {
            "version": version("spacy-discodep"),
            "model": worker.recipe.fingerprint(),
            "output": [self.format.name, self.shard_size],
            "reading": [reader.format, reader.markup, reader.text_field],
            "max_length": reader.max_length,
        }
        marks: deque[list[Any]] = deque()

        def batches() -> Iterator[Batch]:
            for batch in engine.cut(feed, self.shard_size, start["done"]):
                marks.append(feed.mark)
                yield batch

        with self._open_journal() as self._journal:
            start = facts = self._journal.facts
            if facts.get("done") and not self.restart:
                self._check(settings)
            elif self._shards() and not self.restart:
                raise self._refusal("a run that left no journal")
            else:
                start = {**settings, "done": 0, "precision": worker.recipe.precision()}
            try:
                feed = Feed(reader, paths, start)
            except InputChangedError as change:
                raise self._refusal(f"other input ({change})") from None
            results = engine.parse(worker.pinned(start["precision"]), batches())
            if start is not facts:
                results = self._try_out(results)
                self._journal.start(**start, files=feed.files, rejected=0, written=0)
                for path in (*self._shards(), self.rejects):
                    path.unlink(missing_ok=True)
            for folder in filter(Path.is_dir, self.workspace.iterdir()):
                shutil.rmtree(folder)  # What a killed run was writing.
            self._write_shard(self.shard_size)
            for result in results:
                self._journal.add(result, marks.popleft())
                self._write_shard(self.shard_size)
                on_progress(facts["done"])
            if facts["rejected"]:
                write_parts(self.rejects, self._journal.rejects(), self.workspace)
            self._write_shard(1)
            # With nothing to put in it, a file that is already there stays as it is.
            if not self.shard_size and facts["done"] > facts["rejected"]:
                self._write(self.output)
            return facts["done"], facts["rejected"]

    @contextmanager
    def _open_journal(self) -> Iterator[Journal]:
        """The journal, which stays if there is work to resume, or shards to vouch for."""
        stays = True
        try:
            with open_journal(self.workspace / _JOURNAL) as journal:
                try:
                    yield journal
                    stays = self.shard_size > 0
                finally:
                    stays = stays and bool(journal.facts.get("done"))
        finally:
            if not stays:
                shutil.rmtree(self.workspace)

    def _try_out(self, results: Iterator[Result]) -> Iterator[Result]:
        """Wait for one parsed document, which shows that the arguments are sound."""
        held = []
        for result in islice(results, _TRIAL):
            held.append(result)
            if len(result.rejects) < result.size:
                return chain(held, results)
        if self._journal.facts.get("done") or self._shards():
            raise ValueError(
                f"None of the first documents could be parsed, so {self.output} is as "
                "it was. Check the input and the options, or choose another output."
            )
        return chain(held, results)

    def _check(self, settings: dict[str, Any]) -> None:
        facts = self._journal.facts
        if (begun := facts.get("version")) != settings["version"]:
            other = f"another version of spacy-discodep ({begun or '0.1'})"
            raise self._refusal(other, "Finish it with that version, choose")
        for name, difference in _DIFFERENCES.items():
            if facts[name] != settings[name]:
                raise self._refusal(difference)
        # A lower limit is the way past a document that the machine can't hold.
        if settings["max_length"] > facts["max_length"]:
            raise self._refusal(f"--max-length {facts['max_length']}")
        for first in range(0, facts["written"], self.shard_size or 1):
            if not (shard := self._shard(first)).exists():
                raise ValueError(
                    f"{shard} was written, but is gone. Put it back, or pass --restart."
                )

    def _write_shard(self, least: int) -> None:
        """If the journal holds at least so many records that are in no shard."""
        facts = self._journal.facts
        if self.shard_size and facts["done"] - facts["written"] >= least:
            self._write(self._shard(facts["written"]))
            self._journal.drop_parts()

    def _write(self, path: Path) -> None:
        parts = join(self._journal.parts(), self.format is DOCBIN)
        try:
            write_parts(path, parts, self.workspace)
        except OSError as error:
            raise OSError(
                f"{path}: {error.strerror}. Fix that, and run the same command again: "
                "it goes on from where it stopped."
            ) from None

    def _shard(self, first_record: int) -> Path:
        number = first_record // self.shard_size
        return self.output / f"part-{number:06}{self.format.extensions[0]}"

    def _shards(self) -> list[Path]:
        found = self.output.glob("part-*") if self.shard_size else ()
        return [path for path in found if SHARD.fullmatch(path.name)]

    def _refusal(self, difference: str, advice: str = "Choose") -> ValueError:
        return ValueError(
            f"{self.output} was begun with {difference}, so it can't be resumed. "
            f"{advice} another output, or pass --restart to discard what is done."
        )
