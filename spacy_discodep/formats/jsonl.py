"""Our own format: a JSON object to a line, which holds a text and offsets into it."""

import json
import re
from functools import partial
from itertools import pairwise
from operator import index
from typing import Any, get_args

from ..trees import Tree, TreeError
from ..trees.blocks import Block
from ..trees.links import Link
from ..trees.signals import SecondaryEdge, Signal, TreebankSignal, in_text_order
from ..trees.tree import if_all, if_any
from .segments import label_arcs, number_sentences_and_paragraphs
from .source import Source, whole

NEW_DOCUMENT = re.compile(rb"\s*\S")

# A Tree's lists of tuples. Each has the key "disc_" + name, which leaves users theirs.
_LISTS: dict[str, Any] = {
    "blocks": Block,
    "signals": Signal,
    "treebank_signals": TreebankSignal,
    "secondary_edges": SecondaryEdge,
}
_EDU_KEYS = {
    "relation_probability": "relation_probabilities",
    "sentence": "sentences",
    "paragraph": "paragraphs",
    "attachment": "attachments",
    "multinuclear": "multinuclear",
}
# What each key of any of these objects may hold.
_TYPES = {
    key: (description, types)
    for keys, description, types in [
        ("start end source target source_height target_height", "a whole number", int),
        ("head sentence paragraph attachment", "a whole number or null", int | None),
        ("edu edge height", "a whole number or null", int | None),
        ("probability relation_probability", "a number or null", float | int | None),
        ("kind type subtype", "a string", str),
        ("relation title status", "a string or null", str | None),
        ("multinuclear", "true, false or null", bool | None),
        ("spans", "a list of [start, end]", tuple),
        ("antecedent consequent", "[start, end]", tuple),
        ("marker", "[start, end] or null", tuple | None),
    ]
    for key in keys.split()
}


def to_record(tree: Tree) -> dict[str, Any]:
    """The JSON object that stands for a tree."""
    columns: dict[str, Any] = {
        "start": [start for start, _ in tree.edus],
        "end": [end for _, end in tree.edus],
        "head": tree.heads,
        "relation": tree.relations,
        "probability": tree.probabilities or [None] * len(tree),
    }
    columns |= {k: own for k, name in _EDU_KEYS.items() if (own := getattr(tree, name))}
    edus = [{key: own[i] for key, own in columns.items()} for i in range(len(tree))]
    # A record's own id goes back as it came, which may be as a number.
    fields = dict(tree.fields)
    own = fields.pop("id", None)
    id = own if own is not None and str(own) == tree.id else tree.id
    for name in _LISTS:
        if own := getattr(tree, name):
            fields[f"disc_{name}"] = [item._asdict() for item in own]
    # Even if there are none, since a record without the key has the links of its arcs.
    if tree.links is not None:
        fields["disc_links"] = [link._asdict() for link in tree.links]
    return {"id": id, "text": tree.text, "edus": edus, **fields}


def write(tree: Tree) -> str:
    return json.dumps(to_record(tree), ensure_ascii=False) + "\n"


def read(source: Source) -> Tree:
    record = source.json()
    match {"edus": [], **record} if isinstance(record, dict) else None:
        case {"text": str(text), "edus": list(edus), **fields}:
            keys = "start", "end", "head", "relation", "probability", *_EDU_KEYS
            columns = {key: _column(edus, key, "EDU") for key in keys}
        case _:
            raise TreeError(
                f'line {source.first_line} needs a string "text", and a list for any "edus".'
            )
    if source.require_edus and text.strip() and not edus:
        raise TreeError('the record has text, but no "edus".')
    lists = {name: _read_list(name, kind, fields) for name, kind in _LISTS.items()}
    has_links = fields.get("disc_links") is not None
    links = _read_list("links", Link, fields)
    lists["signals"] = in_text_order(lists["signals"])
    ends = (_unit_ends(columns[name], name) for name in ("sentence", "paragraph"))
    sentences, paragraphs = number_sentences_and_paragraphs(*ends)
    return Tree(
        text,
        list(map(partial(_trim, text), columns["start"], columns["end"])),
        columns["head"],
        label_arcs(columns["head"], columns["relation"]),
        sentences,
        paragraphs,
        if_any(columns["probability"]),
        id=None if record.get("id") is None else str(record["id"]),
        fields={str(key): value for key, value in fields.items()},
        multinuclear=if_all(columns["multinuclear"]),
        attachments=if_all(columns["attachment"]),
        relation_probabilities=if_any(columns["relation_probability"]),
        links=links if has_links else None,
        **lists,
    )


def _read_list(name: str, kind: Any, fields: dict[Any, Any]) -> Any:
    items = fields.pop(f"disc_{name}", None) or []
    if not isinstance(items, list):
        raise TreeError(f'"disc_{name}" must be a list.')
    columns = [_column(items, key, f'in "disc_{name}", item') for key in kind._fields]
    return tuple(map(kind, *columns))


def _column(items: list[Any], key: str, noun: str) -> list[Any]:
    description, types = _TYPES[key]
    values = [item.get(key) if isinstance(item, dict) else None for item in items]
    if key == "spans":
        values = list(map(_read_spans, values))
    elif key in ("antecedent", "consequent", "marker"):
        values = list(map(_read_range, values))
    elif key == "title":
        values = [value or "" for value in values]
    elif "whole" in description:
        values = list(map(whole, values))
    for i, value in enumerate(values):
        if type(value) not in (get_args(types) or [types]):
            raise TreeError(f'{noun} {i} needs "{key}" to be {description}.')
    return values


def _read_spans(value: Any) -> tuple[tuple[int, int], ...] | None:
    try:
        return tuple((index(whole(start)), index(whole(end))) for start, end in value)
    except (TypeError, ValueError):
        return None


def _read_range(value: Any) -> Any:
    """Give [start, end] as a tuple. Anything else stays, for the check of its type."""
    spans = _read_spans([value])
    return spans[0] if spans else value


def _unit_ends(numbers: list[int | None], name: str) -> list[bool]:
    if None in numbers and if_any(numbers):
        edu = numbers.index(None)
        raise TreeError(f'EDU {edu} lacks the "{name}" that others have.')
    return [own != following for own, following in pairwise([*numbers, None])]


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave surrounding whitespace out of offsets. Bad ones stay for Tree to refuse."""
    edu = text[start:end]
    if start < 0 or end > len(text) or not edu.strip():
        return start, end
    return end - len(edu.lstrip()), start + len(edu.rstrip())
