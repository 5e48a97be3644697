"""Which formats there are, and which of them a name or a file means."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..trees import Tree
from . import conllu, dis, edus, jsonl, rels, rs3, rsd, scidtb
from .source import Source


@dataclass(frozen=True)
class Format:
    """A file format, and the functions that read and write one document of it.

    Attributes:
        name: What `--from` and `--to` call it.
        extensions: In lower case, with the dot. New files get the first.
        read: Gives a document's Tree, or raises a TreeError. None if it can't be read.
        write: Gives a Tree's text, or raises a TreeError. None if it can't be written.
        new_document: Matches a line that opens a document. None if a file holds only one.
    """

    name: str
    extensions: tuple[str, ...]
    read: Callable[[Source], Tree] | None = None
    write: Callable[[Tree], str] | None = None
    new_document: re.Pattern[bytes] | None = None


# It needs spaCy, so the corpus layer reads and writes it.
DOCBIN = Format("docbin", (".spacy",))
JSONL = Format("jsonl", (".jsonl",), jsonl.read, jsonl.write, jsonl.NEW_DOCUMENT)
CONLLU = Format("conllu", (".conllu",), conllu.read, conllu.write, conllu.NEW_DOCUMENT)
TOK = Format("tok", (".tok",), conllu.read_tok, conllu.write_tok, conllu.NEW_DOCUMENT)
RELS = Format("rels", (".rels",), rels.read, None, conllu.NEW_DOCUMENT)
# DISRPT has each document in all of these. Each tells more of it than the next.
DISRPT = (RELS, CONLLU, TOK)

FORMATS = (
    Format("scidtb", (".dep",), scidtb.read, scidtb.write),
    Format("rsd", (".rsd",), rsd.read, rsd.write),
    CONLLU,
    JSONL,
    DOCBIN,
    Format("rs3", (".rs3",), rs3.read, rs3.write),
    Format("rs4", (".rs4",), rs3.read, partial(rs3.write, enhanced=True)),
    Format("dis", (".dis",), dis.read, dis.write),
    TOK,
    RELS,
    Format("edus", (".edus", ".edu"), edus.read),
)
NAMES = ", ".join(format.name for format in FORMATS)

_GZIP = ".gz"
_BY_EXTENSION = {
    extension: format for format in FORMATS for extension in format.extensions
}
_BY_NAME = _BY_EXTENSION | {f".{format.name}": format for format in FORMATS}
# SciDTB has names like D14-1101.edu.txt.dep, and RST-DT like wsj_0600.out.dis.
_FORMAT_SUFFIXES = {*_BY_EXTENSION, _GZIP, ".txt", ".out", ".json", ".xml"}


def format_named(name: str) -> Format:
    """Give the format that has this name or extension."""
    format = _BY_NAME.get("." + name.lower().removeprefix("."))
    if format is None:
        raise ValueError(f"There is no format {name!r}. Choose from: {NAMES}.")
    return format


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == _GZIP


def extension_of(path: Path) -> str:
    """Give a file's extension in lower case. Of a gzipped file, give the one before .gz."""
    return (Path(path.stem) if is_gzipped(path) else path).suffix.lower()


def format_of(path: Path) -> Format | None:
    """Give the format that a file's extension tells, if it tells any."""
    return _BY_EXTENSION.get(extension_of(path))


def words_beside(path: Path) -> Path | None:
    """Find the .conllu, or else the .tok, that has the words of a .rels file."""
    name = document_name(path)
    namesakes = [file for file in path.parent.iterdir() if document_name(file) == name]
    for format in (CONLLU, TOK):
        for file in sorted(namesakes):
            if format_of(file) is format:
                return file
    return None


def document_name(path: Path) -> str:
    """Give a file's name without the extensions that tell its format."""
    while path.suffix.lower() in _FORMAT_SUFFIXES:
        path = Path(path.stem)
    return path.name
