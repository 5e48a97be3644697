"""Our own format: a JSON object to a line, which holds a text and offsets into it."""

import json
import math
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from ..trees import Tree, TreeError, links, signals
from ..trees.blocks import Block
from ..trees.tree import if_all, if_any, trim_range
from .segments import label_arcs, number_sentences_and_paragraphs
from .source import Source, int_if_whole

NEW_DOCUMENT = re.compile(rb"\s*\S")

# A record's lists, and what their items are. The prefix leaves users the plain names.
_ITEM_CLASSES = {
    "disc_blocks": Block,
    "disc_signals": signals.Signal,
    "disc_treebank_signals": signals.TreebankSignal,
    "disc_secondary_edges": signals.SecondaryEdge,
    "disc_links": links.Link,
}


def to_record(tree: Tree) -> dict[str, Any]:
    """Give the JSON object that stands for a tree."""
    columns = {
        "start": [start for start, _ in tree.edus],
        "end": [end for _, end in tree.edus],
        "head": tree.heads,
        "relation": tree.relations,
        "probability": tree.probabilities or [None] * len(tree),
        # These are left out where the tree lacks them.
        "relation_probability": tree.relation_probabilities,
        "sentence": tree.sentences,
        "paragraph": tree.paragraphs,
        "attachment": tree.attachments,
        "multinuclear": tree.multinuclear,
    }
    edus = [
        {key: column[edu] for key, column in columns.items() if column}
        for edu in range(len(tree))
    ]
    fields = dict(tree.fields)
    # An id goes back as it came, which may be as a number.
    given_id = fields.pop("id", None)
    id = given_id if given_id is not None and str(given_id) == tree.id else tree.id
    for key in _ITEM_CLASSES:
        items = getattr(tree, key.removeprefix("disc_"))
        # A record without "disc_links" has the links of its arcs, so an empty list stays.
        if items or (key == "disc_links" and items is not None):
            fields[key] = [item._asdict() for item in items]
    return {"id": id, "text": tree.text, "edus": edus, **fields}


def write(tree: Tree) -> str:
    """Give a tree's line of JSONL."""
    return json.dumps(to_record(tree), ensure_ascii=False) + "\n"


def read(source: Source) -> Tree:
    """Read a line of JSONL. The keys that are not ours become the tree's `fields`."""
    record = source.json()
    if not isinstance(record, dict):
        record = {}
    text, edus = record.get("text"), record.get("edus", [])
    if not isinstance(text, str) or not isinstance(edus, list):
        raise TreeError(
            f'line {source.first_line} needs a string "text", and a list for any "edus".'
        )
    if source.require_edus and text.strip() and not edus:
        raise TreeError('the record has text, but no "edus".')

    def column(key: str) -> list[Any]:
        return _read_column(edus, key, "EDU")

    offsets = zip(column("start"), column("end"), strict=True)
    heads = column("head")
    sentences, paragraphs = number_sentences_and_paragraphs(
        _ends_unit(column("sentence"), "sentence"),
        _ends_unit(column("paragraph"), "paragraph"),
    )
    listed_links = None
    if record.get("disc_links") is not None:
        listed_links = links.in_text_order(_read_list(record, "disc_links"))
    our_keys = {"text", "edus", *_ITEM_CLASSES}
    return Tree(
        text,
        [_trim(text, start, end) for start, end in offsets],
        heads,
        label_arcs(heads, column("relation")),
        sentences,
        paragraphs,
        if_any(column("probability")),
        id=None if record.get("id") is None else str(record["id"]),
        fields={key: value for key, value in record.items() if key not in our_keys},
        multinuclear=if_all(column("multinuclear")),
        attachments=if_all(column("attachment")),
        relation_probabilities=if_any(column("relation_probability")),
        blocks=_read_list(record, "disc_blocks"),
        signals=signals.in_text_order(_read_list(record, "disc_signals")),
        treebank_signals=_read_list(record, "disc_treebank_signals"),
        secondary_edges=_read_list(record, "disc_secondary_edges"),
        links=listed_links,
    )


def _ends_unit(numbers: list[int | None], key: str) -> list[bool]:
    """Tell whether each EDU ends a sentence or paragraph, from its unit's number."""
    if None in numbers and if_any(numbers):
        edu = numbers.index(None)
        raise TreeError(f'EDU {edu} lacks the "{key}" that others have.')
    return [number != following for number, following in pairwise([*numbers, None])]


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave surrounding whitespace out of offsets. Bad ones stay for Tree to refuse."""
    if start < 0 or end > len(text) or not text[start:end].strip():
        return start, end
    return trim_range(text, start, end)


def _read_list(record: dict[str, Any], key: str) -> tuple[Any, ...]:
    """Read one of the lists in _ITEM_CLASSES. A record that lacks it has an empty one."""
    items = record.get(key) or []
    if not isinstance(items, list):
        raise TreeError(f'"{key}" must be a list.')
    item_class: Any = _ITEM_CLASSES[key]
    noun = f'in "{key}", item'
    columns = [_read_column(items, field, noun) for field in item_class._fields]
    return tuple(item_class(*values) for values in zip(*columns, strict=True))


def _read_column(items: list[object], key: str, noun: str) -> list[Any]:
    """Give each item's value for a key, or None if it has none, and check its type."""
    expected = _VALUE_TYPES[key]
    values = []
    for i, item in enumerate(items):
        value = expected.convert(item.get(key) if isinstance(item, dict) else None)
        # Not `isinstance`, to which true is a whole number.
        if type(value) not in expected.types:
            raise TreeError(f'{noun} {i} needs "{key}" to be {expected.description}.')
        values.append(value)
    return values


def _none_if_nan(value: object) -> object:
    """Turn NaN, which is how pandas holds a missing number, into None."""
    return None if isinstance(value, float) and math.isnan(value) else value


def _tuple_if_range(value: object) -> object:
    """Turn [start, end] into a tuple of ints. Anything else stays the same."""
    if isinstance(value, list) and len(value) == 2:
        offsets = tuple(map(int_if_whole, value))
        if all(type(offset) is int for offset in offsets):
            return offsets
    return value


def _tuple_if_ranges(value: object) -> object:
    """Turn a list of [start, end] into a tuple of tuples. Anything else stays the same."""
    if isinstance(value, list):
        ranges = tuple(map(_tuple_if_range, value))
        if all(isinstance(offsets, tuple) for offsets in ranges):
            return ranges
    return value


class _ValueType(NamedTuple):
    """What a key may hold: in an error's words, and as types once it is converted."""

    description: str
    types: tuple[type, ...]
    convert: Callable[[object], object] = lambda value: value


_NULL = type(None)
_INTEGER = _ValueType("a whole number", (int,), int_if_whole)
_OPTIONAL_INTEGER = _ValueType("a whole number or null", (int, _NULL), int_if_whole)
_OPTIONAL_NUMBER = _ValueType("a number or null", (float, int, _NULL), _none_if_nan)
_STRING = _ValueType("a string", (str,))
_OPTIONAL_STRING = _ValueType("a string or null", (str, _NULL))
_RANGE = _ValueType("[start, end]", (tuple,), _tuple_if_range)

# The keys of an EDU, and of the items of a record's lists.
_VALUE_TYPES = {
    **dict.fromkeys(["start", "end", "source", "target"], _INTEGER),
    **dict.fromkeys(["source_height", "target_height"], _INTEGER),
    **dict.fromkeys(["head", "sentence", "paragraph", "attachment"], _OPTIONAL_INTEGER),
    **dict.fromkeys(["edu", "edge", "height"], _OPTIONAL_INTEGER),
    **dict.fromkeys(["probability", "relation_probability"], _OPTIONAL_NUMBER),
    **dict.fromkeys(["kind", "type", "subtype"], _STRING),
    **dict.fromkeys(["relation", "status"], _OPTIONAL_STRING),
    **dict.fromkeys(["antecedent", "consequent"], _RANGE),
    "marker": _ValueType("[start, end] or null", (tuple, _NULL), _tuple_if_range),
    "spans": _ValueType("a list of [start, end]", (tuple,), _tuple_if_ranges),
    "multinuclear": _ValueType("true, false or null", (bool, _NULL)),
    "title": _ValueType("a string or null", (str,), lambda title: title or ""),
}
