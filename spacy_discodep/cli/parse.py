"""discodep parse"""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.engines import open_engine
from ..corpus.job import Job
from ..corpus.records import (
    MAX_LENGTH,
    Reject,
    count_records,
    find_documents,
    read_records,
)
from ..corpus.streams import choose_format, stream
from ..corpus.worker import Worker
from ..formats.reading import STANDARD_STREAM
from ..formats.registry import DOCBIN, JSONL
from ..view.terminal import printable, progress_bar
from .options import (
    Decoder,
    DocumentFormat,
    Documents,
    GpuId,
    Pipeline,
    Precision,
    Pretrained,
    make_recipe,
)

SOME_REJECTED = 3


def parse(
    inputs: Documents,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A file, or a folder for shards."),
    ] = None,
    pretrained: Pretrained = None,
    pipeline: Pipeline = None,
    source: DocumentFormat = None,
    target: Annotated[
        str | None,
        typer.Option(
            "--to", metavar="FORMAT", help="jsonl, or a format that convert writes."
        ),
    ] = None,
    decoder: Decoder = None,
    precision: Precision = None,
    line_paragraphs: Annotated[
        bool, typer.Option("--line-paragraphs", help="Make every line a paragraph.")
    ] = False,
    keep_heads: Annotated[
        bool, typer.Option("--keep-heads", help="Keep the heads that the input has.")
    ] = False,
    max_length: Annotated[
        int, typer.Option(min=1, help="The most characters that a document may have.")
    ] = MAX_LENGTH,
    shard_size: Annotated[
        int, typer.Option(min=1, help="The documents in each shard of a folder.")
    ] = 1000,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard what an earlier run has done.")
    ] = False,
    n_process: Annotated[
        int | None,
        typer.Option(
            "--n-process", "-n", min=1, help="Processes, or the most Ray actors."
        ),
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster to parse on.")
    ] = None,
    gpu_id: GpuId = -1,
) -> None:
    """Parse texts, and print each as an indented tree or write them to files.

    If a run to JSONL or DocBin is stopped, the same command resumes it.
    """
    recipe = make_recipe(
        pretrained,
        pipeline,
        gpu_id,
        decoder=decoder,
        precision=precision,
        line_paragraphs=line_paragraphs or None,
        keep_heads=keep_heads or None,
    )
    files = find_documents(inputs, source)
    format = choose_format(output, target, files)
    job = None
    if output and output != STANDARD_STREAM and format and format in (JSONL, DOCBIN):
        job = Job(output, format, shard_size, restart)
        files = job.choose_inputs(inputs, files)
    records = read_records(files, source, max_length)
    worker = Worker(recipe, format is DOCBIN, max_length)
    with open_engine(worker, n_process, ray, on_reject=_report) as engine:
        if job is None:
            stream(engine, records, output or STANDARD_STREAM, format, files)
            rejected = engine.rejected
        else:
            model = f"{recipe.fingerprint()} {source} {max_length}"
            with (
                closing(job.run(files, records, engine, model)) as steps,
                progress_bar(partial(count_records, files, source)) as show,
            ):
                for done, rejected in steps:  # noqa: B007
                    show(done)
            _tell(f"Documents parsed: {done - rejected:,}.")
            if rejected:
                _tell(f"Documents rejected: {rejected:,}. They are in {job.rejects}.")
    if rejected:
        raise typer.Exit(SOME_REJECTED)


def _report(reject: Reject) -> None:
    _tell(f"Rejected {reject.place}: {reject.reason}")


def _tell(message: str) -> None:
    # Not typer.echo, which would write past the progress bar.
    print(printable(message), file=sys.stderr)
