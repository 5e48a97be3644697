"""What the commands that read texts share, so that all treat a corpus alike.

A command that turns trees into records makes a `Corpus` and calls `write_records`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from typer import Exit

from ..corpus import kinds
from ..corpus.guard import Guard
from ..corpus.outputs import Output, mark_outputs, rejects_beside
from ..corpus.reader import MAX_LENGTH, Reader
from ..corpus.recipe import Recipe
from ..corpus.records import Record, Reject, path_field
from ..corpus.tables import FlatRecord, encode_csv, encode_jsonl
from ..formats.reading import STANDARD_STREAM
from ..formats.registry import JSONL
from ..jobs.rejects import Counts, Tally, announce, open_tally
from ..jobs.streams import stored_or_parsed
from ..jobs.worker import Worker
from ..trees import Tree
from .messages import report_skipped, tell

# The exit status if documents were rejected. 1 is an error, and 2 a wrong argument.
SOME_REJECTED = 3


class Corpus:
    """The documents that a command reads, and the guard of what it writes.

    The arguments are the command's options. Making one lists the inputs, and reports
    what is skipped.
    """

    def __init__(
        self,
        inputs: list[Path],
        output: Path,
        overwrite: bool,
        recipe: Recipe,
        source: str | None,
        markup: str | None,
        text_field: str | None,
        max_length: int | None = None,
        other_inputs: Sequence[Path] = (),
    ) -> None:
        self.inputs = inputs
        self.output = output
        self.recipe = recipe
        self._skipped = 0
        self._current_path = ""
        self.reader = Reader(source, markup, text_field, max_length, self._skip)
        listing = self.reader.survey(inputs, output)
        self.files = listing.files
        protected = [*listing.files, *listing.unread, *recipe.files(), *other_inputs]
        self.guard = Guard(protected, overwrite)

    def records(self) -> Iterator[Record | Reject]:
        """Read the documents of all the files, in order."""
        return chain.from_iterable(map(self.reader.records, self.files))

    def write_records(
        self,
        make_records: Callable[[Iterable[Tree]], Iterable[FlatRecord]],
        columns: Sequence[str] | None = None,
    ) -> None:
        """Write the records of all the trees as JSONL or CSV, each with its `path`.

        make_records: gives the records of some trees. It must give those of each tree
            before it takes the next, as a generator does.
        columns: the keys of a record, for CSV. Without them, the output is JSONL.
        """
        kind = kinds.kind_of(self.output)
        if columns is None and kind in (kinds.CSV, kinds.TSV):
            raise ValueError(f"Can't write {self.output}. Name a .jsonl file.")
        is_table = self.output == STANDARD_STREAM or kind in (kinds.CSV, JSONL.name)
        if columns is not None and not is_table:
            raise ValueError(
                f"Can't write {self.output}. Name a .csv or a .jsonl file."
            )

        def encode(trees: Iterable[Tree]) -> Iterator[bytes]:
            records = ({**r, "path": self._current_path} for r in make_records(trees))
            if columns is not None and kind == kinds.CSV:
                return encode_csv(records, list(dict.fromkeys([*columns, "path"])))
            return encode_jsonl(records)

        self.write(encode)

    def write(self, encode: Callable[[Iterable[Tree]], Iterable[bytes]]) -> None:
        """Write what `encode` makes of the trees, and report the rejected documents.

        A document is parsed unless it has a tree and no model is named.
        """
        self.guard.check(self.output)
        to_file = self.output != STANDARD_STREAM
        rejects = rejects_beside(self.output) if to_file else None
        with open_tally(rejects, self.guard) as tally:
            trees = self._trees(tally)
            # If every document is rejected, nothing is written.
            if (first := next(trees, None)) is not None:
                self.guard.write(self.output, encode(chain([first], trees)))
        mark_outputs(self.guard.written, Output.RECORDS, self.inputs)
        self.report("read", tally.counts, rejects)

    def report(self, verb: str, counts: Counts, rejects: Path | None) -> None:
        """Sum up a run. If it rejected any document, exit with the status for that.

        verb: what was done to the documents.
        rejects: the file that lists any rejects, or None if the output is printed.
        """
        if rejects or counts.rejected or self._skipped:
            tell(f"Documents {verb}: {counts.done - counts.rejected:,}.")
        if self._skipped:
            tell(f"Files skipped: {self._skipped:,}. They are listed above.")
        if counts.rejected:
            where = f"in {rejects}" if rejects else "listed above"
            tell(f"Documents rejected: {counts.rejected:,}. They are {where}.")
            raise Exit(SOME_REJECTED)

    def _trees(self, tally: Tally) -> Iterator[Tree]:
        worker = Worker(self.recipe, JSONL.name, self.reader.max_length or MAX_LENGTH)
        for outcome in stored_or_parsed(self.records(), worker):
            if isinstance(outcome, Reject):
                announce([outcome], tell)
                tally.add(1, [outcome])
                continue
            record, tree = outcome
            # A tree that `parse` wrote has the path of the text that it came from.
            path = tree.fields.get("path")
            self._current_path = (
                path if isinstance(path, str) else path_field(record.path)
            )
            tally.add(1)
            yield tree

    def _skip(self, message: str) -> None:
        self._skipped += 1
        report_skipped(message)
