"""Print how much CPU time links add to the default model's, on documents and on sentences.

OMP_NUM_THREADS=1 python benchmarks/link_time.py corpus/gum/dev.spacy
"""

import argparse
import time
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_discodep.corpus import read_trees
from spacy_discodep.extracts.statements import find_sentences, text_of

# Each text is timed this often, with the head and without it in turn. The least time counts.
REPEATS = 3
SENTENCES = 200


def added_share(nlp: Language, texts: list[str]) -> float:
    """Give the time with the link head over the time without it, less 1."""
    module = nlp.get_pipe("discourse_parser").module
    head = module.links

    def run(text: str, *, with_links: bool) -> float:
        module.links = head if with_links else None
        start = time.process_time()
        nlp(text)
        return time.process_time() - start

    total_without, total_with = 0.0, 0.0
    for text in texts:
        pairs = [
            (run(text, with_links=False), run(text, with_links=True))
            for _ in range(REPEATS)
        ]
        total_without += min(without for without, _ in pairs)
        total_with += min(with_links for _, with_links in pairs)
    return total_with / total_without - 1


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebank", type=Path, help="Every third document is timed.")
    trees = list(read_trees([options.parse_args().treebank]))[::3]
    sentences = [text_of(tree, edus) for tree in trees for edus in find_sentences(tree)]
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser")
    nlp(" ".join(tree.text for tree in trees))  # It loads the model and the kernels.
    print(f"Documents: {added_share(nlp, [tree.text for tree in trees]):+.1%}")
    spread = sentences[:: max(1, len(sentences) // SENTENCES)]
    print(f"Sentences, one call each: {added_share(nlp, spread):+.1%}")


if __name__ == "__main__":
    main()
