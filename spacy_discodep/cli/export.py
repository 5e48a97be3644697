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
) -> None:
    """Make a trained parser a small file for `pretrained`, with clusters fitted on GOLD."""
    if output.suffix != ".safetensors":
        raise ValueError(f"{output}: the name of the output must end in .safetensors.")
    on_invalid = report_skipped if skip_invalid else None
    read = partial(read_trees, format=source, on_invalid=on_invalid)
    trees, held_out = read(inputs), list(read([dev] if dev else []))
    recipe = Recipe.named(pipeline)
    parser = recipe.find_parser(recipe.load())

    from ..training.export import export_parser

    shipped = export_parser(parser, trees, n_clusters=n_clusters, dev=held_out)
    if held_out:
        typer.echo(f"The temperature is {shipped.architecture['temperature']}.")
    with atomic_write(output) as temporary:
        shipped.write(temporary)
    typer.echo(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB).")
