"""Have a teacher label passages, for train.py. A file that is done is skipped."""

import argparse
from itertools import islice
from pathlib import Path

import srsly
from spacy.util import minibatch
from targets import Targets, write_targets

from spacy_discodep.corpus.recipe import Recipe

PASSAGES_PER_FILE = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", help="A value for `pretrained`.")
    parser.add_argument("passages", type=Path, help="From get_texts.py.")
    parser.add_argument("output", type=Path, help="A folder.")
    parser.add_argument("--files", type=int, help="How many to write, if not all.")
    parser.add_argument("--start", type=int, default=0, help="The first file's number.")
    parser.add_argument("--step", type=int, default=1, help="For several processes.")
    args = parser.parse_args()
    recipe = Recipe(args.teacher, settings={"precision": "int8"})
    teacher = recipe.find_parser(recipe.load())
    args.output.mkdir(parents=True, exist_ok=True)
    texts = (record["text"] for record in srsly.read_jsonl(args.passages))
    files = enumerate(minibatch(texts, PASSAGES_PER_FILE))
    for number, own in islice(files, args.start, args.files, args.step):
        if not (path := args.output / f"{number:03}.msgpack").exists():
            write_targets([Targets.of_teacher(teacher, text) for text in own], path)
        print(f"{path}: {sum(len(text.split()) for text in own):,} words", flush=True)


if __name__ == "__main__":
    main()
