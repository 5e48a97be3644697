"""discodep parse"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from ..corpus.outputs import Output, mark_outputs, rejects_of
from ..corpus.reader import MAX_LENGTH
from ..corpus.recipe import Recipe
from ..corpus.treebanks import is_folder, output_format
from ..formats.reading import STANDARD_STREAM
from ..formats.registry import DOCBIN, JSONL, Format, format_of
from ..jobs.engines import open_engine
from ..jobs.job import Job, without_deleted
from ..jobs.streams import stream
from ..jobs.worker import Worker
from ..view.terminal import progress_bar
from . import options
from .corpus import Corpus
from .messages import tell


def parse(
    inputs: options.Documents,
    output: Annotated[
        Path | None,
        options.output("Write this file, or this folder if it has no extension."),
    ] = None,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    source: options.DocumentFormat = None,
    target: options.Target = None,
    decoder: options.Decoder = None,
    precision: options.Precision = None,
    line_paragraphs: options.LineParagraphs = False,
    keep_heads: Annotated[
        bool, options.flag("--keep-heads", "Keep the heads that the input has.")
    ] = False,
    max_length: options.MaxLength = MAX_LENGTH,
    shard_size: Annotated[
        int, options.count("Put so many documents in each file of an output folder.")
    ] = 1000,
    restart: Annotated[
        bool,
        options.flag("--restart", "Discard what this job has done, and start again."),
    ] = False,
    n_process: Annotated[
        int | None,
        options.count(
            "Parse in so many processes, or in at most so many Ray actors.",
            "--n-process",
            "-n",
        ),
    ] = None,
    ray: Annotated[
        str | None, options.name("Parse on the Ray cluster at this address.", "ADDRESS")
    ] = None,
    gpu_id: Annotated[
        int | None,
        Option(
            "--gpu-id",
            "-g",
            help="Use this GPU, or the CPU if it is -1. Without it, only Ray uses GPUs.",
        ),
    ] = None,
    markup: options.Markup = None,
    lang: options.Lang = None,
    text_field: options.TextField = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Parse texts, and print each as an indented tree or write them to files.

    If a run to JSONL or DocBin is stopped, the same command resumes it.
    """
    settings = options.given(
        decoder=decoder,
        precision=precision,
        line_paragraphs=line_paragraphs,
        keep_heads=keep_heads,
    )
    recipe = Recipe(pretrained, pipeline, settings=settings, lang=lang)
    path = output or STANDARD_STREAM
    to_file = path != STANDARD_STREAM
    inputs = without_deleted(inputs, path)
    corpus = Corpus(
        inputs, path, overwrite, recipe, source, markup, text_field, max_length
    )
    format = _choose_format(path, target, corpus.files) if output or target else None

    with open_engine(n_process, ray, gpu_id, tell) as engine:
        recipe = replace(recipe, gpu_id=engine.gpu_id)
        worker = Worker(recipe, (format or JSONL).name, max_length)
        try:
            if to_file and format is not None and format in (JSONL, DOCBIN):
                job = Job(path, format, corpus.guard, shard_size, restart)
                with progress_bar(
                    partial(corpus.reader.count, corpus.files)
                ) as advance:
                    counts = job.run(
                        engine, worker, corpus.reader, corpus.files, advance
                    )
            else:
                counts = stream(
                    engine, worker, corpus.records(), path, format, corpus.guard
                )
        finally:  # A run that is stopped may have written some files of a folder.
            mark_outputs(corpus.guard.written, Output.TREES, inputs)
    corpus.report("parsed", counts, rejects_of(path) if to_file else None)


def _choose_format(output: Path, target: str | None, files: list[Path]) -> Format:
    """Give the format to write. By default, shards are DocBins if all the inputs are."""
    if target is None and is_folder(output):
        return DOCBIN if all(format_of(file) is DOCBIN for file in files) else JSONL
    return output_format(output, target)
