"""discodep evaluate"""

import json
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ..corpus.guard import Guard
from ..corpus.recipe import Recipe
from ..corpus.screening import LanguageCheck, check_punctuation
from ..trees import Tree
from ..view.tables import print_scores
from . import options
from .messages import report_skipped, tell
from .treebanks import Treebank

if TYPE_CHECKING:
    from spacy.language import Language

    from ..training.evaluation import Predictions

_CONFUSION_PLOT = "confusion.png"
_CALIBRATION_PLOT = "calibration.png"
_PLOT_DPI = 120


def evaluate(
    inputs: options.Treebanks,
    output: Annotated[
        Path | None, options.output("Also write the scores to this JSON file.")
    ] = None,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    predicted: Annotated[
        Path | None, Option(help="Score these trees, instead of a parser.")
    ] = None,
    versus: Annotated[
        str | None, options.name("Compare with this model or pipeline.", "NAME_OR_PATH")
    ] = None,
    plots: Annotated[
        Path | None, Option(help="Write plots of the errors into this folder.")
    ] = None,
    source: options.TreebankFormat = None,
    skip_invalid: options.SkipInvalid = False,
    decoder: options.Decoder = None,
    precision: options.Precision = None,
    gpu_id: options.GpuId = -1,
    lang: options.Lang = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Score a parser against a treebank, with gold EDUs and from raw text."""
    if predicted is not None and (pretrained or pipeline):
        raise ValueError("--predicted is instead of --pretrained and --pipeline.")
    settings = options.given(decoder=decoder, precision=precision)
    recipe = Recipe(pretrained, pipeline, gpu_id, settings, lang)
    rival = Recipe.named(versus, gpu_id, settings, lang) if versus else None
    treebank = Treebank(inputs, source, skip_invalid)
    other_trees = Treebank([predicted] if predicted else [], source, skip_invalid)

    model_files = recipe.files() + (rival.files() if rival else [])
    guard = Guard([*treebank.files, *other_trees.files, *model_files], overwrite)
    if output is not None:
        guard.check(output)
    if plots is not None:
        guard.check_folder(plots)
        guard.check(plots / _CONFUSION_PLOT, plots / _CALIBRATION_PLOT)
        # If the extra is missing, that shows before the wait.
        import_module("..view.plots", __package__)

    gold = list(treebank.gold_trees())
    if not gold:
        raise ValueError("There is no valid document to score.")

    from ..training import evaluation

    rival_nlp = rival.load() if rival else None
    if predicted is None:
        check_language = LanguageCheck(recipe)
        for tree in gold:
            check_language(tree.id, tree.text)
        ours = _predict(recipe.load(), "the model", gold)
    else:
        ours = evaluation.match(
            other_trees.trees(),
            gold,
            on_missing=treebank.on_invalid,
            on_extra=report_skipped,
        )
        gold = [tree for _, tree in ours.gold_edus or ours.raw_text or ()]
    theirs = _predict(rival_nlp, str(versus), gold) if rival_nlp else None
    scores = evaluation.evaluate(ours, theirs)
    try:
        print_scores(scores, versus, parsed=predicted is None)
    finally:  # A reader such as `head` may have closed the pipe.
        if output is not None:
            guard.write(output, [json.dumps(scores, indent=2).encode(), b"\n"])
        if plots is not None:
            _write_plots(scores.get("errors", {}), plots, guard)


def _predict(nlp: "Language", name: str, gold: list[Tree]) -> "Predictions":
    """Parse a treebank's texts, with a warning if it has labels that the parser lacks."""
    from ..training import evaluation

    for tree in gold:
        check_punctuation(tree.text, f"{tree.id}: ")
    if unknown := evaluation.unknown_relations(nlp, gold):
        examples = ", ".join(label for label, _ in unknown.most_common(3))
        tell(
            f"Warning: the labels of {name} are not the treebank's. {unknown.total():,} "
            f"of {sum(map(len, gold)):,} EDUs have a relation that it can't give, such as "
            f"{examples}. Scores that count relations are too low; UAS is not affected."
        )
    return evaluation.predict(nlp, gold)


def _write_plots(errors: dict[str, Any], folder: Path, guard: Guard) -> None:
    from ..view.plots import plot_calibration, plot_confusion

    figures = {}
    if errors.get("confusion"):
        figures[_CONFUSION_PLOT] = plot_confusion(errors["confusion"])
    if errors.get("calibration"):
        figures[_CALIBRATION_PLOT] = plot_calibration({"Parser": errors["calibration"]})
    if not figures:
        raise ValueError("There is nothing to plot: that needs the gold EDUs.")
    for name, figure in figures.items():
        with guard.writing(folder / name) as draft:
            figure.savefig(draft, dpi=_PLOT_DPI)
