"""Hold out a tenth of a DocBin's texts: write train.spacy and dev.spacy beside it."""

import argparse
import random
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    docs = list(DocBin().from_disk(corpus).get_docs(Vocab()))
    # By text, so that two annotations of one document stay on the same side.
    texts = sorted({doc.text for doc in docs})
    if len(texts) < 2:
        raise SystemExit(
            f"Error: {corpus} needs two texts: one to train on, one for dev."
        )
    held_out = set(random.Random(0).sample(texts, max(1, len(texts) // 10)))
    for name in ("train", "dev"):
        chosen = [doc for doc in docs if (doc.text in held_out) == (name == "dev")]
        output = corpus.with_name(f"{name}.spacy")
        DocBin(docs=chosen, store_user_data=True).to_disk(output)
        print(f"{output}: {len(chosen)} documents")


if __name__ == "__main__":
    main()
