"""Our own format: a JSON object to a line, which holds a text and offsets into it."""

import json
import re
from functools import partial
from typing import Any

from ..trees import ROOT, Tree, TreeError
from ..trees.blocks import Block
from ..trees.tree import if_all, if_any, number_units, unit_starts
from .source import Source, whole

NEW_DOCUMENT = re.compile(rb"\s*\S")

_BLOCKS = "disc_blocks"
_NUMBER = ("a whole number", (int,))
_OPTIONAL_NUMBER = ("a whole number or null", (int, type(None)))
_PROBABILITY = ("a number or null", (float, int, type(None)))
_FIELDS: dict[str, tuple[str, tuple[type, ...]]] = {
    "start": _NUMBER,
    "end": _NUMBER,
    "head": _OPTIONAL_NUMBER,
    "relation": ("a string or null", (str, type(None))),
    "probability": _PROBABILITY,
    "sentence": _OPTIONAL_NUMBER,
    "paragraph": _OPTIONAL_NUMBER,
    "relation_probability": _PROBABILITY,
    "attachment": _OPTIONAL_NUMBER,
    "multinuclear": ("true, false or null", (bool, type(None))),
}


def to_record(tree: Tree) -> dict[str, Any]:
    """The JSON object that stands for a tree."""
    optional: dict[str, Any] = {
        "relation_probability": tree.relation_probabilities,
        "sentence": tree.sentences,
        "paragraph": tree.paragraphs,
        "attachment": tree.attachments,
        "multinuclear": tree.multinuclear,
    }
    edus = []
    for i, (start, end) in enumerate(tree.edus):
        edu = {
            "start": start,
            "end": end,
            "head": tree.heads[i],
            "relation": tree.relations[i],
            "probability": tree.probabilities[i] if tree.probabilities else None,
        }
        edus.append(
            edu | {key: values[i] for key, values in optional.items() if values}
        )
    # A record's own id goes back as it came, which may be as a number.
    fields = dict(tree.fields)
    own = fields.pop("id", None)
    id = own if own is not None and str(own) == tree.id else tree.id
    if tree.blocks:
        fields[_BLOCKS] = [block._asdict() for block in tree.blocks]
    return {"id": id, "text": tree.text, "edus": edus, **fields}


def write(tree: Tree) -> str:
    return json.dumps(to_record(tree), ensure_ascii=False) + "\n"


def read(source: Source) -> Tree:
    record = source.json()
    match {"edus": [], **record} if isinstance(record, dict) else None:
        case {"text": str(text), "edus": list(edus), **fields}:
            columns = {name: _column(edus, name) for name in _FIELDS}
        case _:
            raise TreeError(
                f'line {source.first_line} needs a string "text", and a list for any "edus".'
            )
    if source.require_edus and text.strip() and not edus:
        raise TreeError('the record has text, but no "edus".')
    blocks = _read_blocks(fields.pop(_BLOCKS, None) or [])
    heads = columns["head"]
    paragraph_starts = _unit_starts(columns, "paragraph")
    sentence_starts = _unit_starts(columns, "sentence")
    if sentence_starts:
        sentence_starts |= paragraph_starts
    sentences, paragraphs = (
        number_units(i in starts for i in range(len(edus))) if starts else None
        for starts in (sentence_starts, paragraph_starts)
    )
    return Tree(
        text,
        list(map(partial(_trim, text), columns["start"], columns["end"])),
        heads,
        [
            None if head is None else ROOT if head == i else relation or None
            for i, (head, relation) in enumerate(
                zip(heads, columns["relation"], strict=True)
            )
        ],
        sentences,
        paragraphs,
        if_any(columns["probability"]),
        id=None if record.get("id") is None else str(record["id"]),
        fields={str(key): value for key, value in fields.items()},
        multinuclear=if_all(columns["multinuclear"]),
        attachments=if_all(columns["attachment"]),
        relation_probabilities=if_any(columns["relation_probability"]),
        blocks=blocks,
    )


def _read_blocks(records: Any) -> tuple[Block, ...]:
    try:
        return tuple(
            Block(r["kind"], int(r["start"]), int(r["end"]), str(r.get("title") or ""))
            for r in records
        )
    except (KeyError, OverflowError, TypeError, ValueError):
        raise TreeError(
            f'each of "{_BLOCKS}" needs a "kind", a "start" and an "end".'
        ) from None


def _column(edus: list[Any], name: str) -> list[Any]:
    description, types = _FIELDS[name]
    values = [edu.get(name) if isinstance(edu, dict) else None for edu in edus]
    if float not in types:
        values = list(map(whole, values))
    for i, value in enumerate(values):
        if type(value) not in types:
            raise TreeError(f'EDU {i} needs "{name}" to be {description}.')
    return values


def _unit_starts(columns: dict[str, list[Any]], name: str) -> set[int]:
    numbers = columns[name]
    if all(number is None for number in numbers):
        return set()
    if None in numbers:
        raise TreeError(
            f'EDU {numbers.index(None)} lacks the "{name}" that others have.'
        )
    return unit_starts(numbers)


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave surrounding whitespace out of offsets. Bad ones stay for Tree to refuse."""
    edu = text[start:end]
    if start < 0 or end > len(text) or not edu.strip():
        return start, end
    return end - len(edu.lstrip()), start + len(edu.rstrip())
