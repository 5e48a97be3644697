"""Scores and statistics as tables in the terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..trees.links import LINK_KINDS
from .terminal import printable

# A report of `evaluate` or `describe`, or a part of one, as it would be written to JSON.
Report = Mapping[str, Any]

# The keys of a report, under the titles that they are printed with.
_SETTINGS = {"Gold EDUs": "gold_edus", "Raw text": "raw_text"}
_MAIN_SCORES = {
    "Segmentation F1": "edu_f",
    "UAS": "disc_uas",
    "LAS, fine": "disc_las",
    "LAS, coarse": "disc_coarse_las",
}
# Shown only where the gold trees have constituents, signals or links.
_OPTIONAL_SCORES = {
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
_ALL_SCORES = _MAIN_SCORES | _OPTIONAL_SCORES
_STATISTICS = {
    "Documents": "documents",
    "EDUs": "edus",
    "EDUs without a head": "unannotated",
    "Trees with several roots": "several_roots",
    "Mean longest path": "longest_path",
    "Mean share of leaves": "leaf_share",
    "Projective trees": "projective",
    "Non-projective trees": "non_projective",
}
# A report has a step for each 5% of the arcs, of which a table shows the quarters.
_QUARTERS = slice(4, None, 5)


def print_scores(
    scores: Report, rival: str | None = None, *, parsed: bool = True
) -> None:
    """Print the report that `evaluate` gives.

    rival: the name of the model that the report compares with, if any.
    parsed: whether a parser made the trees, rather than their being read from files.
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
    tables = [_totals_table(settings)]
    if rival is not None:
        tables.append(_leads_table(settings, rival))
    tables.append(_relations_table(settings))
    if links := scores.get("links"):
        tables.append(_links_table(links))
    if errors := scores.get("errors"):
        tables.extend(_error_tables(errors))
    for table in tables:
        console.print("", table)


def print_stats(figures: Report) -> None:
    """Print the report that `describe` gives."""
    measures = {title: figures[key] for title, key in _STATISTICS.items()}
    for kind in ("gap", "edge"):
        for degree, count in figures[f"{kind}_degree"].items():
            measures[f"Trees of {kind} degree {degree}"] = count
    for level, count in figures["violations"].items():
        measures[f"Arcs that break up {level}"] = count
    totals = _new_table("Measure", "Value")
    for title, value in measures.items():
        totals.add_row(title, _number(value))

    relations = _new_table("Relation", "Count", "%")
    labelled = sum(figures["relations"].values())
    for relation, count in figures["relations"].items():
        relations.add_row(
            _literal(relation), _number(count), _percent(count / labelled)
        )
    Console(highlight=False).print(totals, "", relations)


def _totals_table(settings: Mapping[str, Report]) -> Table:
    """Give a row for each score, and a column for each setting."""
    has_intervals = _has_intervals(settings)
    headers = []
    for title in settings:
        headers += [title, "95% interval"] if has_intervals else [title]
    table = _new_table("Score", *headers)
    for name, key in _ALL_SCORES.items():
        is_scored = any(scores.get(key) is not None for scores in settings.values())
        if name in _OPTIONAL_SCORES and not is_scored:
            continue
        cells = []
        for scores in settings.values():
            cells.append(_percent(scores.get(key)))
            if has_intervals:
                cells.append(_interval(scores["intervals"].get(key)))
        table.add_row(name, *cells)
    return table


def _leads_table(settings: Mapping[str, Report], rival: str) -> Table:
    """Give how far each score is ahead of the rival's."""
    has_intervals = _has_intervals(settings)
    headers = ["Points", "95% interval", "p"] if has_intervals else ["Points"]
    table = _new_table(_literal(f"Lead over {rival}"), *headers)
    for title, scores in settings.items():
        for name, key in _ALL_SCORES.items():
            if versus := scores["versus"].get(key):
                cells = [f"{100 * versus['lead']:+.1f}"]
                if has_intervals:
                    cells += [_interval(versus["interval"]), f"{versus['p']:.3f}"]
                table.add_row(f"{title}: {name}", *cells)
    return table


def _relations_table(settings: Mapping[str, Report]) -> Table:
    """Give each relation's scores in the first setting, and its F1 in any second."""
    first, *later = (scores["disc_las_per_type"] for scores in settings.values())
    table = _new_table("Relation", "P", "R", "F1", *("F1, raw text" for _ in later))
    for relation, scores in first.items():
        values = [scores.get(key) for key in ("p", "r", "f")]
        values += [by_relation.get(relation, {}).get("f") for by_relation in later]
        table.add_row(_literal(relation), *map(_percent, values))
    return table


def _links_table(scores: Report) -> Table:
    """Give the scores of each kind of link."""
    table = _new_table("Links", "P", "R", "F1")
    for kind in (*LINK_KINDS, "all"):
        table.add_row(kind, *(_percent(scores[kind][key]) for key in ("p", "r", "f")))
    notes = []
    if scores["side_words"] is not None:
        notes.append(f"Words in a side: {scores['side_words']:.1f}")
    if scores["ece"] is not None:
        notes.append(f"Calibration error: {scores['ece']:.3f}")
    table.caption = "\n".join(notes)
    return table


def _error_tables(errors: Report) -> Iterator[Table]:
    """Give the tables of where a parser goes wrong, and of how well it knows."""
    yield _groups_table("Gold arc", errors["by_place"])
    yield _groups_table("Length in EDUs", errors["by_length"])
    if calibration := errors["calibration"]:
        yield _calibration_table("Surest arcs", "UAS", calibration)
    if calibration := errors["relation_calibration"]:
        yield _calibration_table("Surest by disc_rel_probs", "LAS", calibration)
    if confident := errors["confident"]:
        table = _new_table("At disc_rel_probs of 0.5 or more", "Arcs", "Precision")
        for kind, scores in confident.items():
            table.add_row(kind, _number(scores["arcs"]), _percent(scores["precision"]))
        yield table


def _groups_table(title: str, groups: Mapping[str, Report]) -> Table:
    """Give the size and the scores of each group of arcs."""
    table = _new_table(title, "Arcs", "UAS", "LAS")
    for name, group in groups.items():
        table.add_row(
            name, _number(group["arcs"]), _percent(group["uas"]), _percent(group["las"])
        )
    return table


def _calibration_table(title: str, score_name: str, calibration: Report) -> Table:
    """Give the accuracy of the surest quarter of the arcs, the surest half, and so on."""
    table = _new_table(title, "Probability from", score_name)
    for step in calibration["coverage"][_QUARTERS]:
        table.add_row(
            f"{step['coverage']:.0%}",
            f"{step['threshold']:.2f}",
            _percent(step["accuracy"]),
        )
    table.caption = f"Expected calibration error: {calibration['ece']:.3f}"
    return table


def _has_intervals(settings: Mapping[str, Report]) -> bool:
    return any(scores["intervals"] for scores in settings.values())


def _new_table(names_header: str | Text, *number_headers: str) -> Table:
    """Make an empty table with a column of names, and then columns of numbers."""
    return Table(
        Column(names_header, overflow="fold"),
        *(Column(header, justify="right") for header in number_headers),
        box=None,
        pad_edge=False,
        caption_justify="left",
    )


def _literal(text: str) -> Text:
    """Wrap a user's text, so that neither Rich nor the terminal reads it as markup."""
    return Text(printable(text))


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.3f}" if isinstance(value, float) else f"{value:,}"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def _interval(ends: list[float] | None) -> str:
    return "-" if ends is None else " to ".join(map(_percent, ends))
