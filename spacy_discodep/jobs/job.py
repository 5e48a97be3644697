"""A parsing job that can be stopped in any way, and go on from where it was."""

import shutil
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..corpus.guard import Guard
from ..corpus.outputs import SHARD, rejects_of, workspace_of
from ..corpus.reader import Reader
from ..corpus.treebanks import is_folder
from ..formats.registry import DOCBIN, Format, format_of
from .engines import Engine
from .feed import Feed, InputChangedError, Mark
from .journal import Journal, open_journal
from .rejects import Counts
from .worker import Batch, Result, Worker, join_parts

_JOURNAL = "journal.sqlite"
# The facts that must not change between runs, and what it means if one has.
_DIFFERENCES = {
    "model": "another model or settings",
    "output": "another format or shard size",
    "reading": "another --from, --markup or --text-field",
}
# A new run must parse something in so many batches, if it is to replace an earlier one.
_TRIAL_BATCHES = 25


def without_deleted(inputs: list[Path], output: Path) -> list[Path]:
    """Give the inputs, less those that are gone since a job on `output` began with them."""
    journal_file = workspace_of(output) / _JOURNAL
    if not journal_file.is_file():
        return inputs
    with open_journal(journal_file) as journal:
        known = {file for file, _ in journal.facts.get("files", ())}
    left = [p for p in inputs if p.exists() or str(p.absolute()) not in known]
    return left or inputs


class Job:
    """Parses a corpus into one file, or into a folder of shards, by way of a journal.

    shard_size: the number of records in each shard, if the output is a folder.
    restart: whether to discard what an earlier run of a job on this output has done.
    """

    _journal: Journal  # Open while the job runs.

    def __init__(
        self, output: Path, format: Format, guard: Guard, shard_size: int, restart: bool
    ) -> None:
        self.output = output
        self.format = format
        self.guard = guard
        self.shard_size = shard_size if is_folder(output) else 0
        self.restart = restart
        self.workspace = workspace_of(output)
        self.rejects = rejects_of(output)

    def run(
        self,
        engine: Engine,
        worker: Worker,
        reader: Reader,
        paths: list[Path],
        on_progress: Callable[[int], None],
    ) -> Counts:
        """Begin the job or resume it, and run it to its end."""
        if self.shard_size:
            self.guard.check_folder(self.output)
        self.guard.protect_inputs(self.output, self.rejects, *self._shards())
        with self._open_journal() as self._journal:
            is_new = self._starts_anew()
            if is_new:
                self._check_files_of_others()
                facts = self._settings(worker, reader)
                facts |= {"done": 0, "precision": worker.recipe.precision()}
            else:
                facts = self._journal.facts
                self._check_same_job(self._settings(worker, reader))
            try:
                feed = Feed(reader, paths, facts)
            except InputChangedError as change:
                raise self._refusal(f"other input ({change})") from None
            if not is_new and not feed.is_done:
                # These are written last, so any that exist now are someone else's.
                self.guard.check(*self._final_files())

            # For each batch that is under way, the place in the input after it.
            marks: deque[Mark] = deque()
            batches = self._cut(engine, feed, facts["done"], marks)
            results = engine.parse(worker.pinned(facts["precision"]), batches)
            if is_new:
                results = self._try_out(results)
                for path in (*self._shards(), self.rejects):
                    path.unlink(missing_ok=True)
                self._journal.start(**facts, files=feed.files, rejected=0, written=0)
            self._complete(results, marks, on_progress)
            return Counts(self._journal.facts["done"], self._journal.facts["rejected"])

    @contextmanager
    def _open_journal(self) -> Iterator[Journal]:
        """Yield the journal. It stays if there is work to resume, or shards to vouch for."""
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

    def _settings(self, worker: Worker, reader: Reader) -> dict[str, Any]:
        """Give all that the output depends on, apart from the input."""
        return {
            "version": version("spacy-discodep"),
            "model": worker.recipe.fingerprint(),
            "output": [self.format.name, self.shard_size],
            "reading": [reader.format, reader.markup, reader.text_field],
            "max_length": reader.max_length,
        }

    def _starts_anew(self) -> bool:
        """Tell whether to start from the first record.

        --overwrite replaces a finished job. It resumes an unfinished one, since the
        command that was stopped may have had that flag.
        """
        facts = self._journal.facts
        replaces = self.guard.overwrite and facts.get("finished", False)
        return self.restart or replaces or not facts.get("done")

    def _final_files(self) -> list[Path]:
        """List the files that are written only once every record is done."""
        return [self.rejects] if self.shard_size else [self.output, self.rejects]

    def _check_files_of_others(self) -> None:
        """Have the guard check each file in the way that the journal doesn't vouch for."""
        in_the_way = [*self._shards(), *self._final_files()]
        self.guard.check(*(path for path in in_the_way if not self._was_written(path)))

    def _was_written(self, path: Path) -> bool:
        """Tell whether the job in the journal wrote this shard or list of rejects."""
        facts = self._journal.facts
        if not self.shard_size or not facts.get("done"):
            return False
        shard = SHARD.fullmatch(path.name)
        if shard is None:
            return facts["rejected"] > 0
        format = format_of(path)
        assert format is not None
        # A journal of another version may not say. Then any shard that it could have
        # written counts.
        format_name, shard_size = facts.get("output", (format.name, 1))
        first_record = int(shard["number"]) * shard_size
        return format.name == format_name and first_record < facts["done"]

    def _check_same_job(self, settings: dict[str, Any]) -> None:
        """Refuse to resume if that would not give what an unbroken run gives."""
        facts = self._journal.facts
        if facts.get("version") != settings["version"]:
            other = f"another version of spacy-discodep ({facts.get('version', '0.1')})"
            raise self._refusal(other, "Finish it with that version, choose")
        for name, difference in _DIFFERENCES.items():
            if facts[name] != settings[name]:
                raise self._refusal(difference)
        # A lower limit is the way past a document that the machine can't hold.
        if settings["max_length"] > facts["max_length"]:
            raise self._refusal(f"--max-length {facts['max_length']}")
        for first_record in range(0, facts["written"], self.shard_size or 1):
            if not (shard := self._shard(first_record)).exists():
                raise ValueError(
                    f"{shard} was written, but is gone. Put it back, or pass --restart."
                )

    def _refusal(self, difference: str, advice: str = "Choose") -> ValueError:
        """Make the error for a run that differs from the one in the journal."""
        if self._journal.facts.get("finished"):
            return ValueError(
                f"{self.output} was written with {difference}. Choose another output, "
                "or pass --overwrite or --restart to replace it."
            )
        return ValueError(
            f"{self.output} was begun with {difference}, so it can't be resumed. "
            f"{advice} another output, or pass --restart to discard what is done."
        )

    def _cut(
        self, engine: Engine, feed: Feed, done: int, marks: deque[Mark]
    ) -> Iterator[Batch]:
        """Yield the batches of the feed, and add to `marks` the place after each."""
        for batch in engine.cut(feed, self.shard_size, done):
            marks.append(feed.mark)
            yield batch

    def _try_out(self, results: Iterator[Result]) -> Iterator[Result]:
        """Wait for one parsed document, which shows that the arguments are sound."""
        held = []
        for result in islice(results, _TRIAL_BATCHES):
            held.append(result)
            if len(result.rejects) < result.size:
                return chain(held, results)
        if self._journal.facts.get("done") or self._shards():
            raise ValueError(
                f"None of the first documents could be parsed, so {self.output} is as "
                "it was. Check the input and the options, or choose another output."
            )
        return chain(held, results)

    def _complete(
        self,
        results: Iterator[Result],
        marks: deque[Mark],
        on_progress: Callable[[int], None],
    ) -> None:
        """Commit each result to the journal, and write each file once it is whole."""
        facts = self._journal.facts
        if facts.get("finished"):
            return
        for folder in filter(Path.is_dir, self.workspace.iterdir()):
            shutil.rmtree(folder)  # What a killed run was writing.
        self._write_shard(at_least=self.shard_size)
        for result in results:
            self._journal.add(result, marks.popleft())
            self._write_shard(at_least=self.shard_size)
            on_progress(facts["done"])
        if facts["rejected"]:
            self._write(self.rejects, self._journal.rejects())
        self._write_shard(at_least=1)
        # With nothing to put in it, a file that is already there stays as it is.
        if not self.shard_size and facts["done"] > facts["rejected"]:
            self._write(self.output, self._documents())
        self._journal.finish()

    def _write_shard(self, at_least: int) -> None:
        """Write the next shard, if the journal holds so many records that are in none."""
        facts = self._journal.facts
        if self.shard_size and facts["done"] - facts["written"] >= at_least:
            self._write(self._shard(facts["written"]), self._documents())
            self._journal.drop_parts()

    def _documents(self) -> Iterator[bytes]:
        return join_parts(self._journal.parts(), docbin=self.format is DOCBIN)

    def _write(self, path: Path, parts: Iterator[bytes]) -> None:
        # A file that a stopped run wrote has the same bytes, so the guard lets it be.
        try:
            self.guard.write(path, parts, self.workspace)
        except OSError as error:
            if error.errno is None:
                raise
            raise OSError(
                f"{path}: {error.strerror}. Fix that, and run the same command again: "
                "it goes on from where it stopped."
            ) from None

    def _shard(self, first_record: int) -> Path:
        number = first_record // self.shard_size
        return self.output / f"part-{number:06}{self.format.extensions[0]}"

    def _shards(self) -> list[Path]:
        """List the files in the output folder that are named as shards are."""
        found = self.output.glob("part-*") if self.shard_size else ()
        return sorted(path for path in found if SHARD.fullmatch(path.name))
