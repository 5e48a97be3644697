"""Get a treebank, and write its train, dev and test sets as DocBin files.

The treebank comes from the folder in DISCODEP_TREEBANKS if that is set, and otherwise
from its git repository, at one commit.
"""

import argparse
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from repositories import check_out, find_copy

from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.trees import Tree, detokenize

SPLITS = ("train", "dev", "test")
# The genres of GUM that allow commercial use. Its makers say so of certain sources in each,
# so a document is open only if its URL matches. docs/models.md lists the licences.
OPEN_SOURCES = {
    "academic": r"dh2017\.adho\.org|linguisticsociety\.org|plos\.org",
    "bio": r"wikipedia\.org",
    "conversation": r"linguistics\.ucsb\.edu|/SBCSAE/",
    "court": r".",
    "interview": r"wikinews\.org",
    "news": r"wikinews\.org",
    # Officials' speeches. A candidate's is no work of a government.
    "speech": r"\.gov\b|parliament\.nz|DVN/0TJX8Y|presidency\.ucsb\.edu(?!.*candidacy)",
    "textbook": r"openstax\.org",
    "vlog": r"youtube\.com",
    "voyage": r"wikivoyage\.org",
}


def read_scidtb(folder: Path, split: str) -> Iterator[Tree]:
    files = folder / split if split == "train" else folder / split / "gold"
    return map(detokenize, read_trees([files]))


def read_gum(folder: Path, split: str) -> Iterator[Tree]:
    sections = re.split(r"^## +", (folder / "splits.md").read_text("utf-8"), flags=re.M)
    listed = next(section for section in sections if section.split()[0] == split)
    # The Reddit documents have their text masked.
    names = re.findall(r"GUM_(?!reddit)\w+", listed)
    return read_trees(folder / "dep" / f"{name}.conllu" for name in names)


def is_open(folder: Path, name: str) -> bool:
    """Say whether a document of GUM may be used commercially."""
    text = (folder / "dep" / f"{name}.conllu").read_text("utf-8")
    [url] = re.findall(r"^# meta::sourceURL = (.*)", text, flags=re.M)
    sources = OPEN_SOURCES.get(name.split("_")[1])
    return bool(sources and re.search(sources, url))


class Treebank(NamedTuple):
    read: Callable[[Path, str], Iterator[Tree]]
    root: str  # The folder of the repository that `read` is given.
    download: str  # The folder to download, beside the repository's top-level files.


TREEBANKS = {
    "scidtb": Treebank(read_scidtb, root="dataset", download="dataset"),
    "gum": Treebank(read_gum, root=".", download="dep"),
}


def write(trees: list[Tree], corpus: str, split: str) -> None:
    output = Path("corpus", corpus, f"{split}.spacy")
    write_trees(trees, output)
    print(f"{output}: {len(trees)} documents, {sum(map(len, trees))} EDUs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=TREEBANKS)
    parser.add_argument("url", help="Its git repository.")
    parser.add_argument("commit", help="The full hash of the commit to use.")
    args = parser.parse_args()
    treebank = TREEBANKS[args.name]
    folder = find_copy(args.name)
    if folder is None:
        checkout = check_out(args.name, args.url, args.commit, treebank.download)
        folder = checkout / treebank.root
    for split in SPLITS:
        trees = list(treebank.read(folder, split))
        write(trees, args.name, split)
        if args.name == "gum":
            kept = [tree for tree in trees if is_open(folder, str(tree.id))]
            write(kept, "gum-open", split)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        raise SystemExit(f"Error: {error}") from None
