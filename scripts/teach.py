"""Have a teacher label passages, and write DocBin files that a student can train on.

The Docs hold model-labelled trees, and the teacher's probabilities. A run that was
stopped goes on with the first file that is missing.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import srsly
from spacy.tokens import DocBin
from spacy.util import minibatch

from spacy_discodep.corpus.files import atomic_write
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.training.distillation import teach

PASSAGES_PER_FILE = 50


def read_passages(path: Path, skip: int, words: int) -> Iterator[str]:
    seen = 0
    for record in srsly.read_jsonl(path):
        if (seen := seen + len(record["text"].split())) > skip + words:
            return
        if seen > skip:
            yield record["text"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", help="A value for `pretrained`.")
    parser.add_argument("passages", type=Path, help="From get_texts.py.")
    parser.add_argument("output", type=Path, help="A folder.")
    parser.add_argument("--words", type=int, required=True, help="How many to label.")
    parser.add_argument("--skip", type=int, default=0, help="How many to pass over.")
    parser.add_argument("--precision", default="int8")
    parser.add_argument("--gpu-id", type=int, default=-1)
    args = parser.parse_args()
    recipe = Recipe(args.teacher, None, args.gpu_id, {"precision": args.precision})
    nlp = recipe.load()
    args.output.mkdir(parents=True, exist_ok=True)
    passages = read_passages(args.passages, args.skip, args.words)
    for number, texts in enumerate(minibatch(passages, PASSAGES_PER_FILE)):
        path = args.output / f"taught-{number:03}.spacy"
        if not path.exists() or len(DocBin().from_disk(path)) < len(texts):
            docs = [
                teach(recipe.find_parser(nlp), nlp.make_doc(text)) for text in texts
            ]
            with atomic_write(path) as temporary:
                DocBin(store_user_data=True, docs=docs).to_disk(temporary)
        print(f"{path}: {sum(len(text.split()) for text in texts):,} words", flush=True)


if __name__ == "__main__":
    main()
