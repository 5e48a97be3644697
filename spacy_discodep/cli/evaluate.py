"""discodep evaluate"""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..corpus.files import atomic_write
from ..corpus.recipe import Recipe
from ..corpus.treebanks import find_treebank_files, protect_inputs, read_trees
from ..trees import Tree
from ..view.tables import print_scores
from ..view.terminal import printable
from .options import (
    Decoder,
    GpuId,
    Lang,
    Pipeline,
    Precision,
    Pretrained,
    SkipInvalid,
    TreebankFormat,
    Treebanks,
    make_recipe,
    report_skipped,
)

if TYPE_CHECKING:
    from spacy.language import Language


def evaluate(
    inputs: Treebanks,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A JSON file for the scores.")
    ] = None,
    pretrained: Pretrained = None,
    pipeline: Pipeline = None,
    predicted: Annotated[
        Path | None,
        typer.Option(
            help="Score the trees of this file or folder, instead of a parser."
        ),
    ] = None,
    versus: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_PATH", help="A model or pipeline to compare with."
        ),
    ] = None,
    plots: Annotated[
        Path | None, typer.Option(help="A folder for confusion and calibration plots.")
    ] = None,
    source: TreebankFormat = None,
    skip_invalid: SkipInvalid = False,
    decoder: Decoder = None,
    precision: Precision = None,
    gpu_id: GpuId = -1,
    lang: Lang = None,
) -> None:
    """Score a parser against a treebank, with gold EDUs and from raw text."""
    if predicted is not None and (pretrained or pipeline):
        raise ValueError(
            "--predicted is instead of --pretrained and --pipeline: pass one."
        )
    recipe = make_recipe(
        pretrained, pipeline, gpu_id, lang=lang, decoder=decoder, precision=precision
    )
    if plots is not None:
        from ..view import plots as _  # noqa: F401  A missing extra shows before the wait.

    on_invalid = report_skipped if skip_invalid else None

    def read(paths: list[Path]) -> list[Tree]:
        files = find_treebank_files(paths, source)
        if output is not None:
            protect_inputs(files).protect(output)
        return list(read_trees(files, format=source, on_invalid=on_invalid))

    if not (gold := read(inputs)):
        raise ValueError("There is no valid document to score.")

    from ..training import evaluation

    rival = theirs = None
    if versus is not None:
        rival = Recipe.named(versus, gpu_id, recipe.settings, lang).load()

    def parse(nlp: "Language", name: str, gold: list[Tree]) -> evaluation.Predictions:
        predictions = evaluation.predict(nlp, gold)
        _warn_of_labels(name, evaluation.unknown_relations(nlp, gold), gold)
        return predictions

    if predicted is None:
        ours = parse(recipe.load(), "the model", gold)
    else:
        ours = evaluation.match(
            read([predicted]), gold, on_missing=on_invalid, on_extra=report_skipped
        )
        gold = [tree for _, tree in ours.gold_edus or ours.raw_text or ()]
    if rival is not None:
        theirs = parse(rival, str(versus), gold)
    scores = evaluation.evaluate(ours, theirs)
    try:
        print_scores(scores, versus, parsed=predicted is None)
    finally:  # A reader such as `head` may have closed the pipe.
        if output is not None:
            with atomic_write(output) as temporary:
                temporary.write_text(json.dumps(scores, indent=2) + "\n")
        if plots is not None:
            _write_plots(scores.get("errors", {}), plots)


def _warn_of_labels(name: str, unknown: Counter[str], gold: list[Tree]) -> None:
    if unknown:
        examples = ", ".join(label for label, _ in unknown.most_common(3))
        warning = (
            f"Warning: the labels of {name} are not the treebank's. "
            f"{unknown.total():,} of {sum(map(len, gold)):,} EDUs have a relation that it "
            f"can't give, such as {examples}. Scores that count relations are too low; "
            "UAS is not affected."
        )
        typer.echo(printable(warning), err=True)


def _write_plots(errors: dict[str, Any], folder: Path) -> None:
    from ..view.plots import plot_calibration, plot_confusion

    figures = {}
    if errors.get("confusion"):
        figures["confusion.png"] = plot_confusion(errors["confusion"])
    if errors.get("calibration"):
        figures["calibration.png"] = plot_calibration({"Parser": errors["calibration"]})
    if not figures:
        raise ValueError(
            "There is nothing to plot: that needs trees with the gold EDUs."
        )
    for name, figure in figures.items():
        with atomic_write(folder / name) as temporary:
            figure.savefig(temporary, dpi=120)
