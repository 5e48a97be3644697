"""Hold out a tenth of a DocBin's texts: write train.spacy and dev.spacy beside it."""

import argparse
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_discodep.training.custom import hold_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="A .spacy file.")
    corpus = parser.parse_args().corpus
    docs = list(DocBin().from_disk(corpus).get_docs(Vocab()))
    try:
        parts = hold_out(docs)
    except ValueError as error:
        raise SystemExit(f"Error: {corpus}: {error}") from None
    for name, chosen in zip(("train", "dev"), parts, strict=True):
        output = corpus.with_name(f"{name}.spacy")
        DocBin(docs=chosen, store_user_data=True).to_disk(output)
        print(f"{output}: {len(chosen)} documents")


if __name__ == "__main__":
    main()
