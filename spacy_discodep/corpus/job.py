"""A parsing job that can be stopped in any way, and go on from where it was."""

import shutil
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..formats.registry import DOCBIN, Format
from . import legacy
from .engines import Engine
from .feed import Feed, InputChangedError, InputFile, match_files
from .files import write_parts
from .journal import Journal, open_journal
from .outputs import is_shard, rejects_of, workspace_of
from .recipe import Recipe
from .records import Reader
from .treebanks import is_folder, protect_inputs
from .worker import Chunk, Result, join, pinned

_JOURNAL = "journal.sqlite"
# The facts that must not change between runs, and what it means if one has.
_DIFFERENCES = {
    "model": "another model or settings, or another version of spacy-discodep",
    "output": "another format or shard size",
    "reading": "another --from, --markup or --text-field",
}


def without_deleted(inputs: list[Path], output: Path | None) -> list[Path]:
    """The inputs, less those that are gone since a job on `output` began with them."""
    if output is None or not (path := workspace_of(output) / _JOURNAL).is_file():
        return inputs
    with open_journal(path) as journal:
        known = {file for file, _ in journal.facts.get("files", ())}
    left = [own for own in inputs if own.exists() or str(own.absolute()) not in known]
    return left or inputs


@dataclass
class Job:
    """Writes one file, or a folder of shards of `shard_size` records each."""

    output: Path
    format: Format
    shard_size: int | None
    restart: bool = False

    def __post_init__(self) -> None:
        self.workspace = workspace_of(self.output)
        self.rejects = rejects_of(self.output)
        if not is_folder(self.output):
            self.shard_size = None

    @contextmanager
    def open(
        self, files: list[Path], reader: Reader, recipe: Recipe
    ) -> Iterator[Recipe]:
        """Begin or resume, and yield the recipe that the job has to be run with."""
        protected = protect_inputs(files)
        for path in (self.output, self.rejects, *self._shards()):
            protected.protect(path)
        settings = {
            "model": recipe.fingerprint(),
            "output": [self.format.name, self.shard_size],
            "reading": [reader.format, reader.markup, reader.text_field],
            "max_length": reader.max_length,
            "markup": reader.markup,
        }
        with self._open_journal() as self._journal:
            for folder in filter(Path.is_dir, self.workspace.iterdir()):
                shutil.rmtree(folder)  # What a killed run was writing.
            if self.restart or not self._journal.facts.get("done"):
                self._feed = self._begin(files, reader, recipe, settings)
            else:
                self._feed = self._resume(files, reader, recipe, settings)
            yield pinned(recipe, self._journal.facts["precision"])

    def run(self, engine: Engine) -> Iterator[tuple[int, int]]:
        """Yield how many records are done, and how many of those rejected, as it goes."""
        facts = self._journal.facts
        marks: deque[list[Any]] = deque()

        def chunks() -> Iterator[Chunk]:
            for chunk in engine.cut(self._feed, self.shard_size, facts["done"]):
                marks.append(self._feed.mark)
                yield chunk

        yield facts["done"], facts["rejected"]
        self._write_full_shard()
        for result in engine.parse(chunks()):
            self._add(result, marks.popleft())
            yield facts["done"], facts["rejected"]
        self._finish()

    @contextmanager
    def _open_journal(self) -> Iterator[Journal]:
        """The journal, which stays if there is work to resume, or shards to vouch for."""
        stays = True
        try:
            with open_journal(self.workspace / _JOURNAL) as journal:
                try:
                    yield journal
                    stays = self.shard_size is not None
                finally:
                    stays = stays and bool(journal.facts.get("done"))
        finally:
            if not stays:
                shutil.rmtree(self.workspace)

    def _begin(
        self,
        paths: list[Path],
        reader: Reader,
        recipe: Recipe,
        settings: dict[str, Any],
    ) -> Feed:
        if self._shards() and not self.restart:
            raise self._refusal("a run that left no journal")
        files = list(map(InputFile.of, paths))
        self._journal.start(
            **settings,
            precision=recipe.precision(),
            files=files,
            done=0,
            rejected=0,
            written=0,
        )
        for path in (*self._shards(), self.rejects):
            path.unlink(missing_ok=True)
        return Feed(reader, files, list(paths))

    def _resume(
        self,
        paths: list[Path],
        reader: Reader,
        recipe: Recipe,
        settings: dict[str, Any],
    ) -> Feed:
        facts = self._journal.facts
        before = legacy.settings_of(facts, recipe) if legacy.is_legacy(facts) else facts
        for name, difference in _DIFFERENCES.items():
            if before[name] != settings[name]:
                raise self._refusal(difference)
        # A lower limit is the way past a document that the machine can't hold.
        if settings["max_length"] > before["max_length"]:
            raise self._refusal(f"--max-length {before['max_length']}")
        for first in range(0, facts["written"], self.shard_size or 1):
            if not (shard := self._path(first)).exists():
                raise ValueError(
                    f"{shard} was written, but is gone. Put it back, or pass --restart."
                )
        reader = replace(reader, markup=before["markup"])
        try:
            if legacy.is_legacy(facts):
                files, feed = legacy.find_place(facts, paths, reader)
                self._journal.update(**before, files=files, mark=feed.mark)
                return feed
            files = [InputFile(*file) for file in facts["files"]]
            return Feed(reader, files, match_files(files, paths), facts["mark"])
        except InputChangedError as change:
            raise self._refusal(f"other input ({change})") from None

    def _add(self, result: Result, mark: list[Any]) -> None:
        facts = self._journal.facts
        self._journal.add(
            result,
            done=facts["done"] + result.size,
            rejected=facts["rejected"] + len(result.rejects),
            mark=mark,
        )
        self._write_full_shard()

    def _write_full_shard(self) -> None:
        facts = self._journal.facts
        if facts["done"] - facts["written"] == self.shard_size:
            self._write()
            self._journal.drop_parts(written=facts["done"])

    def _finish(self) -> None:
        facts = self._journal.facts
        if facts["rejected"]:
            write_parts(self.rejects, self._journal.rejects(), self.workspace)
        # With nothing to put in it, a file that is already there stays as it is.
        if facts["done"] > facts["written" if self.shard_size else "rejected"]:
            self._write()
        if self.shard_size:
            self._journal.drop_parts(written=facts["done"])

    def _write(self) -> None:
        path = self._path(self._journal.facts["written"])
        parts = join(self._journal.parts(), self.format is DOCBIN)
        try:
            write_parts(path, parts, self.workspace)
        except OSError as error:
            raise OSError(
                f"{path}: {error.strerror}. Fix that, and run the same command again: "
                "it goes on from where it stopped."
            ) from None

    def _path(self, first_record: int) -> Path:
        if not self.shard_size:
            return self.output
        number = first_record // self.shard_size
        return self.output / f"part-{number:06}{self.format.extensions[0]}"

    def _shards(self) -> list[Path]:
        found = self.output.glob("part-*") if self.shard_size else ()
        return list(filter(is_shard, found))

    def _refusal(self, difference: str) -> ValueError:
        return ValueError(
            f"{self.output} was begun with {difference}, so it can't be resumed. "
            "Choose another output, or pass --restart to discard what is done."
        )
