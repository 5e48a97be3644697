"""Have a teacher label passages, for train.py. A file that is done is skipped."""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import srsly
from spacy.util import minibatch
from targets import Targets, write_targets

from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.pipeline.parser import DiscourseParser

PASSAGES_PER_FILE = 100


def read_files(passages: Path) -> Iterator[tuple[int, list[str]]]:
    """The number and the texts of each file to write."""
    texts = (record["text"] for record in srsly.read_jsonl(passages))
    return enumerate(minibatch(texts, PASSAGES_PER_FILE))


def label(
    teachers: list[DiscourseParser], texts: list[str], folder: Path, number: int
) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    if not (path := folder / f"{number:03}.msgpack").exists():
        write_targets([Targets.of_teachers(teachers, text) for text in texts], path)
    print(f"{path}: {sum(len(text.split()) for text in texts):,} words", flush=True)
    return path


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
    files = read_files(args.passages)
    for number, texts in islice(files, args.start, args.files, args.step):
        label([teacher], texts, args.output, number)


if __name__ == "__main__":
    main()
