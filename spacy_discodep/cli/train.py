"""discodep train"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from ..corpus.recipe import Recipe
from ..corpus.treebanks import read_trees, write_trees
from ..pretrained.names import MULTILINGUAL
from ..trees import Tree
from . import options
from .options import count, name, report_skipped

if TYPE_CHECKING:
    from spacy.language import Language

_SCORES = {
    "UAS, gold EDUs": ("gold_edus", "disc_uas"),
    "LAS, gold EDUs": ("gold_edus", "disc_las"),
    "Segmentation F1": ("raw_text", "edu_f"),
    "UAS, raw text": ("raw_text", "disc_uas"),
    "LAS, raw text": ("raw_text", "disc_las"),
}


def train(
    inputs: options.Treebanks,
    output: Annotated[Path, options.output("The folder for the pipeline.")],
    dev: Annotated[
        Path | None, Option(help="Trees to score on. By default, a tenth is held out.")
    ] = None,
    pretrained: Annotated[
        str | None, name("The model to start from: by default, one that suits --lang.")
    ] = None,
    encoder: Annotated[str | None, name("Start anew, on this encoder.")] = None,
    lang: options.Lang = None,
    steps: Annotated[int | None, count("Of 500 words. By default, ten passes.")] = None,
    overrides: Annotated[str, name("As for spacy train.", "ARGUMENTS")] = "",
    source: options.TreebankFormat = None,
    skip_invalid: options.SkipInvalid = False,
    gpu_id: options.GpuId = -1,
) -> None:
    """Train a pipeline on your own trees. Run it again to go on after an interruption."""
    if pretrained is not None and encoder is not None:
        raise ValueError("Pass --pretrained or --encoder, not both.")
    if pretrained is None and encoder is None and lang not in (None, "en"):
        pretrained = MULTILINGUAL
    output = output.resolve()
    run = output / "training"
    is_empty = not output.exists() or (output.is_dir() and not any(output.iterdir()))
    if not is_empty and not (run / "dev.spacy").exists():
        raise ValueError(f"{output} holds something else. Give a new or empty folder.")

    def read(paths: list[Path]) -> list[Tree]:
        on_invalid = report_skipped if skip_invalid else None
        trees = read_trees(paths, format=source, on_invalid=on_invalid)
        if found := [tree for tree in trees if tree.edus]:
            return found
        raise ValueError(f"{paths[0]}: there is no document with EDUs.")

    trees = read(inputs)

    import spacy

    from ..training import custom

    trees, held_out = (trees, read([dev])) if dev else custom.hold_out(trees)
    steps = steps or custom.count_steps(trees)
    config = custom.make_config(
        run,
        pretrained=pretrained,
        encoder=encoder,
        lang=lang or "en",
        steps=steps,
        signals=any(tree.signals for tree in trees),
        overrides=overrides,
    )
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    scores = {}
    if encoder is None:
        scores["Before"] = _score(
            Recipe(pretrained, gpu_id=gpu_id, lang=lang).load(), held_out
        )
    write_trees(held_out, run / "dev.spacy", lang=lang or "en")
    write_trees(trees, run / "train.spacy", lang=lang or "en")
    echo(
        f"Documents: {len(trees)} to train on, {len(held_out)} to score on. Steps: {steps}."
    )
    config.to_disk(run / "config.cfg")
    nlp = custom.run_training(config, held_out, gpu_id)
    custom.save(nlp, output, run)
    _print_scores(scores | {"After": _score(nlp, held_out)})
    echo(f"Wrote {output}. Open it with spacy.load(), or pass it as --pipeline.")


def _score(nlp: "Language", gold: list[Tree]) -> dict[str, Any]:
    from ..training import evaluation

    return evaluation.evaluate(evaluation.predict(nlp, gold))


def _print_scores(columns: dict[str, dict[str, Any]]) -> None:
    echo("\n" + " " * 16 + "".join(f"{title:>8}" for title in columns))
    for row, (setting, key) in _SCORES.items():
        values = (scores[setting][key] for scores in columns.values())
        cells = ("-" if value is None else f"{100 * value:.1f}" for value in values)
        echo(f"{row:<16}" + "".join(f"{cell:>8}" for cell in cells))
