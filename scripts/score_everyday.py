"""Print how many plain sentences get the right boundary and the right kind of relation."""

import argparse
from pathlib import Path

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pretrained")
    parser.add_argument("--sentences", type=Path, default=SENTENCES)
    args = parser.parse_args()
    nlp, right = Recipe(args.pretrained).load(), 0
    lines = args.sentences.read_text("utf-8").splitlines()
    for line in lines:
        kind, text = line.split("\t")
        doc, bar = nlp(text.replace("| ", "")), text.index("|")
        edus = doc._.edus
        across = [
            edu._.disc_rel
            for edu in edus
            if (edu.start_char < bar) != (edu._.disc_head.start_char < bar)
        ]
        is_cut = any(edu.start_char == bar for edu in edus)
        if is_cut and any(label.startswith(KINDS[kind]) for label in across):
            right += 1
        else:
            print(kind, " | ".join(edu.text for edu in edus), *across, sep="\t")
    print(f"{right} of {len(lines)} are right.")


if __name__ == "__main__":
    main()
