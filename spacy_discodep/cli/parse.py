"""discodep parse"""

import sys
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from ..corpus.files import guard_output
from ..corpus.kinds import extensions_of
from ..corpus.recipe import Recipe
from ..corpus.records import MAX_LENGTH, Reader
from ..corpus.treebanks import is_folder, output_format
from ..formats.reading import STANDARD_STREAM
from ..formats.registry import DOCBIN, JSONL, Format, format_of
from ..jobs.engines import open_engine
from ..jobs.job import Job, without_deleted
from ..jobs.outputs import earlier_outputs, mark_if_inside, rejects_of
from ..jobs.streams import stream
from ..jobs.worker import Worker
from ..view.terminal import printable, progress_bar
from . import options
from .options import count, name

SOME_REJECTED = 3


def parse(
    inputs: options.Documents,
    output: Annotated[Path | None, options.output("A file, or a folder.")] = None,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    source: options.DocumentFormat = None,
    target: options.Target = None,
    decoder: options.Decoder = None,
    precision: options.Precision = None,
    line_paragraphs: Annotated[
        bool, Option("--line-paragraphs", help="Make every line a paragraph.")
    ] = False,
    keep_heads: Annotated[
        bool, Option("--keep-heads", help="Keep the heads that the input has.")
    ] = False,
    max_length: Annotated[int, count("The most characters in a text.")] = MAX_LENGTH,
    shard_size: Annotated[int, count("The documents in each shard.")] = 1000,
    restart: Annotated[
        bool, Option("--restart", help="Discard what an earlier run has done.")
    ] = False,
    n_process: Annotated[
        int | None, count("Processes, or the most Ray actors.", "--n-process", "-n")
    ] = None,
    ray: Annotated[str | None, name("A Ray cluster to parse on.", "ADDRESS")] = None,
    gpu_id: Annotated[
        int | None,
        Option("--gpu-id", "-g", help="A GPU, or -1. Without it, only Ray uses GPUs."),
    ] = None,
    markup: options.Markup = None,
    lang: options.Lang = None,
    text_field: options.TextField = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Parse texts, and print each as an indented tree or write them to files.

    If a run to JSONL or DocBin is stopped, the same command resumes it.
    """
    skipped = []

    def skip(message: str) -> None:
        skipped.append(message)
        _tell(f"Skipped {message}")

    path = output or STANDARD_STREAM
    to_file = path != STANDARD_STREAM
    reader = Reader(source, markup, text_field, max_length, skip)
    files = reader.find(without_deleted(inputs, path), partial(earlier_outputs, path))
    format = _choose_format(path, target, files) if output or target else None
    if format and not is_folder(path):
        guard_output(path, files, *extensions_of(format))
    settings = options.given(decoder=decoder, precision=precision)
    settings |= options.given(line_paragraphs=line_paragraphs, keep_heads=keep_heads)
    with open_engine(n_process, ray, gpu_id, _tell) as engine:
        recipe = Recipe(pretrained, pipeline, engine.gpu_id, settings, lang)
        worker = Worker(recipe, (format or JSONL).name, max_length)
        if to_file and format and format in (JSONL, DOCBIN):
            job = Job(path, format, shard_size if is_folder(path) else 0, restart)
            with progress_bar(partial(reader.count, files)) as show:
                done, rejected = job.run(engine, worker, reader, files, show)
        else:
            records = chain.from_iterable(map(reader.records, files))
            done, rejected = stream(
                engine, worker, records, path, format, files, overwrite
            )
            if to_file and done > rejected:
                mark_if_inside(path, inputs)
    if to_file or rejected or skipped:
        _tell(f"Documents parsed: {done - rejected:,}.")
    if skipped:
        _tell(f"Files skipped: {len(skipped):,}. They are listed above.")
    if rejected:
        where = f"in {rejects_of(path)}" if to_file else "listed above"
        _tell(f"Documents rejected: {rejected:,}. They are {where}.")
        raise Exit(SOME_REJECTED)


def _choose_format(output: Path, target: str | None, files: list[Path]) -> Format:
    """Shards are DocBins if the inputs are, or else JSONL."""
    if target is None and is_folder(output):
        return DOCBIN if all(format_of(file) is DOCBIN for file in files) else JSONL
    return output_format(output, target)


def _tell(message: str) -> None:
    # Not typer.echo, which would write past the progress bar.
    print(printable(message), file=sys.stderr)
