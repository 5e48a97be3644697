"""Get a treebank, and write its train, dev and test sets as DocBin files.

The treebank comes from the folder in DISCODEP_TREEBANKS if that is set, and otherwise
from its git repository, at one commit.
"""

import argparse
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.trees import Tree, detokenize

SPLITS = ("train", "dev", "test")
# The genres of GUM whose texts allow commercial use, and the sources in each that its
# makers' statements of that cover. docs/models.md lists the licences.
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
    """Whether a document of GUM may be used commercially."""
    text = (folder / "dep" / f"{name}.conllu").read_text("utf-8")
    [url] = re.findall(r"^# meta::sourceURL = (.*)", text, flags=re.M)
    sources = OPEN_SOURCES.get(name.split("_")[1])
    return bool(sources and re.search(sources, url))


# The reader, the treebank's place in its repository, and the folder to check out.
TREEBANKS = {
    "scidtb": (read_scidtb, "dataset", "dataset"),
    "gum": (read_gum, ".", "dep"),
}


def download(url: str, commit: str, subfolder: str, checkout: Path) -> None:
    """Check out one commit. Git verifies each file against the commit's hash."""

    def git(*arguments: str, check: bool = True) -> str:
        command = ["git", "-C", str(checkout), *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        if check and done.returncode:
            raise ValueError(
                f"Can't get the commit {commit} of {url}: {done.stderr.strip()}\n"
                "To use a copy of the treebank instead, set DISCODEP_TREEBANKS."
            )
        return done.stdout.strip()

    checkout.mkdir(parents=True, exist_ok=True)
    git("init")
    if git("rev-parse", "HEAD", check=False) != commit:
        git("config", "remote.origin.url", url)
        if subfolder != ".":
            git("sparse-checkout", "set", "--cone", subfolder)
        git("fetch", "--depth=1", "--filter=blob:none", "origin", commit)
        git("checkout", "--detach", "FETCH_HEAD")
    if git("rev-parse", "HEAD") != commit or git("status", "--porcelain"):
        raise ValueError(
            f"{checkout} is not the commit {commit}, unchanged. Delete it, and run again."
        )


def find_source(name: str, url: str, commit: str, subfolder: str) -> Path:
    """The copy of a repository in DISCODEP_TREEBANKS, or else a checkout of it."""
    if copies := os.environ.get("DISCODEP_TREEBANKS"):
        return Path(copies, name)
    download(url, commit, subfolder, checkout := Path("treebanks", name))
    return checkout


def write(trees: list[Tree], corpus: str, split: str) -> None:
    output = Path("corpus", corpus, f"{split}.spacy")
    write_trees(trees, output)
    print(f"{output}: {len(trees)} documents, {sum(map(len, trees))} EDUs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=TREEBANKS)
    parser.add_argument("url")
    parser.add_argument("commit")
    args = parser.parse_args()
    read, place, subfolder = TREEBANKS[args.name]
    if copies := os.environ.get("DISCODEP_TREEBANKS"):
        folder = Path(copies, args.name)
    else:
        checkout = Path("treebanks", args.name)
        download(args.url, args.commit, subfolder, checkout)
        folder = checkout / place
    for split in SPLITS:
        trees = list(read(folder, split))
        write(trees, args.name, split)
        if args.name == "gum":
            kept = [tree for tree in trees if is_open(folder, str(tree.id))]
            write(kept, "gum-open", split)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        raise SystemExit(f"Error: {error}") from None
