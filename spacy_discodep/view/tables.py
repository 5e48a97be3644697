"""Scores and statistics as tables in the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..trees.links import LINK_KINDS
from .terminal import printable

_SETTINGS = {"Gold EDUs": "gold_edus", "Raw text": "raw_text"}
_SCORES = {
    "Segmentation F1": "edu_f",
    "UAS": "disc_uas",
    "LAS, fine": "disc_las",
    "LAS, coarse": "disc_coarse_las",
}
# Shown only where the gold trees have constituents, signals or links.
_OTHERS = {
    "Parseval S": "parseval_s",
    "Parseval N": "parseval_n",
    "Parseval R": "parseval_r",
    "Parseval F": "parseval_f",
    "Parseval F, fine": "parseval_fine",
    "Markers F1": "signal_marker_f",
    "Sources F1": "signal_source_f",
    "Cues F1": "signal_cue_f",
    "Signals with arcs F1": "signal_arc_f",
    "Links F1": "link_f",
}
_CALIBRATIONS = {
    "calibration": ("Surest arcs", "UAS"),
    "relation_calibration": ("Surest by disc_rel_probs", "LAS"),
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


def print_scores(
    scores: dict[str, Any], rival: str | None = None, *, parsed: bool = True
) -> None:
    """Print what `evaluate` gives.

    parsed: whether a parser made the trees, from what the gold ones gave it.
    """
    console = Console(highlight=False)
    console.print(f"{scores['documents']} documents, {scores['edus']} EDUs")
    for level, count in scores["unmarked"].items():
        if count and parsed:
            console.print(
                f"The treebank marks no {level} in {count} of {scores['documents']} "
                "documents. There the parser had to find its own, which changes the "
                "scores with gold EDUs.",
                soft_wrap=True,
            )
    settings = {title: scores[key] for title, key in _SETTINGS.items() if key in scores}
    tables = [_totals(settings), *_leads(settings, rival), _relations(settings)]
    if links := scores.get("links"):
        tables.append(_links(links))
    if errors := scores.get("errors"):
        tables += _errors(errors)
    for table in tables:
        console.print("", table)


def _totals(settings: dict[str, Any]) -> Table:
    has_intervals = any(own["intervals"] for own in settings.values())
    beside = ["95% interval"] if has_intervals else []
    table = _table("Score", *(x for title in settings for x in (title, *beside)))
    for name, key in (_SCORES | _OTHERS).items():
        if name in _OTHERS and all(own.get(key) is None for own in settings.values()):
            continue
        cells = []
        for own in settings.values():
            cells.append(_percent(own.get(key)))
            if has_intervals:
                cells.append(_range(own["intervals"].get(key)))
        table.add_row(name, *cells)
    return table


def _leads(settings: dict[str, Any], rival: str | None) -> Iterator[Table]:
    if rival is not None:
        has_intervals = any(own["intervals"] for own in settings.values())
        beside = ["95% interval", "p"] if has_intervals else []
        table = _table(Text(printable(f"Lead over {rival}")), "Points", *beside)
        for title, own in settings.items():
            for name, key in (_SCORES | _OTHERS).items():
                if found := own["versus"].get(key):
                    cells = [f"{100 * found['lead']:+.1f}"]
                    if has_intervals:
                        cells += [_range(found["interval"]), f"{found['p']:.3f}"]
                    table.add_row(f"{title}: {name}", *cells)
        yield table


def _relations(settings: dict[str, Any]) -> Table:
    first, *others = (own["disc_las_per_type"] for own in settings.values())
    table = _table("Relation", "P", "R", "F1", *["F1, raw text"] * len(others))
    for name, figures in first.items():
        cells = [*map(figures.get, "prf"), *(o.get(name, {}).get("f") for o in others)]
        table.add_row(Text(printable(name)), *map(_percent, cells))
    return table


def _links(scores: dict[str, Any]) -> Table:
    table = _table("Links", "P", "R", "F1")
    for kind in (*LINK_KINDS, "all"):
        table.add_row(kind, *(_percent(scores[kind][key]) for key in "prf"))
    notes = []
    if scores["side_words"] is not None:
        notes.append(f"Words in a side: {scores['side_words']:.1f}")
    if scores["ece"] is not None:
        notes.append(f"Calibration error: {scores['ece']:.3f}")
    table.caption, table.caption_justify = "\n".join(notes), "left"
    return table


def _errors(errors: dict[str, Any]) -> Iterator[Table]:
    for title, key in ("Gold arc", "by_place"), ("Length in EDUs", "by_length"):
        table = _table(title, "Arcs", "UAS", "LAS")
        for name, own in errors[key].items():
            table.add_row(
                name, f"{own['arcs']:,}", _percent(own["uas"]), _percent(own["las"])
            )
        yield table
    for key, (title, score) in _CALIBRATIONS.items():
        if calibration := errors[key]:
            table = _table(title, "Probability from", score)
            for step in calibration["coverage"][4::5]:
                cells = f"{step['threshold']:.2f}", _percent(step["accuracy"])
                table.add_row(f"{step['coverage']:.0%}", *cells)
            table.caption = f"Expected calibration error: {calibration['ece']:.3f}"
            table.caption_justify = "left"
            yield table
    if confident := errors["confident"]:
        table = _table("At disc_rel_probs of 0.5 or more", "Arcs", "Precision")
        for name, own in confident.items():
            table.add_row(name, f"{own['arcs']:,}", _percent(own["precision"]))
        yield table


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


def _table(first: str | Text, *others: str) -> Table:
    columns = [Column(header, justify="right") for header in others]
    return Table(Column(first, overflow="fold"), *columns, box=None, pad_edge=False)


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}"


def _range(ends: list[float] | None) -> str:
    return "-" if ends is None else " to ".join(map(_percent, ends))
