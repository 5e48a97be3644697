"""discodep evaluate"""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.files import atomic_write
from ..corpus.treebanks import find_treebank_files, read_trees
from ..view.terminal import print_scores
from .options import (
    Decoder,
    GpuId,
    Pipeline,
    Pretrained,
    SkipInvalid,
    TreebankFormat,
    Treebanks,
    load_pipeline,
    report_skipped,
)


def evaluate(
    inputs: Treebanks,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A JSON file for the scores.")
    ] = None,
    pretrained: Pretrained = None,
    pipeline: Pipeline = None,
    source: TreebankFormat = None,
    skip_invalid: SkipInvalid = False,
    decoder: Decoder = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score a parser against a treebank, with gold EDUs and from raw text."""
    files = find_treebank_files(inputs, source)
    if output is not None and output.resolve() in map(Path.resolve, files):
        raise ValueError(f"{output} is also an input. Choose another output.")
    gold = list(
        read_trees(
            files, format=source, on_invalid=report_skipped if skip_invalid else None
        )
    )
    nlp = load_pipeline(pretrained, pipeline, gpu_id, decoder=decoder)

    from ..training.evaluation import evaluate_trees

    scores = evaluate_trees(nlp, gold)
    print_scores(scores)
    if output is not None:
        with atomic_write(output) as temporary:
            temporary.write_text(json.dumps(scores, indent=2) + "\n")
