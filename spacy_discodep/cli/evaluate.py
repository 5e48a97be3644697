"""discodep evaluate"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option, echo

from ..corpus.files import atomic_write, guard_output, write_parts
from ..corpus.recipe import Recipe
from ..corpus.screening import LanguageCheck, check_punctuation
from ..corpus.treebanks import find_treebank_files, read_trees
from ..trees import Tree
from ..view.tables import print_scores
from ..view.terminal import printable
from . import options
from .options import report_skipped


def evaluate(
    inputs: options.Treebanks,
    output: Annotated[Path | None, options.output("A file for JSON scores.")] = None,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    predicted: Annotated[
        Path | None, Option(help="Score these trees, instead of a parser.")
    ] = None,
    versus: Annotated[
        str | None, options.name("A model or pipeline to compare with.", "NAME_OR_PATH")
    ] = None,
    plots: Annotated[Path | None, Option(help="A folder for plots of errors.")] = None,
    source: options.TreebankFormat = None,
    skip_invalid: options.SkipInvalid = False,
    decoder: options.Decoder = None,
    precision: options.Precision = None,
    gpu_id: options.GpuId = -1,
    lang: options.Lang = None,
) -> None:
    """Score a parser against a treebank, with gold EDUs and from raw text."""
    if predicted is not None and (pretrained or pipeline):
        raise ValueError("--predicted is instead of --pretrained and --pipeline.")
    settings = options.given(decoder=decoder, precision=precision)
    recipe = Recipe(pretrained, pipeline, gpu_id, settings, lang)
    if plots is not None:
        from ..view import plots as _  # noqa: F401  A missing extra shows before the wait.

    on_invalid = report_skipped if skip_invalid else None

    def read(paths: list[Path]) -> list[Tree]:
        files = find_treebank_files(paths, source)
        if output is not None:
            guard_output(output, files, ".json")
        return list(read_trees(files, format=source, on_invalid=on_invalid))

    if not (gold := read(inputs)):
        raise ValueError("There is no valid document to score.")

    from ..training import evaluation

    rival = Recipe.named(versus, gpu_id, settings, lang).load() if versus else None

    def parse(nlp: Any, name: str, gold: list[Tree]) -> evaluation.Predictions:
        for tree in gold:
            check_punctuation(tree.text, f"{tree.id}: ")
        if unknown := evaluation.unknown_relations(nlp, gold):
            examples = printable(
                ", ".join(label for label, _ in unknown.most_common(3))
            )
            echo(
                f"Warning: the labels of {name} are not the treebank's. {unknown.total():,} "
                f"of {sum(map(len, gold)):,} EDUs have a relation that it can't give, such as "
                f"{examples}. Scores that count relations are too low; UAS is not affected.",
                err=True,
            )
        return evaluation.predict(nlp, gold)

    if predicted is None:
        check = LanguageCheck(recipe)
        for tree in gold:
            check(tree.id, tree.text)
        ours = parse(recipe.load(), "the model", gold)
    else:
        ours = evaluation.match(
            read([predicted]), gold, on_missing=on_invalid, on_extra=report_skipped
        )
        gold = [tree for _, tree in ours.gold_edus or ours.raw_text or ()]
    theirs = parse(rival, str(versus), gold) if rival else None
    scores = evaluation.evaluate(ours, theirs)
    try:
        print_scores(scores, versus, parsed=predicted is None)
    finally:  # A reader such as `head` may have closed the pipe.
        if output is not None:
            write_parts(output, [json.dumps(scores, indent=2).encode(), b"\n"])
        if plots is not None:
            _write_plots(scores.get("errors", {}), plots)


def _write_plots(errors: dict[str, Any], folder: Path) -> None:
    from ..view.plots import plot_calibration, plot_confusion

    figures = {}
    if errors.get("confusion"):
        figures["confusion.png"] = plot_confusion(errors["confusion"])
    if errors.get("calibration"):
        figures["calibration.png"] = plot_calibration({"Parser": errors["calibration"]})
    if not figures:
        raise ValueError("There is nothing to plot: that needs the gold EDUs.")
    for name, figure in figures.items():
        with atomic_write(folder / name) as temporary:
            figure.savefig(temporary, dpi=120)
