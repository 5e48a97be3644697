"""discodep convert"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..trees import ROOT, Tree, TreeError
from ..trees import detokenize as detokenize_tree
from ..trees.relations import rst_dt_class
from .options import SkipInvalid, report_skipped


class Relations(StrEnum):
    RST_DT = "rst-dt"


def convert(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Files, folders, or - for stdin."),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            help="A file, a folder (which gets a file per document), or - for stdout.",
        ),
    ],
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FORMAT",
            help="The inputs' format: any of --to's, or rels or edus.",
        ),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            "--to",
            metavar="FORMAT",
            help="The output's format: scidtb, rsd, conllu, jsonl, docbin, rs3, dis or tok.",
        ),
    ] = None,
    convention: Annotated[
        str,
        typer.Option(
            help="How RST constituents become dependencies: li, chain or hirao."
        ),
    ] = "li",
    skip_invalid: SkipInvalid = False,
    detokenize: Annotated[
        bool,
        typer.Option("--detokenize", help="Give tokenised English natural spacing."),
    ] = False,
    relations: Annotated[
        Relations | None, typer.Option(help="Map RST-DT's labels to its 18 classes.")
    ] = None,
    lang: Annotated[
        str, typer.Option(help="The language whose tokenizer makes a DocBin's Docs.")
    ] = "en",
) -> None:
    """Convert treebanks from one format to another."""
    from ..corpus.treebanks import find_treebank_files, read_trees, write_trees

    skipped = []

    def skip(error: TreeError) -> None:
        skipped.append(error)
        report_skipped(error)

    files = find_treebank_files(inputs, source)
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
    write_trees(trees, output, format=target, lang=lang, inputs=files)
    if skipped:
        typer.echo(f"Invalid documents skipped: {len(skipped)}.", err=True)


def _with_rst_dt_classes(trees: Iterable[Tree]) -> Iterator[Tree]:
    unknown = set()
    for tree in trees:
        classes = {r: rst_dt_class(r) for r in tree.relations if r and r != ROOT}
        unknown |= {label for label, name in classes.items() if name is None}
        relations = [r and (classes.get(r) or r) for r in tree.relations]
        yield replace(tree, relations=relations, relation_probabilities=None)
    if unknown:
        labels = ", ".join(sorted(unknown))
        typer.echo(f"These are not RST-DT's labels, and were kept: {labels}.", err=True)
