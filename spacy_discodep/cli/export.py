"""discodep export"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from ..corpus.guard import Guard
from ..corpus.recipe import Recipe
from . import options
from .treebanks import Treebank


def export(
    pipeline: Annotated[
        str, Argument(help="The trained pipeline, or the shipped model, to export.")
    ],
    inputs: options.Treebanks,
    output: Annotated[Path, options.output("Write this .safetensors file.")],
    dev: Annotated[
        Path | None, Option(help="Calibrate the probabilities on these held-out trees.")
    ] = None,
    source: options.TreebankFormat = None,
    skip_invalid: options.SkipInvalid = False,
    n_clusters: Annotated[
        int, options.count("Fit so many clusters for edu_cluster_tagger.")
    ] = 50,
    license: Annotated[
        str | None, Option(help="State this licence, instead of the inherited one.")
    ] = None,
    quantize: Annotated[
        bool, options.flag("--quantize", "Store weights in 8 bits, for half the size.")
    ] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Turn a trained parser into one small file, which --pretrained takes.

    The clusters of edu_cluster_tagger are fitted on the treebank.
    """
    if output.suffix != ".safetensors":
        raise ValueError(f"{output}: the name of the output must end in .safetensors.")
    recipe = Recipe.named(pipeline)
    treebank = Treebank(inputs, source, skip_invalid)
    dev_treebank = Treebank([dev] if dev else [], source, skip_invalid)
    guard = Guard([*recipe.files(), *treebank.files, *dev_treebank.files], overwrite)
    guard.check(output)
    trees, held_out = treebank.gold_trees(), list(dev_treebank.gold_trees())
    nlp = recipe.load()

    from ..training.export import export_parser

    parser = recipe.find_parser(nlp)
    file = export_parser(nlp, parser, trees, n_clusters=n_clusters, dev=held_out)
    file.license = license or file.license
    if held_out:
        echo(f"The temperature is {file.architecture['temperature']}.")
        echo(f"That of relations is {file.architecture['relation_temperature']}.")
    with guard.writing(output) as draft:
        file.write(draft, quantize=quantize)
    echo(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB).")
