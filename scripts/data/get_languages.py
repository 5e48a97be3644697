"""Get the treebanks of other languages, and write them with GUM's labels, beside GUM.

They come from DISCODEP_TREEBANKS if that is set, and otherwise from their git
repositories, each at one commit. docs/languages.md says what is changed in them.
"""

import csv
import html
import re
import shutil
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from get_treebank import SPLITS
from repositories import get_github_folder

from spacy_discodep.annotation.boundaries import ends_sentence
from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.trees import ROOT, Tree, detokenize
from spacy_discodep.trees.spacing import respace
from spacy_discodep.trees.tree import number_units

RELATION_MAP = Path(__file__).parents[2] / "assets" / "relation-map.tsv"
# The repository, the commit, and the folder to check out.
SOURCES = {
    "disrpt": ("disrpt/latest", "4b108292bfdaa55e7833c7b7f85c6fb320b18b1b", "data"),
    "gcdt": ("logan-siyao-peng/GCDT", "6846a7e21a3a91f29e1376fe4a0f27c4810f2f51", "data"),
    "pcc": ("PeterBourgonje/pcc2.2", "8fdbe67ead5d33886f913f2416ba3f56ed6069e5", "rst"),
    "persian": ("hadiveisi/PersianRST", "28494a2e46baf9770ae67257019e58709b87c8f6", "Corpus"),
    "russian": ("tchewik/bilingualrsp", "d11e9a37847239f9f2a4cf6b2c8dec148fe0bd4d", "data"),
}  # fmt: skip
# These treebanks have GUM's labels already.
LABELLED_LIKE_GUM = ("chinese", "russian")
# RuRSTreebank's EDUs are longer than the other Russian ones, so it is only scored.
TEST_ONLY = ("rurstb",)


@cache
def source(name: str) -> Path:
    return get_github_folder(name, *SOURCES[name])


def disrpt_file(corpus: str, split: str, suffix: str) -> Path:
    return source("disrpt") / corpus / f"{corpus}_{split}.{suffix}"


def disrpt_names(corpus: str, split: str) -> list[str]:
    """Give the names of the documents in one of DISRPT's splits."""
    text = disrpt_file(corpus, split, "tok").read_text("utf-8")
    return re.findall(r"^# newdoc.id = (\S+)", text, flags=re.M)


def read_disrpt(corpus: str, split: str) -> Iterable[Tree]:
    return read_trees([disrpt_file(corpus, split, "rels")])


def read_chinese(split: str) -> Iterable[Tree]:
    return read_trees(sorted((source("gcdt") / "rs3" / split).glob("*.rs3")))


def read_german(split: str) -> Iterable[Tree]:
    names = disrpt_names("deu.rst.pcc", split)
    return map(drop_title, read_trees(source("pcc") / f"{name}.rs3" for name in names))


def read_persian(split: str) -> Iterable[Tree]:
    split_of = {
        name: held_out
        for held_out in ("dev", "test")
        for name in disrpt_names("fas.rst.prstc", held_out)
    }
    files = sorted(source("persian").glob("*.rs3"))
    return read_trees(
        file for file in files if split_of.get(file.stem, "train") == split
    )


def read_russian(split: str) -> Iterable[Tree]:
    listing = source("russian") / "gum_file_lists" / f"files.{split}"
    names = listing.read_text().split()
    return read_zipped("RRG.zip", rf"RRG/({'|'.join(names)})_RU\.rs3")


def read_rurstb(split: str) -> Iterable[Tree]:
    trees = read_zipped("rurstb_rs3.zip", rf"rurstb_rs3/{split}\..*\.rs3")
    return map(break_paragraphs, trees)


def read_zipped(name: str, pattern: str) -> list[Tree]:
    """Read the files of a Russian archive whose names match a pattern."""
    with (
        zipfile.ZipFile(source("russian") / name) as archive,
        TemporaryDirectory() as folder,
    ):
        members = sorted(filter(re.compile(pattern).fullmatch, archive.namelist()))
        return list(
            read_trees(Path(archive.extract(member, folder)) for member in members)
        )


TREEBANKS: dict[str, Callable[[str], Iterable[Tree]]] = {
    "basque": partial(read_disrpt, "eus.rst.ert"),
    "chinese": read_chinese,
    "german": read_german,
    "persian": read_persian,
    "portuguese": partial(read_disrpt, "por.rst.cstn"),
    "russian": read_russian,
    "rurstb": read_rurstb,
    "spanish": partial(read_disrpt, "spa.rst.rststb"),
}


def drop_title(tree: Tree) -> Tree:
    """Remove a first EDU that has no head, as the Potsdam corpus's titles have none."""
    if tree.heads[0] is not None:
        return tree
    assert tree.multinuclear is not None and tree.attachments is not None
    cut = tree.edus[1][0]
    return Tree(
        tree.text[cut:],
        [(start - cut, end - cut) for start, end in tree.edus[1:]],
        [None if head is None else head - 1 for head in tree.heads[1:]],
        tree.relations[1:],
        id=tree.id,
        multinuclear=tree.multinuclear[1:],
        attachments=tree.attachments[1:],
    )


def break_paragraphs(tree: Tree) -> Tree:
    """Put a blank line in the place of each <P>, which opens RuRSTreebank's paragraphs."""
    text, edus = "", []
    for edu in tree.edu_texts:
        words = " ".join(edu.replace("<P>", " ").split()) or edu
        if text:
            text += "\n\n" if edu.startswith("<P>") else " "
        edus.append((len(text), len(text) + len(words)))
        text += words
    return replace(tree, text=text, edus=edus)


def space_naturally(tree: Tree, name: str, split: str) -> Tree:
    """Undo a text's tokenisation: by rule or, for Chinese, from the corpus's XML."""
    tree = detokenize(tree)
    if name != "chinese":
        return tree
    xml = (source("gcdt") / "xml" / split / f"{tree.id}.xml").read_text("utf-8")
    xml = xml.replace("-LSB-", "[").replace("-RSB-", "]")
    paragraphs = re.split(r"\n\s*\n", html.unescape(re.sub("<.*?>", "", xml)).strip())
    # Each sentence has a line of its own there.
    text = "\n\n".join(paragraph.replace("\n", "") for paragraph in paragraphs)
    return respace(tree, text)


@cache
def read_relation_map(name: str) -> dict[str, tuple[str, str]]:
    """Map a treebank's labels to GUM's: one inside a sentence, and one across sentences."""
    with RELATION_MAP.open(encoding="utf-8") as file:
        return {
            label: (inside, across)
            for treebank, label, inside, across in csv.reader(file, delimiter="\t")
            if treebank in ("*", name)
        }


def relabel(tree: Tree, name: str) -> Tree:
    """Give a tree GUM's labels. An arc whose label has no match keeps only its head."""
    sentences = tree.sentences or number_units(
        [True, *map(ends_sentence, tree.edu_texts[:-1])]
    )

    def match(edu: int) -> str | None:
        head, label = tree.heads[edu], tree.relations[edu]
        if head is None or label is None or label == ROOT:
            return label
        inside, across = read_relation_map(name).get(label.lower(), ("-", "-"))
        found = inside if sentences[head] == sentences[edu] else across
        return None if found == "-" else found

    return replace(tree, relations=list(map(match, range(len(tree)))))


def prepare(name: str, split: str) -> Iterator[Tree]:
    """Give one split of a treebank, as `multilingual` learns from it."""
    for number, tree in enumerate(TREEBANKS[name](split)):
        if name not in LABELLED_LIKE_GUM:
            tree = relabel(tree, name)
        # Half of the training texts stay tokenised, as researchers' own often are.
        is_tokenized = split == "train" and number % 2 == 1
        yield tree if is_tokenized else space_naturally(tree, name, split)


def main() -> None:
    for split in SPLITS:
        folder = Path("corpus", "languages", split)
        for name in sorted(TREEBANKS):
            if name in TEST_ONLY and split != "test":
                continue
            trees = list(prepare(name, split))
            output = folder / f"{name}.spacy"
            write_trees(trees, output, lang="xx")
            print(f"{output}: {len(trees)} documents, {sum(map(len, trees))} EDUs")
        shutil.copy(Path("corpus", "gum", f"{split}.spacy"), folder / "english.spacy")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        raise SystemExit(f"Error: {error}") from None
