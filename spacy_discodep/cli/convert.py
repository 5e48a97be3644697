"""discodep convert"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from ..corpus.guard import Guard
from ..corpus.outputs import Output, mark_outputs
from ..corpus.treebanks import check_output, output_format, read_trees, save_trees
from ..trees import ROOT, Tree, TreeError
from ..trees import detokenize as detokenize_tree
from ..trees.relations import rst_dt_class
from . import options
from .messages import report_skipped, tell
from .treebanks import Treebank


class Relations(StrEnum):
    """The sets of relations that labels can be mapped to."""

    RST_DT = "rst-dt"


def convert(
    inputs: options.Treebanks,
    output: Annotated[
        Path,
        options.output(
            "Write this file, a file for each document in this folder, or standard "
            "output if it is -."
        ),
    ],
    source: options.TreebankFormat = None,
    target: options.Target = None,
    convention: Annotated[
        str,
        options.name("Turn constituents into arcs by this rule: li, chain or hirao."),
    ] = "li",
    skip_invalid: options.SkipInvalid = False,
    detokenize: Annotated[
        bool,
        options.flag("--detokenize", "Give tokenised English its natural spacing."),
    ] = False,
    relations: Annotated[
        Relations | None, Option(help="Map RST-DT's labels to its 18 classes.")
    ] = None,
    lang: Annotated[
        str, options.name("Make a DocBin with the tokeniser of this language.", "CODE")
    ] = "en",
    overwrite: options.Overwrite = False,
) -> None:
    """Convert treebanks from one format to another."""
    files = Treebank(inputs, source, skip_invalid).files
    format = output_format(output, target)
    guard = Guard(files, overwrite)
    check_output(output, guard)
    skipped = []

    def skip(error: TreeError) -> None:
        skipped.append(error)
        report_skipped(error)

    trees = read_trees(
        files,
        format=source,
        convention=convention,
        on_invalid=skip if skip_invalid else None,
    )
    if detokenize:
        trees = map(detokenize_tree, trees)
    if relations is Relations.RST_DT:
        trees = _with_rst_dt_classes(trees)
    try:
        save_trees(trees, output, format, guard, lang)
    finally:  # A run that is stopped may have written some files of a folder.
        mark_outputs(guard.written, Output.TREES, inputs)
    if skipped:
        tell(f"Invalid documents skipped: {len(skipped)}.")


def _with_rst_dt_classes(trees: Iterable[Tree]) -> Iterator[Tree]:
    """Replace each label by its class, and at the end report the labels that have none."""
    unknown = set()

    def to_class(label: str | None) -> str | None:
        if not label or label == ROOT:
            return label
        if (name := rst_dt_class(label)) is None:
            unknown.add(label)
        return name or label

    for tree in trees:
        classes = [to_class(label) for label in tree.relations]
        yield replace(tree, relations=classes, relation_probabilities=None)
    if unknown:
        labels = ", ".join(sorted(unknown))
        tell(f"These are not RST-DT's labels, and were kept: {labels}.")
