"""The inputs of the commands that read treebanks."""

from collections.abc import Iterator
from pathlib import Path

from ..corpus.outputs import holds_records
from ..corpus.treebanks import find_treebank_files, read_trees
from ..formats.reading import reject
from ..formats.unusable import UnusableCorpus, check_not_masked
from ..trees import Tree
from .messages import report_skipped


class Treebank:
    """The files that some inputs hold, and how to read them.

    source: what --from says.
    skip_invalid: whether a bad document is reported and skipped, or is an error.
    """

    def __init__(
        self, inputs: list[Path], source: str | None, skip_invalid: bool
    ) -> None:
        self.source = source
        self.on_invalid = report_skipped if skip_invalid else None
        self.files = []
        named = set(inputs)
        for path in find_treebank_files(inputs, source):
            if path not in named and holds_records(path):
                report_skipped(f"{path}: it is an output of discodep, with no trees.")
            else:
                self.files.append(path)

    def trees(self) -> Iterator[Tree]:
        """Read the trees, in order."""
        return read_trees(self.files, format=self.source, on_invalid=self.on_invalid)

    def gold_trees(self) -> Iterator[Tree]:
        """Read trees to learn from or to score on, which may not be masked in any format."""
        for path in self.files:
            trees = read_trees([path], format=self.source, on_invalid=self.on_invalid)
            for tree in trees:
                try:
                    check_not_masked(tree)
                except UnusableCorpus as error:
                    message = f"{path}, document {tree.id}: {error}"
                    reject(message, self.on_invalid, can_be_fixed=False)
                else:
                    yield tree
