"""discodep convert"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from ..corpus import read_trees, write_trees
from ..corpus.files import guard_output
from ..corpus.kinds import extensions_of
from ..corpus.treebanks import find_treebank_files, is_folder, output_format
from ..trees import ROOT, Tree, TreeError
from ..trees import detokenize as detokenize_tree
from ..trees.relations import rst_dt_class
from . import options


class Relations(StrEnum):
    RST_DT = "rst-dt"


def convert(
    inputs: options.Treebanks,
    output: Annotated[Path, options.output("A file, a folder for a file each, or -.")],
    source: options.TreebankFormat = None,
    target: options.Target = None,
    convention: Annotated[
        str, Option(help="How constituents become dependencies: li, chain or hirao.")
    ] = "li",
    skip_invalid: options.SkipInvalid = False,
    detokenize: Annotated[
        bool, Option("--detokenize", help="Give tokenised English natural spacing.")
    ] = False,
    relations: Annotated[
        Relations | None, Option(help="Map RST-DT's labels to its 18 classes.")
    ] = None,
    lang: Annotated[str, Option(help="The language of a DocBin's tokeniser.")] = "en",
    overwrite: options.Overwrite = False,
) -> None:
    """Convert treebanks from one format to another."""
    skipped = []

    def skip(error: TreeError) -> None:
        skipped.append(error)
        options.report_skipped(error)

    files = find_treebank_files(inputs, source)
    if not is_folder(output):
        guard_output(output, files, *extensions_of(output_format(output, target)))
    report = skip if skip_invalid else None
    trees = read_trees(files, format=source, convention=convention, on_invalid=report)
    if detokenize:
        trees = map(detokenize_tree, trees)
    if relations is Relations.RST_DT:
        trees = _with_rst_dt_classes(trees)
    write_trees(
        trees, output, format=target, lang=lang, inputs=files, overwrite=overwrite
    )
    if skipped:
        echo(f"Invalid documents skipped: {len(skipped)}.", err=True)


def _with_rst_dt_classes(trees: Iterable[Tree]) -> Iterator[Tree]:
    unknown = set()
    for tree in trees:
        classes = {r: rst_dt_class(r) for r in tree.relations if r and r != ROOT}
        unknown |= {label for label, name in classes.items() if name is None}
        relations = [r and (classes.get(r) or r) for r in tree.relations]
        yield replace(tree, relations=relations, relation_probabilities=None)
    if unknown:
        labels = ", ".join(sorted(unknown))
        echo(f"These are not RST-DT's labels, and were kept: {labels}.", err=True)
