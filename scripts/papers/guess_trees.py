"""Guess trees by rule for each split of SciDTB, on its gold EDUs, and score the rules."""

import argparse
from pathlib import Path

import spacy
from guessing import guess_tree
from options import read_split, write_result

from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.corpus import write_trees
from spacy_discodep.training.scoring import score_trees
from spacy_discodep.trees.tree import hide_arcs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="The folder for the results.")
    output = parser.parse_args().output
    if (output / "guesses.json").exists():
        return
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])
    scores = {}
    for split in ("train", "dev", "test"):
        gold = read_split("scidtb", split)
        docs = nlp.pipe(tree_to_doc(hide_arcs(tree), nlp) for tree in gold)
        guesses = list(map(guess_tree, docs))
        write_trees(guesses, output / f"guesses-{split}.spacy")
        scores[split] = score_trees(list(zip(guesses, gold, strict=True)))["disc_uas"]
    write_result(output / "guesses.json", scores)


if __name__ == "__main__":
    main()
