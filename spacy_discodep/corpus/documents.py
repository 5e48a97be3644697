"""The documents of each kind of file: texts, pages, mail, sheets, treebanks and DocBins."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..formats import reading
from ..formats.reading import STANDARD_STREAM, as_text
from ..formats.registry import JSONL, Format
from ..formats.source import Source
from ..trees import Tree, TreeError
from . import kinds
from .charsets import decode_charset
from .mail import mail_to_text
from .records import Record, Reject, StoredDoc, path_field, with_origin
from .sheets import read_rows
from .treebanks import read_docs

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

# JSONL output has these keys itself, so no field of a document can keep such a name.
_RESERVED_KEYS = ("text", "edus")


def read_whole(path: Path, data: bytes, kind: str) -> Record:
    """Make the record of a file that is one document: a text, page, mail or subtitles."""
    fields: dict[str, Any] = {}
    if kind == kinds.EMAIL:
        text, attachments = mail_to_text(data)
        if attachments:
            fields["attachments"] = attachments
    elif kind == kinds.HTML:
        from .web import to_markdown

        text = to_markdown(data)
    elif kind in kinds.SUBTITLES:
        from .subtitles import subtitles_to_text

        text = subtitles_to_text(data)
    else:
        # Line ends stay as they are, so that offsets point into the user's text.
        text = decode_charset(data, None)
    tree = Tree(text, [], [], [], fields=fields)
    if path != STANDARD_STREAM:
        fields = {"path": path_field(path), **fields}
        tree = replace(tree, id=as_text(path.name), fields=fields)
    return Record(path, as_text(path), text, tree)


def read_sheet(path: Path, text_field: str) -> Iterator[Record | Reject]:
    """Yield a record for each row of a CSV or TSV file."""
    for line, row in read_rows(path, text_field):
        place = f"{as_text(path)}, line {line}"
        if isinstance(row, TreeError):
            yield Reject(place, str(row))
            continue
        text, fields = _take_text(row, text_field)
        id = next((fields[key] for key in fields if key.lower() == "id"), None)
        tree = Tree(text, [], [], [], id=id, fields=fields)
        yield Record(path, place, text, with_origin(tree, path, line))


def read_treebank(
    path: Path, format: Format, text_field: str | None
) -> Iterator[Record | Reject]:
    """Yield a record for each document of JSONL, or of a treebank's format."""
    holds_several = format.new_document is not None
    for line, data in reading.split_documents(path, format):
        place = f"{as_text(path)}, line {line}" if holds_several else as_text(path)
        source = Source(data, line, require_edus=False, name=as_text(path))
        is_whole = len(data) <= reading.MAX_DOCUMENT_BYTES
        try:
            if format is JSONL and text_field not in (None, "text") and is_whole:
                source = _with_text_from(source, text_field)
            tree = reading.read_one(source, format)
        except TreeError as error:
            shown = data.decode("utf-8-sig", "backslashreplace").strip()
            yield Reject(
                place, str(error), shown if holds_several and is_whole else None
            )
        else:
            tree = with_origin(tree, path, line if format is JSONL else None)
            yield Record(path, place, tree.text, tree)


def read_docbin(path: Path) -> Iterator[Record]:
    """Yield a record for each Doc of a DocBin, with all its annotations."""
    for number, doc in enumerate(read_docs(path), 1):
        yield Record(path, f"{as_text(path)}, Doc {number}", doc.text, StoredDoc(doc))


def unpack_doc(data: bytes, vocab: "Vocab") -> "Doc":
    """Give the Doc that `pack_doc` packed."""
    from spacy.tokens import DocBin

    return next(DocBin().from_bytes(data).get_docs(vocab))


def tree_of_record(record: Record) -> Tree:
    """Give a record as a Tree, with whatever EDUs and arcs it came with."""
    if isinstance(record.content, Tree):
        return record.content
    assert record.content.doc is not None
    return tree_of_doc(record.content.doc, record.path)


def tree_of_doc(doc: "Doc", path: Path) -> Tree:
    """Give a Doc's tree. Its fields are those of `user_data` that JSON can hold."""
    from ..annotation.convert import doc_to_tree

    fields = {k: value for k, value in doc.user_data.items() if _is_field(k, value)}
    return with_origin(replace(doc_to_tree(doc), fields=fields), path)


def _is_field(key: object, value: object) -> bool:
    try:
        json.dumps(value)
    except TypeError:
        return False
    return isinstance(key, str) and key not in _RESERVED_KEYS


def _take_text(record: dict[str, Any], text_field: str) -> tuple[str, dict[str, Any]]:
    """Give a record's text, and its other fields under names that the output leaves free."""
    fields = {
        f"input_{key}" if key in _RESERVED_KEYS else key: value
        for key, value in record.items()
        if key != text_field
    }
    return record[text_field], fields


def _with_text_from(source: Source, text_field: str) -> Source:
    """Rewrite a line of JSON so that the value of `text_field` is under "text"."""
    record = source.json()
    if not (isinstance(record, dict) and isinstance(record.get(text_field), str)):
        raise TreeError(f'the record has no string "{text_field}".')
    text, fields = _take_text(record, text_field)
    return replace(source, data=json.dumps({"text": text, **fields}).encode())
