"""discodep train"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from ..corpus.files import visible_files
from ..corpus.guard import Guard
from ..corpus.recipe import Recipe, require_gpu
from ..corpus.treebanks import write_trees
from ..jobs.training import PipelineFolder
from ..pretrained.names import MULTILINGUAL
from ..trees import Tree
from . import options
from .treebanks import Treebank

if TYPE_CHECKING:
    from spacy.language import Language

# Each row of the printed table, with where its value is in the scores.
_ROWS = {
    "UAS, gold EDUs": ("gold_edus", "disc_uas"),
    "LAS, gold EDUs": ("gold_edus", "disc_las"),
    "Segmentation F1": ("raw_text", "edu_f"),
    "UAS, raw text": ("raw_text", "disc_uas"),
    "LAS, raw text": ("raw_text", "disc_las"),
}


def train(
    inputs: options.Treebanks,
    output: Annotated[
        Path, options.output("Write the pipeline into this new or empty folder.")
    ],
    dev: Annotated[
        Path | None,
        Option(help="Score on these trees. By default, a tenth of yours are held out."),
    ] = None,
    pretrained: Annotated[
        str | None,
        options.name(
            "Start from this model. The default is general, or multilingual if --lang "
            "is not en."
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        options.name(
            "Start from random weights instead, on this Hugging Face encoder."
        ),
    ] = None,
    lang: options.Lang = None,
    steps: Annotated[
        int | None,
        options.count(
            "Train for so many steps. The default makes about ten passes over your trees."
        ),
    ] = None,
    overrides: Annotated[
        str,
        options.name(
            'Change the config as for spacy train, such as "--training.dropout 0.2".',
            "ARGUMENTS",
        ),
    ] = "",
    source: options.TreebankFormat = None,
    skip_invalid: options.SkipInvalid = False,
    gpu_id: options.GpuId = -1,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a pipeline on your trees.

    If the run is stopped, the same command resumes it.
    """
    if pretrained is not None and encoder is not None:
        raise ValueError("Pass --pretrained or --encoder, not both.")
    if pretrained is None and encoder is None and lang not in (None, "en"):
        pretrained = MULTILINGUAL
    start = Recipe(pretrained, gpu_id=gpu_id, lang=lang)
    lang = lang or "en"

    treebank = Treebank(inputs, source, skip_invalid)
    dev_treebank = Treebank([dev] if dev else [], source, skip_invalid)
    model_files = visible_files(Path(encoder)) if encoder else start.files()
    guard = Guard([*treebank.files, *dev_treebank.files, *model_files], overwrite)
    folder = PipelineFolder(output, guard)
    folder.check()
    trees = _trees_with_edus(treebank, inputs[0])

    from ..training import custom

    if dev is None:
        trees, held_out = custom.hold_out(trees)
    else:
        held_out = _trees_with_edus(dev_treebank, dev)
    steps = steps or custom.count_steps(trees)
    config = custom.make_config(
        folder.run,
        pretrained=pretrained,
        encoder=encoder,
        lang=lang,
        steps=steps,
        signals=any(tree.signals for tree in trees),
        overrides=overrides,
    )
    if gpu_id >= 0:
        require_gpu(gpu_id)

    scores = {}
    with folder.running(custom.identify_run(config, trees, held_out)):
        if encoder is None:
            scores["Before"] = _score(start.load(), held_out)
        write_trees(held_out, folder.run / "dev.spacy", lang=lang)
        write_trees(trees, folder.run / "train.spacy", lang=lang)
        echo(
            f"Documents: {len(trees)} to train on, {len(held_out)} to score on. "
            f"Steps: {steps}."
        )
        nlp = custom.run_training(config, folder.run, held_out, gpu_id)
        scores["After"] = _score(nlp, held_out)
        custom.save_without_text(nlp, folder.run / "finished")
        folder.install(folder.run / "finished")
    _print_scores(scores)
    echo(f"Wrote {folder.path}. Open it with spacy.load(), or pass it as --pipeline.")


def _trees_with_edus(treebank: Treebank, name: Path) -> list[Tree]:
    trees = [tree for tree in treebank.gold_trees() if tree.edus]
    if not trees:
        raise ValueError(f"{name}: there is no document with EDUs.")
    return trees


def _score(nlp: "Language", gold: list[Tree]) -> dict[str, Any]:
    from ..training import evaluation

    return evaluation.evaluate(evaluation.predict(nlp, gold))


def _print_scores(columns: dict[str, dict[str, Any]]) -> None:
    """Print a small table, with a column for each title and its scores."""
    echo("\n" + " " * 16 + "".join(f"{title:>8}" for title in columns))
    for row, (setting, key) in _ROWS.items():
        values = (scores[setting][key] for scores in columns.values())
        cells = ("-" if value is None else f"{100 * value:.1f}" for value in values)
        echo(f"{row:<16}" + "".join(f"{cell:>8}" for cell in cells))
