"""Trees from and to files, folders and standard streams, in every format."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..formats import read
from ..formats.reading import (
    GZIP_ERRORS,
    STANDARD_STREAM,
    OnInvalid,
    input_format,
    open_input,
    reject,
    with_id,
)
from ..formats.registry import (
    DISRPT,
    DOCBIN,
    FORMATS,
    JSONL,
    RELS,
    Format,
    document_name,
    format_named,
    format_of,
    words_beside,
)
from ..trees import Tree, TreeError
from .files import FileNames, Inputs, visible_files, write_parts
from .recipe import blank

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import DocBin

_WRITABLE = [format.name for format in FORMATS if format.write or format is DOCBIN]


def read_trees(
    inputs: Iterable[Path],
    *,
    format: str | None = None,
    convention: str = "li",
    on_invalid: Callable[[TreeError], None] | None = None,
    require_edus: bool = True,
) -> Iterator[Tree]:
    """Read the trees of files, of folders, and of standard input ("-").

    format: overrides the files' extensions.
    convention: how RST constituents become dependencies: "li", "chain" or "hirao".
    on_invalid: is given the error of each bad document, which is then skipped.
        Without it, the error is raised.
    require_edus: whether JSONL, CoNLL-U or a Doc that has no EDUs is an error.
    """
    # All are found first, so that a wrong path fails at once and new output isn't read.
    return chain.from_iterable(
        [
            _read_docs(path, on_invalid, require_edus)
            if input_format(path, format) is DOCBIN
            else read(
                path,
                format=format,
                convention=convention,
                on_invalid=on_invalid,
                require_edus=require_edus,
            )
            for path in find_treebank_files(inputs, format)
        ]
    )


def write_trees(
    trees: Iterable[Tree],
    output: Path,
    *,
    format: str | None = None,
    lang: str = "en",
    inputs: Iterable[Path] = (),
) -> None:
    """Write trees to one file, to standard output ("-"), or to a folder, a file each.

    format: overrides the output's extension. A folder needs it.
    lang: the language whose tokenizer makes the Docs of a DocBin.
    inputs: files that must not be overwritten.
    """
    output = Path(output)
    chosen = output_format(output, format)
    encode: Callable[[Iterable[Tree]], Iterator[bytes]]
    if chosen is DOCBIN:
        encode = partial(_encode_docbin, nlp=blank(lang))
    else:
        encode = partial(_encode_text, format=chosen)
    protected = protect_inputs(inputs)

    def write_file(path: Path, trees: Iterable[Tree]) -> None:
        protected.protect(path)
        write_parts(path, encode(trees))

    trees = _at_least_one(trees, output)
    if output == STANDARD_STREAM:
        sys.stdout.buffer.writelines(encode(trees))
    elif is_folder(output):
        names = FileNames()
        for tree in trees:
            write_file(output / (names.claim(tree.id) + chosen.extensions[0]), [tree])
    else:
        write_file(output, trees)


def protect_inputs(inputs: Iterable[Path]) -> Inputs:
    """The files that reading these opens, which for a .rels file are two."""
    paths = list(map(Path, inputs))
    beside = [words_beside(path) for path in paths if format_of(path) is RELS]
    return Inputs([*paths, *filter(None, beside)])


def find_treebank_files(inputs: Iterable[Path], format: str | None) -> list[Path]:
    """The inputs, with each folder replaced by the treebank files under it."""
    found = []
    for path in map(Path, inputs):
        if path == STANDARD_STREAM or (path.exists() and not path.is_dir()):
            found.append(path)
        elif path.is_dir():
            found += _in_folder(path, format)
        else:
            raise FileNotFoundError(f"{path}: there is no such file or folder.")
    return found


def _in_folder(folder: Path, format: str | None) -> list[Path]:
    files = visible_files(folder)
    if format is None:
        found = _once_each([path for path in files if format_of(path)])
    else:
        wanted = format_named(format)
        found = [path for path in files if format_of(path) is wanted]
        found = found or [path for path in files if not format_of(path)]
    if not found:
        raise ValueError(
            f"{folder}: no file in this folder has the extension of "
            + (f"{format}." if format else "a treebank. Name the format with --from.")
        )
    return found


def _once_each(files: list[Path]) -> list[Path]:
    """Of DISRPT's files with the same documents, keep the one that tells most."""
    keys = [(path.parent, document_name(path), format_of(path)) for path in files]
    present = set(keys)
    return [
        path
        for path, (folder, name, format) in zip(files, keys, strict=True)
        if format not in DISRPT
        or all((folder, name, f) not in present for f in DISRPT[: DISRPT.index(format)])
    ]


def is_folder(output: Path) -> bool:
    return output != STANDARD_STREAM and (output.is_dir() or not output.suffix)


def output_format(output: Path, name: str | None) -> Format:
    if name:
        format: Format | None = format_named(name)
    elif output == STANDARD_STREAM:
        format = JSONL
    else:
        format = None if is_folder(output) else format_of(output)
    if format is None or format.name not in _WRITABLE:
        problem = (
            f"{format.name} can only be read" if format else "the name tells no format"
        )
        raise ValueError(
            f"{output}: {problem}. Pass --to with one of: {', '.join(_WRITABLE)}."
        )
    return format


def _at_least_one(trees: Iterable[Tree], output: Path) -> Iterator[Tree]:
    tree = None
    for tree in trees:
        yield tree
    if tree is None:
        raise ValueError(f"{output}: there are no trees to write.")


def _encode_text(trees: Iterable[Tree], format: Format) -> Iterator[bytes]:
    assert format.write is not None
    for i, tree in enumerate(trees):
        if i > 0 and format.new_document is None:
            raise ValueError(
                f"A {format.extensions[0]} file holds only one document. "
                f"Write to a folder: -o FOLDER --to {format.name}."
            )
        try:
            if not tree.edus and format is not JSONL:
                raise TreeError(f"{format.name} needs at least one EDU. Write JSONL.")
            yield format.write(tree).encode()
        except TreeError as error:
            raise TreeError(f"{tree.id or f'document {i + 1}'}: {error}") from None


def _encode_docbin(trees: Iterable[Tree], nlp: "Language") -> Iterator[bytes]:
    from spacy.tokens import DocBin

    from ..annotation.convert import tree_to_doc

    docs = (tree_to_doc(tree, nlp) for tree in trees)
    yield DocBin(store_user_data=True, docs=docs).to_bytes()


def read_docbin(path: Path) -> "DocBin":
    from spacy.tokens import DocBin

    try:
        with open_input(path) as stream:
            return DocBin().from_bytes(stream.read())
    except (KeyError, TypeError, ValueError, *GZIP_ERRORS):
        raise TreeError("the file is cut off, or is not a DocBin.") from None


def _read_docs(path: Path, on_invalid: OnInvalid, require_edus: bool) -> Iterator[Tree]:
    from spacy.vocab import Vocab

    from ..annotation.convert import doc_to_tree

    try:
        docs = read_docbin(path).get_docs(Vocab())
    except TreeError as error:
        reject(f"{path}: {error}", on_invalid)
        return
    for number, doc in enumerate(docs, 1):
        try:
            tree = doc_to_tree(doc)
            if require_edus and tree.text.strip() and not tree.edus:
                raise TreeError('there are no EDUs in its spans["edus"].')
        except ValueError as error:
            reject(f"{path}, Doc {number}: {error}", on_invalid)
        else:
            yield with_id(tree, path)
