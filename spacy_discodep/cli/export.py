"""discodep export"""

from pathlib import Path
from typing import Annotated

import typer

from ..corpus.files import atomic_write
from ..corpus.treebanks import read_trees
from .options import (
    SkipInvalid,
    TreebankFormat,
    Treebanks,
    load_pipeline,
    parser_name,
    report_skipped,
)


def export(
    pipeline: Annotated[str, typer.Argument(help="A trained pipeline.")],
    inputs: Treebanks,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The .safetensors file to write.")
    ],
    source: TreebankFormat = None,
    skip_invalid: SkipInvalid = False,
    n_clusters: Annotated[
        int, typer.Option(min=1, help="The number of clusters for edu_cluster_tagger.")
    ] = 50,
) -> None:
    """Make a trained parser a small file for `pretrained`, with clusters fitted on GOLD."""
    if output.suffix != ".safetensors":
        raise ValueError(f"{output}: the name of the output must end in .safetensors.")
    trees = read_trees(
        inputs, format=source, on_invalid=report_skipped if skip_invalid else None
    )
    nlp = load_pipeline(None, pipeline, -1)

    from ..training.export import export_parser

    name = parser_name(nlp, pipeline)
    shipped = export_parser(nlp, name, trees, n_clusters=n_clusters)
    with atomic_write(output) as temporary:
        shipped.write(temporary)
    typer.echo(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB).")
