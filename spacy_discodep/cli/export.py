"""discodep export"""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from ..corpus.files import atomic_write, guard_output
from ..corpus.recipe import Recipe
from ..corpus.treebanks import read_trees
from . import options


def export(
    pipeline: Annotated[str, Argument(help="A trained pipeline, or a model.")],
    inputs: options.Treebanks,
    output: Annotated[Path, options.output("The .safetensors file to write.")],
    dev: Annotated[Path | None, Option(help="Held-out trees to calibrate on.")] = None,
    source: options.TreebankFormat = None,
    skip_invalid: options.SkipInvalid = False,
    n_clusters: Annotated[int, options.count("Clusters for edu_cluster_tagger.")] = 50,
    license: Annotated[str | None, Option(help="If not the inherited licence.")] = None,
    quantize: Annotated[
        bool, Option("--quantize", help="Store in 8 bits, for half the size.")
    ] = False,
) -> None:
    """Make a trained parser a small file for `pretrained`, with clusters fitted on trees."""
    if output.suffix != ".safetensors":
        raise ValueError(f"{output}: the name of the output must end in .safetensors.")
    on_invalid = options.report_skipped if skip_invalid else None
    read = partial(read_trees, format=source, on_invalid=on_invalid)
    trees, held_out = read(inputs), list(read([dev] if dev else []))
    recipe = Recipe.named(pipeline)
    guard_output(output, recipe.files(), ".safetensors")
    nlp = recipe.load()

    from ..training.export import export_parser

    parser = recipe.find_parser(nlp)
    file = export_parser(nlp, parser, trees, n_clusters=n_clusters, dev=held_out)
    file.license = license or file.license
    if held_out:
        echo(f"The temperature is {file.architecture['temperature']}.")
        echo(f"That of relations is {file.architecture['relation_temperature']}.")
    with atomic_write(output) as temporary:
        file.write(temporary, quantize=quantize)
    echo(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB).")
