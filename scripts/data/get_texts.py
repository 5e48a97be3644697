"""Get raw English texts, and write them as passages for a teacher to label.

They come from the folder `texts` in DISCODEP_TREEBANKS if that is set, and otherwise from
their git repositories, each at one commit. The kinds of text take turns, so that any start
of the output is balanced, for as long as each kind lasts.
"""

import argparse
import heapq
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import NamedTuple

import srsly
from repositories import get_github_folder
from text_sources import FIRST_SOURCES, MORE_SOURCES, SHARES, Source

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.files import atomic_write

# About the length of a document of GUM.
MOST_WORDS = 900
# What is shorter than this is mostly a heading or a stub.
FEWEST_WORDS = 40
# Two texts that share a run of this many words are taken to overlap.
RUN_LENGTH = 12


class Passage(NamedTuple):
    id: str
    text: str


def count_words(text: str) -> int:
    return len(text.split())


def cut_passages(text: str) -> list[str]:
    """Cut a text into passages at paragraphs or, if it has none, at sentences."""
    text = text.strip()
    boundary = r"(?<=\n\n)" if "\n\n" in text else r"(?<=[.?!] )(?=[A-Z])"
    passages, words = [""], 0
    for part in re.split(boundary, text):
        if words + count_words(part) > MOST_WORDS:
            passages.append("")
            words = 0
        passages[-1] += part
        words += count_words(part)
    return [
        passage.strip()
        for passage in passages
        if FEWEST_WORDS <= count_words(passage) <= MOST_WORDS
    ]


def read_file(file: Path, name: str, source: Source) -> list[Passage]:
    content = source.read(file.read_text("utf-8-sig"))
    texts = [content] if isinstance(content, str) else content
    passages = (passage for text in texts for passage in cut_passages(text))
    return [
        Passage(f"{name}/{file.stem}/{number}", passage)
        for number, passage in enumerate(passages)
    ]


def read_source(name: str, source: Source) -> list[Passage]:
    """Give a source's passages: each file's first, then each file's second, and so on."""
    folder = get_github_folder(
        f"texts/{name}", source.repository, source.commit, source.folder
    )
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if re.fullmatch(source.pattern, path.relative_to(folder).as_posix())
    ]
    if not files:
        raise ValueError(f"{folder} has none of the texts of {name}.")
    random.Random(0).shuffle(files)
    rounds = zip_longest(*(read_file(file, name, source) for file in files))
    return [passage for row in rounds for passage in row if passage is not None]


def word_runs(text: str) -> Iterator[tuple[str, ...]]:
    """Give each run of RUN_LENGTH words, whatever its case, spacing and punctuation."""
    words = re.findall(r"\w+", text.lower())
    return zip(*(words[start:] for start in range(RUN_LENGTH)), strict=False)


def take_turns(queues: Iterable[tuple[list[Passage], float]]) -> list[Passage]:
    """Merge lists of passages, so that each has its share of the words at any point.

    queues: each list, and its share relative to the others.
    """
    timed = []
    for passages, share in queues:
        totals = accumulate(count_words(passage.text) for passage in passages)
        timed.append(zip([total / share for total in totals], passages, strict=True))
    return [passage for _, passage in heapq.merge(*timed, key=lambda pair: pair[0])]


def gather(sources: dict[str, Source], held_out: Iterable[str]) -> list[Passage]:
    """Give the sources' passages in turns, without those that overlap a held-out text."""
    forbidden = {run for text in held_out for run in word_runs(text)}
    kinds = defaultdict(list)
    for name, source in sources.items():
        found = read_source(name, source)
        kept = [
            passage
            for passage in found
            if forbidden.isdisjoint(word_runs(passage.text))
        ]
        words = sum(count_words(passage.text) for passage in kept)
        dropped = len(found) - len(kept)
        print(f"{name}: {len(kept)} passages, {words:,} words, {dropped} dropped")
        kinds[source.kind].append((kept, 1.0))
    return take_turns(
        (take_turns(queues), SHARES.get(kind, 1.0)) for kind, queues in kinds.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="The JSONL file to write.")
    parser.add_argument(
        "--all-sources",
        action="store_true",
        help="Read all the sources, and not just those that shipped models learned from.",
    )
    parser.add_argument(
        "--held-out",
        type=Path,
        nargs="+",
        default=[],
        metavar="TREEBANK",
        help="Drop each passage that overlaps a text of these.",
    )
    args = parser.parse_args()
    sources = FIRST_SOURCES | MORE_SOURCES if args.all_sources else FIRST_SOURCES
    passages = gather(sources, (tree.text for tree in read_trees(args.held_out)))
    with atomic_write(args.output) as temporary:
        srsly.write_jsonl(temporary, (passage._asdict() for passage in passages))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        raise SystemExit(f"Error: {error}") from None
