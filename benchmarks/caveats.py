"""How many texts have a summary, of any length, that keeps a claim and drops its limit.

    python benchmarks/caveats.py [--model NAME]

The texts are invented and model-labelled. Each line of their files has a text, a claim in
it and that claim's limit. A text is "parted" if some summary has the claim alone, and
"shortened" if any summary is shorter than the whole text, and not empty.
"""

import argparse
import warnings
from pathlib import Path

import spacy
from spacy.tokens import Doc

from spacy_discodep import summarize

CASES = Path(__file__).parents[1] / "tests/cases/meaning"


def shorter_summaries(doc: Doc) -> set[str]:
    """Give the text of every summary that leaves something out, but not everything."""
    lengths = range(len(doc.text.split()))
    return {summarize(doc, length).text for length in lengths} - {""}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="general")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "The summary is empty")
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": args.model})
    for path in sorted(CASES.glob("caveats*.tsv")):
        rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
        parted = shortened = 0
        for text, claim, limit in rows:
            summaries = shorter_summaries(nlp(text.replace("\\n", "\n")))
            misleading = [
                kept for kept in summaries if claim in kept and limit not in kept
            ]
            if summaries:
                shortened += 1
            if misleading:
                parted += 1
                print(f"  {min(misleading, key=len)!r} lacks {limit!r}")
        print(f"{path.name}: {len(rows)} texts, {parted} parted, {shortened} shortened")


if __name__ == "__main__":
    main()
