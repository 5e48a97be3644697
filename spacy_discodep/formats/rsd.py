"""GUM's table of dependencies: one EDU to a line, in ten columns."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from ..trees import Tree, TreeError
from ..trees.brackets import complete
from ..trees.signals import SecondaryEdge, TreebankSignal
from .conllu_tokens import split_words
from .enhanced import (
    ORPHAN,
    find_words,
    read_listed_signals,
    signals_to_write,
    with_signals,
)
from .nuclearity import (
    BLANK,
    check_label,
    read_height,
    read_label,
    write_height,
    write_label,
    write_name,
)
from .segments import Segment, assemble, resolve_head
from .source import Source, read_features, split_ten_columns

# Other tools need heights, so this feature tells stand-ins from annotated ones.
_NO_HEIGHT = "height=rule"
_EDGE = re.compile(
    r"""
    (?P<target>[^:]*) : (?P<label>[^:]*)                            # 2:result
    : (?P<source_height>[0-9]{1,9}) : (?P<target_height>[0-9]{1,9}) # :0:1
    (?: : (?P<signals>.*) )?                                        # :orphan-so-8-gold
    """,
    re.VERBOSE,
)
# What would be taken for the end of a part of a signal.
_SIGNAL_SEPARATOR = re.compile(r"[-:;|\t\r\n]")


class _Row(NamedTuple):
    """The columns of a line. We neither read nor write the two that describe syntax."""

    id: str
    text: str
    height: str
    head_word: str
    head_tag: str
    features: str
    head: str
    label: str
    secondary_edges: str
    signals: str


def read(source: Source) -> Tree:
    """Read an .rsd file, with its signals and secondary edges."""
    rows = {number: _read_row(line, number) for number, line in source.lines()}
    segments = [_read_segment(row) for row in rows.values()]
    features = [read_features(row.features) for row in rows.values()]
    for i, segment in enumerate(segments):
        following = features[i + 1] if i + 1 < len(features) else {}
        segment.ends_sentence = features[i].get("sid") != following.get("sid")
        segment.ends_paragraph = features[i].get("pid") != following.get("pid")
    return _read_enhancements(assemble(segments), segments, rows)


def _read_row(line: str, number: int) -> _Row:
    if columns := split_ten_columns(line):
        row = _Row(*columns)
        # pandas writes whole numbers as floats, in a column that has a gap.
        row = row._replace(
            id=row.id.removesuffix(".0"),
            height=row.height.removesuffix(".0"),
            head=row.head.removesuffix(".0"),
        )
        if row.id.isdigit():
            return row
    raise TreeError(
        f"line {number} is cut off, or is not an EDU's number and nine more columns "
        "separated by tabs."
    )


def _read_segment(row: _Row) -> Segment:
    head = None if row.head in (BLANK, "", "-1") else resolve_head(row.id, row.head)
    relation, multinuclear = read_label(row.label)
    height = None if _NO_HEIGHT in row.features.split("|") else read_height(row.height)
    return Segment(row.id, row.text, head, relation, multinuclear, height)


def _read_enhancements(
    tree: Tree, segments: list[Segment], rows: dict[int, _Row]
) -> Tree:
    """Give the tree with the secondary edges and signals of the rows, which are by line."""
    with_text = [segment for segment in segments if segment.text]
    edu_by_id = {segment.id: edu for edu, segment in enumerate(with_text)}
    # An empty segment's id means the EDU that took its place.
    for segment in segments:
        if segment.edu is not None:
            edu_by_id[segment.id] = segment.edu

    words = find_words(tree)
    signals: list[TreebankSignal] = []
    edges: list[SecondaryEdge] = []
    for segment, (number, row) in zip(segments, rows.items(), strict=True):
        place = f"line {number}"
        listed = row.signals.split(";")
        signals += read_listed_signals(listed, words, place, edu=segment.edu)
        if row.secondary_edges in ("", BLANK):
            continue
        for text in row.secondary_edges.split("|"):
            edge = _EDGE.fullmatch(text)
            if not (edge and row.id in edu_by_id and edge["target"] in edu_by_id):
                raise TreeError(
                    f"{place} has the secondary edge {text!r}, which is not "
                    "EDU:relation:height:height:signals between two EDUs with text."
                )
            listed = (edge["signals"] or "").split(";")
            signals += read_listed_signals(listed, words, place, edge=len(edges))
            relation, _ = read_label(edge["label"])
            ends = edu_by_id[row.id], edu_by_id[edge["target"]]
            heights = int(edge["source_height"]), int(edge["target_height"])
            edges.append(SecondaryEdge(relation, *ends, *heights))
    return with_signals(replace(tree, secondary_edges=tuple(edges)), signals)


def write(tree: Tree) -> str:
    """Give the text of an .rsd file, with the tree's signals and secondary edges."""
    has_heights = tree.attachments is not None
    tree = complete(tree)
    signals_by_edu, signals_by_edge = _write_signals(tree)
    edges_by_edu = defaultdict(list)
    for number, edge in enumerate(tree.secondary_edges):
        edges_by_edu[edge.source].append(_write_edge(edge, signals_by_edge[number]))

    lines = []
    for edu, (text, head) in enumerate(zip(tree.edu_texts, tree.heads, strict=True)):
        features = []
        if tree.sentences:
            features.append(f"sid={tree.sentences[edu] + 1}")
        if tree.paragraphs:
            features.append(f"pid={tree.paragraphs[edu] + 1}")
        if not has_heights and head not in (None, edu):
            features.append(_NO_HEIGHT)
        if head is None:
            head_id = BLANK
        elif head == edu:
            head_id = "0"
        else:
            head_id = str(head + 1)
        row = _Row(
            id=str(edu + 1),
            text=" ".join(text.split()),
            height=write_height(tree, edu),
            head_word=BLANK,
            head_tag=BLANK,
            features="|".join(features) or BLANK,
            head=head_id,
            label=write_label(tree, edu, separators="", satellite_suffix="_r"),
            secondary_edges="|".join(edges_by_edu[edu]) or BLANK,
            signals=";".join(signals_by_edu[edu]) or BLANK,
        )
        lines.append("\t".join(row) + "\n")
    return "".join(lines)


def _write_edge(edge: SecondaryEdge, signals: list[str]) -> str:
    relation, source, target, source_height, target_height = edge
    check_label(relation, source, ":|")
    listed = ";".join(signals) or BLANK
    return (
        f"{target + 1}:{write_name(relation)}:{source_height}:{target_height}:{listed}"
    )


def _write_signals(tree: Tree) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    """Give the signals of each EDU's arc, and those of each secondary edge.

    The format has no place for a signal on a constituent below an arc.
    """
    words = [word.lower() for word in split_words(tree)]
    by_edu, by_edge = defaultdict(list), defaultdict(list)
    for signal in signals_to_write(tree):
        if signal.height is not None:
            continue
        if signal.edge is not None:
            by_edge[signal.edge].append(_write_signal(signal, words))
        elif signal.edu is not None:
            by_edu[signal.edu].append(_write_signal(signal, words))
    return by_edu, by_edge


def _write_signal(signal: TreebankSignal, words: list[str]) -> str:
    """Give a signal, whose spans count words, in a form like "dm-so that-4-5-gold"."""
    runs = [range(start, end) for start, end in signal.spans if start < end]
    numbers = ",".join(
        f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs
    )
    subtype = signal.subtype
    if subtype in ("dm", ORPHAN):
        # A marker has its words in place of a subtype.
        subtype = " ".join(words[number - 1] for run in runs for number in run)
    type, subtype, status = (
        _SIGNAL_SEPARATOR.sub(BLANK, part or BLANK)
        for part in (signal.type, subtype, signal.status)
    )
    return f"{type}-{subtype}-{numbers or BLANK}-{status}"
