"""Trees and scores as terminal text."""

import re
from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..trees import Tree

# Deeper EDUs are indented no further, so that their text stays on the screen.
_MAX_INDENT = 16
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SCORES = {
    "Segmentation F1": "edu_f",
    "UAS": "disc_uas",
    "LAS, fine": "disc_las",
    "LAS, coarse": "disc_coarse_las",
}
_STATS = {
    "Documents": "documents",
    "EDUs": "edus",
    "EDUs without a head": "unannotated",
    "Trees with several roots": "several_roots",
    "Mean longest path": "longest_path",
    "Mean share of leaves": "leaf_share",
    "Projective trees": "projective",
    "Non-projective trees": "non_projective",
}


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def tree_lines(tree: Tree) -> Iterator[str]:
    """The EDUs in text order, each indented by its depth, with its relation and head."""
    if tree.id is not None:
        yield printable(f"# {tree.id}")
    width = len(str(len(tree) - 1))
    for i, text in enumerate(tree.edu_texts):
        head = tree.heads[i]
        arc = tree.relations[i] or "?"
        if head is not None and head != i:
            arc += f" -> {head}"
        indent = "  " * _indent(tree, i)
        yield printable(f"{i:>{width}} {indent}[{arc}] {' '.join(text.split())}")


def print_scores(scores: dict[str, Any]) -> None:
    """Print what `evaluate_trees` gives."""
    gold, raw = scores["gold_edus"], scores["raw_text"]
    totals = _table("Score", "Gold EDUs", "Raw text")
    for name, key in _SCORES.items():
        totals.add_row(name, _percent(gold.get(key)), _percent(raw.get(key)))
    relations = _table("Relation", "P", "R", "F1", "F1, raw text")
    for name, figures in gold["disc_las_per_type"].items():
        from_text = raw["disc_las_per_type"].get(name, {}).get("f")
        cells = [figures["p"], figures["r"], figures["f"], from_text]
        relations.add_row(Text(printable(name)), *map(_percent, cells))
    console = Console(highlight=False)
    console.print(f"{scores['documents']} documents, {scores['edus']} EDUs\n")
    console.print(totals, "", relations)


def print_stats(figures: dict[str, Any]) -> None:
    """Print what `describe` gives."""
    rows = {name: figures[key] for name, key in _STATS.items()}
    for kind in ("gap", "edge"):
        for degree, count in figures[f"{kind}_degree"].items():
            rows[f"Trees of {kind} degree {degree}"] = count
    for level, count in figures["violations"].items():
        rows[f"Arcs that break up {level}"] = count
    totals = _table("Measure", "Value")
    for name, value in rows.items():
        form = ".3f" if isinstance(value, float) else ","
        totals.add_row(name, "-" if value is None else format(value, form))
    relations = _table("Relation", "Count", "%")
    labelled = sum(figures["relations"].values())
    for name, count in figures["relations"].items():
        relations.add_row(
            Text(printable(name)), f"{count:,}", _percent(count / labelled)
        )
    Console(highlight=False).print(totals, "", relations)


def _indent(tree: Tree, edu: int) -> int:
    for depth in range(_MAX_INDENT):
        head = tree.heads[edu]
        if head is None or head == edu:
            return depth
        edu = head
    return _MAX_INDENT


def _table(first: str, *others: str) -> Table:
    columns = [Column(header, justify="right") for header in others]
    return Table(Column(first, overflow="fold"), *columns, box=None, pad_edge=False)


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}"
