"""How many texts have a summary, of any length, that keeps a claim and drops its limit.

    python benchmarks/caveats.py [--model NAME]

The texts are invented and model-labelled. A line has a text, a claim and its limit.
"""

import argparse
from pathlib import Path

import spacy

from spacy_discodep import summarize

CASES = Path(__file__).parents[1] / "tests/cases/meaning"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="general")
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": parser.parse_args().model})
    for path in sorted(CASES.glob("caveats*.tsv")):
        rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
        parted = shortened = 0
        for text, claim, limit in rows:
            doc, lengths = nlp(text.replace("\\n", "\n")), range(len(text.split()))
            found = {" ".join(span.text for span in summarize(doc, n)) for n in lengths}
            shortened += any(found)
            if wrong := [own for own in found if claim in own and limit not in own]:
                parted += 1
                print(f"  {min(wrong, key=len)!r} lacks {limit!r}")
        print(f"{path.name}: {len(rows)} texts, {parted} parted, {shortened} shortened")


if __name__ == "__main__":
    main()
