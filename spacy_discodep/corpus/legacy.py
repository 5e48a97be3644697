"""Resuming a job that release 0.1 began, whose journal has digests but no list of files."""

import hashlib
import os
from itertools import islice
from pathlib import Path
from typing import Any

from ..formats.registry import extension_of
from ..trees import Tree
from .feed import Feed, InputChangedError, InputFile
from .files import as_text, digest_files
from .recipe import Recipe
from .records import Reader, Record, Reject

# What it didn't look for in a folder.
_NEW_EXTENSIONS = (".htm", ".html", ".markdown", ".ndjson", ".rels")
# Its digest of the records is of their repr, which then had these fields.
_TREE_FIELDS = (
    "text edus heads relations sentences paragraphs probabilities id multinuclear"
)


def is_legacy(facts: dict[str, Any]) -> bool:
    return "files" not in facts


def settings_of(facts: dict[str, Any], recipe: Recipe) -> dict[str, Any]:
    """The journal's facts on how it parsed, as they are recorded now."""
    identity = facts["identity"]
    model, source, max_length = identity["another model or settings"].split()
    format, shard_size = identity["another format or shard size"]
    return {
        "model": model,
        "output": [format, shard_size],
        "reading": [None if source == "None" else source, None, None],
        "max_length": int(max_length),
        "markup": "text",
        "precision": "int8" if recipe.precision() == "int8" else "float32",
    }


def find_place(
    facts: dict[str, Any], paths: list[Path], reader: Reader
) -> tuple[list[InputFile], Feed]:
    """The job's files, and its records from where it stopped."""
    left_out = []
    if _identify(paths) != facts["identity"]["other input"]:
        left_out = [path for path in paths if extension_of(path) in _NEW_EXTENSIONS]
        paths = [path for path in paths if extension_of(path) not in _NEW_EXTENSIONS]
        if _identify(paths) != facts["identity"]["other input"]:
            raise InputChangedError(
                "a file is changed, new or gone, or is an earlier output, which "
                "spacy-discodep 0.1 read and this version doesn't"
            )
    for path in left_out:
        reader.on_skip(
            f"{as_text(path)}: spacy-discodep 0.1 began this job, and didn't read such "
            "files. To read it, pass --restart."
        )
    # Those left out stand before the start, as if they were done.
    paths = left_out + paths
    files = list(map(InputFile.of, paths))
    start = [len(left_out), 0, hashlib.sha256().hexdigest()]
    feed = Feed(reader, files, list(paths), start if left_out else None)
    trail = hashlib.sha256()
    for record in islice(feed, facts["done"]):
        trail.update(_as_it_was(record).encode())
    has_more = facts["finished"] and next(feed, None) is not None
    if has_more or trail.hexdigest() != facts["digest"]:
        raise InputChangedError(
            "spacy-discodep 0.1 read other records from it than this version does"
        )
    return files, feed


def _identify(paths: list[Path]) -> list[Any]:
    readable = [path for path in paths if path.is_file() and os.access(path, os.R_OK)]
    return [len(paths), digest_files(readable)]


def _as_it_was(record: Record | Reject) -> str:
    if isinstance(record, Reject):
        return ascii(record.record)
    if not isinstance(tree := record.content, Tree):
        return ascii(record.content)
    values = {name: getattr(tree, name) for name in _TREE_FIELDS.split()}
    values["fields"] = dict(tree.fields)
    if tree.fields.get("path") == as_text(record.path.as_posix()):
        del values["fields"]["path"]
    return f"Tree({', '.join(f'{name}={value!a}' for name, value in values.items())})"
