"""What the score_ scripts share: the project's corpora, and Markdown tables of scores."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import srsly

from spacy_discodep.corpus import read_trees
from spacy_discodep.pretrained.names import locate
from spacy_discodep.trees import Tree


def find_split(corpus: str, split: str) -> Path:
    """Give the file that a `get` step of project.yml writes."""
    return Path("corpus", corpus, f"{split}.spacy")


def read_split(corpus: str, split: str) -> list[Tree]:
    return list(read_trees([find_split(corpus, split)]))


def score_once(
    result: Path, model: str, treebank: Path, score: Callable[[], dict]
) -> dict:
    """Give the scores in the result file, or else compute them and save them there.

    Saved scores are used only if they are of the same weights and the same treebank.
    """
    inputs = hashlib.sha256(locate(model).read_bytes() + treebank.read_bytes())
    saved = srsly.read_json(result) if result.exists() else {}
    if saved.get("inputs") != inputs.hexdigest():
        result.parent.mkdir(parents=True, exist_ok=True)
        srsly.write_json(result, score() | {"inputs": inputs.hexdigest()})
    return srsly.read_json(result)


def percent(value: float | None) -> str:
    return "" if value is None else f"{100 * value:.1f}"


def with_interval(scores: dict, key: str) -> str:
    """Give a score as a percentage, followed by its bootstrap interval if it has one."""
    if key not in scores.get("intervals", ()):
        return percent(scores.get(key))
    low, high = scores["intervals"][key]
    return f"{percent(scores[key])} ({percent(low)}–{percent(high)})"


def parseval(scores: dict) -> str:
    """Give Parseval's S / N / R / F, or nothing for a treebank without constituents."""
    values = [scores[f"parseval_{key}"] for key in "snrf"]
    return "" if None in values else " / ".join(map(percent, values))


def format_table(rows: Sequence[dict[str, object]]) -> str:
    """Make a Markdown table of rows that map each column's heading to its cell."""

    def line(cells: Iterable[object]) -> str:
        return "| " + " | ".join(map(str, cells)) + " |\n"

    rule = "|---|" + "--:|" * (len(rows[0]) - 1) + "\n"
    return line(rows[0]) + rule + "".join(line(row.values()) for row in rows)
