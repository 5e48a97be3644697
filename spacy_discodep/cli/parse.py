"""discodep parse"""

import sys
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.engines import Engine, open_engine
from ..corpus.job import Job, without_deleted
from ..corpus.outputs import mark_if_inside, rejects_of
from ..corpus.recipe import Recipe
from ..corpus.records import MAX_LENGTH, Reader, Reject
from ..corpus.streams import choose_format, stream
from ..corpus.worker import Worker
from ..formats.reading import STANDARD_STREAM
from ..formats.registry import DOCBIN, JSONL
from ..view.terminal import printable, progress_bar
from .options import (
    Decoder,
    DocumentFormat,
    Documents,
    Lang,
    Markup,
    Pipeline,
    Precision,
    Pretrained,
    TextField,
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
    gpu_id: Annotated[
        int | None,
        typer.Option(
            "--gpu-id",
            "-g",
            help="A GPU, or -1 for the CPU. Without it, only Ray uses GPUs.",
        ),
    ] = None,
    markup: Markup = None,
    lang: Lang = None,
    text_field: TextField = None,
) -> None:
    """Parse texts, and print each as an indented tree or write them to files.

    If a run to JSONL or DocBin is stopped, the same command resumes it.
    """
    recipe = make_recipe(
        pretrained,
        pipeline,
        -1 if gpu_id is None else gpu_id,
        lang=lang,
        decoder=decoder,
        precision=precision,
        line_paragraphs=line_paragraphs or None,
        keep_heads=keep_heads or None,
    )
    skipped = 0

    def skip(message: str) -> None:
        nonlocal skipped
        skipped += 1
        _tell(f"Skipped {message}")

    destination = output or STANDARD_STREAM
    reader = Reader(source, markup, text_field, max_length, skip)
    files = reader.find(without_deleted(inputs, output), destination)
    format = choose_format(output, target, files)

    def start(recipe: Recipe) -> AbstractContextManager[Engine]:
        worker = Worker(recipe, (format or JSONL).name, max_length)
        any_gpu = gpu_id is None
        return open_engine(worker, n_process, ray, any_gpu=any_gpu, on_reject=_report)

    to_file = destination != STANDARD_STREAM
    if to_file and format and format in (JSONL, DOCBIN):
        job = Job(destination, format, shard_size, restart)
        with (
            job.open(files, reader, recipe) as recipe,
            start(recipe) as engine,
            progress_bar(partial(reader.count, files)) as show,
        ):
            for done, rejected in job.run(engine):
                parsed = done - rejected
                show(done)
    else:
        with start(recipe) as engine:
            records = chain.from_iterable(map(reader.records, files))
            parsed = stream(engine, records, destination, format, files)
        rejected = engine.rejected
        if to_file and parsed:
            mark_if_inside(destination, inputs)
    if to_file or rejected or skipped:
        _tell(f"Documents parsed: {parsed:,}.")
    if skipped:
        _tell(f"Files skipped: {skipped:,}. They are listed above.")
    if rejected:
        where = f"in {rejects_of(destination)}" if to_file else "listed above"
        _tell(f"Documents rejected: {rejected:,}. They are {where}.")
        raise typer.Exit(SOME_REJECTED)


def _report(reject: Reject) -> None:
    _tell(f"Rejected {reject.place}: {reject.reason}")


def _tell(message: str) -> None:
    # Not typer.echo, which would write past the progress bar.
    print(printable(message), file=sys.stderr)
