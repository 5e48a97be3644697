"""The scores that a run prints."""

from collections.abc import Container
from pathlib import Path

from spacy.language import Language

from spacy_discodep.corpus import read_trees
from spacy_discodep.training.evaluation import Predictions, predict
from spacy_discodep.training.scoring import score_edus, score_trees
from spacy_discodep.trees import Tree

# No open model learns from these genres of GUM, so they show how it does on new ones.
NON_COMMERCIAL = ("GUM_essay", "GUM_fiction", "GUM_letter", "GUM_podcast", "GUM_whow")


def print_scores(nlp: Language, dev: Path, all_genres: Path | None = None) -> None:
    """Print a line of scores on the dev set, which is the one to make choices by.

    all_genres: GUM's whole dev set, of which `dev` is a part. It adds two lines that are
        only for reading: one for the five non-commercial genres, and one for all of it.
    """
    dev_trees = list(read_trees([dev]))
    groups = {"Dev": dev_trees}
    if all_genres is not None:
        trees = list(read_trees([all_genres]))
        unseen = [tree for tree in trees if str(tree.id).startswith(NON_COMMERCIAL)]
        groups |= {"Five unseen genres": unseen, "All genres": trees}
    distinct: dict[str, Tree] = {
        tree.text: tree for trees in groups.values() for tree in trees
    }
    found = predict(nlp, list(distinct.values()))
    for name, trees in groups.items():
        if trees:
            scores = _describe(found, {tree.text for tree in trees})
            print(f"  {name:<20}{scores}", flush=True)


def _describe(found: Predictions, texts: Container[str]) -> str:
    """Give the scores on some texts: UAS and LAS with gold EDUs, and the rest without."""
    given = [(tree, gold) for tree, gold in found.gold_edus if gold.text in texts]
    raw = [(tree, gold) for tree, gold in found.raw_text if gold.text in texts]
    with_gold_edus, from_raw_text = score_trees(given), score_trees(raw)
    scores = {
        "UAS": with_gold_edus["disc_uas"],
        "LAS": with_gold_edus["disc_las"],
        "segmentation": score_edus(raw)["edu_f"],
        "S": from_raw_text["parseval_s"],
        "fine F": from_raw_text["parseval_fine"],
    }
    return ", ".join(
        f"{name} {100 * score:.1f}"
        for name, score in scores.items()
        if score is not None
    )
