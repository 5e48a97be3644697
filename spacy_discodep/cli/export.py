"""discodep export"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.files import atomic_write
from ..corpus.recipe import Recipe
from ..corpus.treebanks import read_trees
from .options import (
    SkipInvalid,
    TreebankFormat,
    Treebanks,
    report_skipped,
)


def export(
    pipeline: Annotated[str, typer.Argument(help="A trained pipeline, or a model.")],
    inputs: Treebanks,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The .safetensors file to write.")
    ],
    dev: Annotated[
        Path | None,
        typer.Option(help="Held-out trees to calibrate the probabilities on."),
    ] = None,
    source: TreebankFormat = None,
    skip_invalid: SkipInvalid = False,
    n_clusters: Annotated[
        int, typer.Option(min=1, help="The number of clusters for edu_cluster_tagger.")
    ] = 50,
    license: Annotated[
        str | None,
        typer.Option(help="The weights' licence, if not the one that they inherit."),
    ] = None,
    quantize: Annotated[
        bool, typer.Option("--quantize", help="Store in 8 bits, for half the size.")
    ] = False,
) -> None:
    """Make a trained parser a small file for `pretrained`, with clusters fitted on GOLD."""
    if output.suffix != ".safetensors":
        raise ValueError(f"{output}: the name of the output must end in .safetensors.")
    on_invalid = report_skipped if skip_invalid else None
    read = partial(read_trees, format=source, on_invalid=on_invalid)
    trees, held_out = read(inputs), list(read([dev] if dev else []))
    recipe = Recipe.named(pipeline)
    nlp = recipe.load()

    from ..training.export import export_parser

    parser = recipe.find_parser(nlp)
    file = export_parser(nlp, parser, trees, n_clusters=n_clusters, dev=held_out)
    file.license = license or file.license
    if held_out:
        typer.echo(f"The temperature is {file.architecture['temperature']}.")
        typer.echo(f"That of relations is {file.architecture['relation_temperature']}.")
    with atomic_write(output) as temporary:
        file.write(temporary, quantize=quantize)
    typer.echo(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB).")
