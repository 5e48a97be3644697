"""discodep arcs"""

import csv
import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer

from ..corpus.files import atomic_write
from ..corpus.recipe import Recipe
from ..extracts.arcs import KEYS, arc_records
from ..formats.reading import STANDARD_STREAM
from . import options


def arcs(
    inputs: options.Documents,
    relation: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Such as cause.")
    ] = None,
    min_probability: Annotated[
        float, typer.Option(min=0, max=1, help="Leave out heads that are less sure.")
    ] = 0.0,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .csv or .jsonl file, or -.")
    ] = STANDARD_STREAM,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    source: options.DocumentFormat = None,
    markup: options.Markup = None,
    lang: options.Lang = None,
    text_field: options.TextField = None,
) -> None:
    """List pairs of statements by their relation. Text is parsed first."""
    writer = {".csv": _write_csv, ".jsonl": _write_jsonl}.get(output.suffix.lower())
    if (writer is None and output != STANDARD_STREAM) or output.is_dir():
        raise ValueError(f"Can't write {output}. Name a .csv or a .jsonl file.")
    recipe = Recipe(pretrained, pipeline, lang=lang)
    trees = options.parsed_trees(
        inputs, recipe, source, markup, text_field, output, [".csv", ".jsonl"]
    )
    records = arc_records(trees, relation or (), min_probability)
    if writer is None:
        return _write_jsonl(records, sys.stdout)
    with atomic_write(output) as path, path.open("w", -1, "utf-8", newline="") as file:
        writer(records, file)


def _write_jsonl(records: Iterable[dict[str, Any]], file: TextIO) -> None:
    for record in records:  # In ASCII, a terminal gets no control character.
        print(json.dumps(record, ensure_ascii=file.isatty()), file=file)


def _write_csv(records: Iterable[dict[str, Any]], file: TextIO) -> None:
    file.write("\ufeff")  # Without it, Excel does not read UTF-8.
    # Text is quoted, or a spreadsheet that splits at semicolons would start a cell there.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(KEYS)
    writer.writerows([_as_text(own[key]) for key in KEYS] for own in records)


def _as_text(value: object) -> object:
    """An apostrophe stops a spreadsheet from taking text for a formula."""
    is_formula = isinstance(value, str) and re.match(r"\s*[-=+@＝＋－＠]|[\t\r]", value)
    return f"'{value}" if is_formula else value
