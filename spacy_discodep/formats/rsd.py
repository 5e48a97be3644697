"""GUM's table of dependencies: one EDU to a line, in ten columns."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from ..trees import Tree, TreeError
from ..trees.brackets import complete
from ..trees.signals import SecondaryEdge, TreebankSignal
from .enhanced import ORPHAN, find_words, numbered_signals, read_listed, with_signals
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
from .source import Source

_NUMBER_COLUMNS = (0, 2, 6)
# Other tools need heights, so this feature tells stand-ins from annotated ones.
_NO_HEIGHT = "height=rule"
_EDGE = re.compile(r"([^:]*):([^:]*):([0-9]{1,9}):([0-9]{1,9})(?::(.*))?")


def read(source: Source) -> Tree:
    segments, units, rows = [], [], []
    for number, line in source.lines():
        # pandas writes whole numbers as floats, in a column that has a gap.
        columns = [
            column.strip().removesuffix(".0" if i in _NUMBER_COLUMNS else "")
            for i, column in enumerate(line.split("\t"))
        ]
        if len(columns) < 10 or any(columns[10:]) or not columns[0].isdigit():
            raise TreeError(
                f"line {number} is cut off, or is not an EDU's number and nine more "
                "columns separated by tabs."
            )
        id, text, height, _, _, listed, head, label = columns[:8]
        head_id = None if head in (BLANK, "", "-1") else resolve_head(id, head)
        known = None if _NO_HEIGHT in listed.split("|") else read_height(height)
        segments.append(Segment(id, text, head_id, *read_label(label), known))
        rows.append((f"line {number}", columns[8], columns[9]))
        units.append(dict(item.partition("=")[::2] for item in listed.split("|")))
    for segment, (own, following) in zip(segments, pairwise([*units, {}]), strict=True):
        segment.ends_sentence = own.get("sid") != following.get("sid")
        segment.ends_paragraph = own.get("pid") != following.get("pid")
    return _assemble(segments, rows)


def _assemble(segments: list[Segment], rows: list[tuple[str, str, str]]) -> Tree:
    """rows: each one's place, secondary edges and signals."""
    tree = assemble(segments)
    words = find_words(tree)
    edus = {s.id: edu for edu, s in enumerate(s for s in segments if s.text)}
    edus |= {s.id: s.edu for s in segments if s.edu is not None}
    signals: list[TreebankSignal] = []
    edges: list[SecondaryEdge] = []
    for segment, (place, own_edges, listed) in zip(segments, rows, strict=True):
        signals += read_listed(listed.split(";"), words, place, edu=segment.edu)
        for text in own_edges.split("|") if own_edges not in ("", BLANK) else ():
            found = _EDGE.fullmatch(text)
            if not (found and segment.id in edus and found[1] in edus):
                raise TreeError(
                    f"{place} has the secondary edge {text!r}, which is not "
                    "EDU:relation:height:height:signals between two EDUs with text."
                )
            target, label, above_source, above_target, listed = found.groups("")
            signals += read_listed(listed.split(";"), words, place, edge=len(edges))
            ends = edus[segment.id], edus[target], int(above_source), int(above_target)
            edges.append(SecondaryEdge(read_label(label)[0], *ends))
    return with_signals(replace(tree, secondary_edges=tuple(edges)), signals)


def write(tree: Tree) -> str:
    units = {"sid": tree.sentences, "pid": tree.paragraphs}
    has_order, tree = tree.attachments is not None, complete(tree)
    lines, signals, edges = [], _write_signals(tree), defaultdict(list)
    for i, (relation, source, target, *heights) in enumerate(tree.secondary_edges):
        check_label(relation, source, ":|")
        parts = target + 1, write_name(relation), *heights
        listed = ";".join(signals[None, i]) or BLANK
        edges[source].append(":".join(map(str, [*parts, listed])))
    for i, (text, head) in enumerate(zip(tree.edu_texts, tree.heads, strict=True)):
        features = [f"{key}={unit[i] + 1}" for key, unit in units.items() if unit]
        if not has_order and head not in (None, i):
            features.append(_NO_HEIGHT)
        columns = [
            str(i + 1),
            " ".join(text.split()),
            write_height(tree, i),
            BLANK,
            BLANK,
            "|".join(features) or BLANK,
            BLANK if head is None else "0" if head == i else str(head + 1),
            write_label(tree, i, separators="", satellite="_r"),
            "|".join(edges[i]) or BLANK,
            ";".join(signals[i, None]) or BLANK,
        ]
        lines.append("\t".join(columns) + "\n")
    return "".join(lines)


def _write_signals(tree: Tree) -> dict[tuple[int | None, int | None], list[str]]:
    """By their EDU and their edge, of which one is None."""
    words = [word for text in tree.edu_texts for word in text.lower().split()]
    signals = defaultdict(list)
    for type, subtype, spans, status, edu, edge, height in numbered_signals(tree):
        runs = [run for span in spans if (run := range(*span))]
        if subtype in ("dm", ORPHAN):
            subtype = " ".join(words[i - 1] for run in runs for i in run)
        type, subtype, status = (
            re.sub(r"[-:;|\t\r\n]", BLANK, part or BLANK)
            for part in (type, subtype, status)
        )
        numbers = ",".join(f"{r[0]}-{r[-1]}" if r[1:] else str(r[0]) for r in runs)
        if height is None:
            owner = edu if edge is None else None, edge
            signals[owner].append(f"{type}-{subtype}-{numbers or BLANK}-{status}")
    return signals
