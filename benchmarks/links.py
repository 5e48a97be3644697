"""Score models' links from raw text, beside hand-written rules and the models' own arcs.

python benchmarks/links.py corpus/gum/dev.spacy general general-open
"""

import argparse
from dataclasses import replace
from pathlib import Path

from link_rules import find_links

from spacy_discodep.annotation.convert import parse_trees
from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.training.frozen import freeze_encoder
from spacy_discodep.training.link_scoring import describe_links
from spacy_discodep.trees import Tree
from spacy_discodep.trees.links import LINK_KINDS

COLUMNS = [
    "Finder",
    "F1",
    *LINK_KINDS,
    "Words in a side",
    "ECE",
    "Right at 0.8 or more",
]


def print_row(name: str, found: list[Tree], gold: list[Tree]) -> None:
    """Print a row of the table. Each kind has its precision, recall and F1."""
    scores = describe_links(list(zip(found, gold, strict=True)))
    cells = [name, f"{100 * scores['all']['f']:.1f}"]
    for kind in LINK_KINDS:
        cells.append(" / ".join(f"{100 * scores[kind][key]:.0f}" for key in "prf"))
    cells.append(f"{scores['side_words']:.1f}")
    if scores["ece"] is None:
        cells += ["", ""]
    else:
        sure = scores["sure"]
        cells += [
            f"{scores['ece']:.3f}",
            f"{100 * sure['precision']:.0f} ({sure['links']})",
        ]
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebank", type=Path)
    options.add_argument("models", nargs="*", default=["general"])
    options.add_argument("--precision", default="auto")
    options.add_argument(
        "--cache", type=Path, help="A folder for the encoder's vectors."
    )
    args = options.parse_args()

    gold = list(read_trees([args.treebank]))
    texts = [Tree(tree.text, [], [], []) for tree in gold]
    print("|", " | ".join(COLUMNS), "|")
    print_row(
        "Rules", [replace(t, links=list(find_links(t.text))) for t in texts], gold
    )
    for model in args.models:
        nlp = Recipe(model, settings={"precision": args.precision}).load()
        if args.cache:
            freeze_encoder(nlp, args.cache)
        found = list(parse_trees(texts, nlp))
        print_row(
            f"`{model}`, by its arcs", [replace(t, links=None) for t in found], gold
        )
        print_row(f"`{model}`", found, gold)


if __name__ == "__main__":
    main()
