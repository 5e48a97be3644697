"""Count the plain sentences that get the right boundary and the right kind of relation.

Each line of the file has a kind, a tab, and a text in which "|" marks the boundary.
The sentences that go wrong are printed.
"""

import argparse
from pathlib import Path

from spacy.tokens import Doc

from spacy_discodep.corpus.recipe import Recipe

SENTENCES = Path(__file__).parents[1] / "tests" / "cases" / "everyday.tsv"
# The starts of the labels that count as each kind.
KINDS = {
    "condition": ("contingency",),
    "cause": ("causal", "explanation"),
    "purpose": ("purpose",),
    "contrast": ("adversative",),
    "attribution": ("attribution",),
    "time": ("context-circumstance", "joint-sequence"),
    "means": ("mode",),
    "example": ("elaboration", "explanation", "restatement"),
    "addition": ("joint", "elaboration"),
}


def relations_across(doc: Doc, boundary: int) -> list[str]:
    """Give the relations of the arcs that cross a character offset."""
    return [
        edu._.disc_rel
        for edu in doc._.edus
        if (edu.start_char < boundary) != (edu._.disc_head.start_char < boundary)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pretrained", help="A shipped model, or a weights file.")
    parser.add_argument("--sentences", type=Path, default=SENTENCES)
    args = parser.parse_args()
    nlp = Recipe(args.pretrained).load()
    lines = args.sentences.read_text("utf-8").splitlines()
    right = 0
    for line in lines:
        kind, text = line.split("\t")
        boundary = text.index("|")
        doc = nlp(text.replace("| ", ""))
        relations = relations_across(doc, boundary)
        is_cut = any(edu.start_char == boundary for edu in doc._.edus)
        if is_cut and any(label.startswith(KINDS[kind]) for label in relations):
            right += 1
        else:
            edus = " | ".join(edu.text for edu in doc._.edus)
            print(kind, edus, *relations, sep="\t")
    print(f"{right} of {len(lines)} are right.")


if __name__ == "__main__":
    main()
