"""Trees from and to files, folders and standard streams, in every format."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..formats import reading, registry
from ..formats.reading import STANDARD_STREAM, OnInvalid, open_input, reject
from ..formats.registry import DISRPT, DOCBIN, JSONL, Format, format_named, format_of
from ..trees import Tree, TreeError
from .files import FileNames, visible_files
from .guard import Guard
from .kinds import kind_of
from .recipe import blank
from .screening import check_punctuation

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

WRITABLE = [f.name for f in registry.FORMATS if f.write or f is DOCBIN]


def read_trees(
    inputs: Iterable[Path],
    *,
    format: str | None = None,
    convention: str = "li",
    on_invalid: OnInvalid = None,
    require_edus: bool = True,
) -> Iterator[Tree]:
    """Read the trees of files, of folders, and of standard input ("-").

    format: overrides the files' extensions.
    convention: how RST constituents become dependencies: "li", "chain" or "hirao".
    on_invalid: is given the error of each bad document, which is then skipped.
        Without it, the error is raised.
    require_edus: whether JSONL, CoNLL-U or a Doc that has no EDUs is an error.
    """

    def read_file(path: Path) -> Iterator[Tree]:
        if reading.input_format(path, format) is DOCBIN:
            return _read_docbin(path, on_invalid, require_edus)
        return reading.read(
            path,
            format=format,
            convention=convention,
            on_invalid=on_invalid,
            require_edus=require_edus,
        )

    # All are found first, so that a wrong path fails at once and new output isn't read.
    files = [read_file(path) for path in find_treebank_files(inputs, format)]
    return chain.from_iterable(files)


def write_trees(
    trees: Iterable[Tree],
    output: Path,
    *,
    format: str | None = None,
    lang: str = "en",
    inputs: Iterable[Path] = (),
    overwrite: bool = True,
) -> None:
    """Write trees to one file, to standard output ("-"), or to a folder, a file each.

    format: overrides the output's extension. A folder needs it.
    lang: the language whose tokenizer makes the Docs of a DocBin.
    inputs: files that must not be overwritten.
    overwrite: if False, a file that differs from what would be written is kept. The
        others are written, and then a FileExistsError names it.
    """
    output = Path(output)
    save_trees(
        trees, output, output_format(output, format), Guard(inputs, overwrite), lang
    )


def save_trees(
    trees: Iterable[Tree], output: Path, format: Format, guard: Guard, lang: str = "en"
) -> None:
    """Write trees as `write_trees` does, through the guard of a command."""
    nlp = blank(lang) if format is DOCBIN else None

    def encode(trees: Iterable[Tree]) -> Iterator[bytes]:
        return _encode_docbin(trees, nlp) if nlp else _encode_text(trees, format)

    trees = iter(trees)
    first = next(trees, None)
    if first is None:
        raise ValueError(f"{output}: there are no trees to write.")
    trees = chain([first], trees)
    if not is_folder(output):
        guard.write(output, encode(trees))
        return

    # The names come from the documents, so they could not be checked before the work.
    names, kept = FileNames(), []
    for tree in trees:
        path = output / (names.claim(tree.id) + format.extensions[0])
        try:
            guard.write(path, encode([tree]))
        except FileExistsError:
            kept.append(str(path))
    if kept:
        raise FileExistsError(
            "These files exist and differ from what would be written, so they were kept. "
            "Pass --overwrite, or choose another output.\n" + "\n".join(kept)
        )


def check_output(output: Path, guard: Guard) -> None:
    """Refuse, before the work, a file or folder that trees may not be written to."""
    if is_folder(output):
        guard.check_folder(output)
    else:
        guard.check(output)


def find_treebank_files(inputs: Iterable[Path], format: str | None) -> list[Path]:
    """Give the inputs, with each folder replaced by the treebank files under it."""
    found = []
    for path in map(Path, inputs):
        if path != STANDARD_STREAM and not path.exists():
            raise FileNotFoundError(f"{path}: there is no such file or folder.")
        found += _in_folder(path, format) if path.is_dir() else [path]
    return found


def _in_folder(folder: Path, format: str | None) -> list[Path]:
    formats = {path: format_of(path) for path in visible_files(folder)}
    if format is None:
        found = _once_each([path for path, known in formats.items() if known])
    else:
        # By the reader, since rs3 and rs4 share one.
        read = format_named(format).read
        found = [
            path for path, known in formats.items() if known and known.read is read
        ]
        found = found or [path for path, known in formats.items() if not known]
    if not found:
        raise ValueError(
            f"{folder}: no file in this folder has the extension of "
            + (f"{format}." if format else "a treebank. Name the format with --from.")
        )
    return found


def _once_each(files: list[Path]) -> list[Path]:
    """Of DISRPT's files that have the same documents, keep the one that tells most."""
    stems = {path: path.parent / registry.document_name(path) for path in files}
    best: dict[Path, Format] = {}
    for format in DISRPT:
        for path in files:
            if format_of(path) is format:
                best.setdefault(stems[path], format)
    return [
        path
        for path in files
        if format_of(path) not in DISRPT or format_of(path) is best[stems[path]]
    ]


def is_folder(output: Path) -> bool:
    """Tell whether an output is a folder, as any name without an extension is."""
    return output != STANDARD_STREAM and (output.is_dir() or not output.suffix)


def output_format(output: Path, name: str | None) -> Format:
    """Give the format to write: the one that is named, or else that of the extension."""
    format = format_named(name) if name else None
    if format is None and not is_folder(output):
        is_jsonl = output == STANDARD_STREAM or kind_of(output) == JSONL.name
        format = JSONL if is_jsonl else format_of(output)
    if format and format.name in WRITABLE:
        return format
    why = f"{format.name} can only be read" if format else "the name tells no format"
    raise ValueError(f"{output}: {why}. Pass --to with one of: {', '.join(WRITABLE)}.")


def encode_tree(tree: Tree, format: Format) -> bytes:
    """Give the bytes of one document in a format other than DocBin."""
    assert format.write is not None
    if not tree.edus and format is not JSONL:
        raise TreeError(f"{format.name} needs at least one EDU. Write JSONL.")
    return format.write(tree).encode()


def _encode_text(trees: Iterable[Tree], format: Format) -> Iterator[bytes]:
    for i, tree in enumerate(trees):
        if i > 0 and format.new_document is None:
            raise ValueError(
                f"A {format.extensions[0]} file holds only one document. "
                f"Write to a folder: -o FOLDER --to {format.name}."
            )
        try:
            yield encode_tree(tree, format)
        except TreeError as error:
            raise TreeError(f"{tree.id or f'document {i + 1}'}: {error}") from None


def _encode_docbin(trees: Iterable[Tree], nlp: "Language") -> Iterator[bytes]:
    from spacy.tokens import DocBin

    from ..annotation.convert import tree_to_doc
    from ..annotation.packing import remember_extensions

    remember_extensions()
    docbin = DocBin(store_user_data=True)
    for tree in trees:
        check_punctuation(tree.text, f"{tree.id or 'A document'}: ")
        docbin.add(tree_to_doc(tree, nlp))
    yield docbin.to_bytes()


def read_docs(path: Path) -> Iterator["Doc"]:
    """Read the Docs of a DocBin, with a vocabulary that only they use."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    from ..annotation.packing import remember_extensions

    remember_extensions()
    try:
        with open_input(path) as stream:
            return DocBin().from_bytes(stream.read()).get_docs(Vocab())
    except (KeyError, TypeError, ValueError, *reading.GZIP_ERRORS):
        raise TreeError("the file is cut off, or is not a DocBin.") from None


def _read_docbin(
    path: Path, on_invalid: OnInvalid, require_edus: bool
) -> Iterator[Tree]:
    from ..annotation.convert import doc_to_tree

    try:
        docs = read_docs(path)
    except TreeError as error:
        return reject(f"{path}: {error}", on_invalid)
    for number, doc in enumerate(docs, 1):
        try:
            tree = doc_to_tree(doc)
            if require_edus and tree.text.strip() and not tree.edus:
                raise TreeError('there are no EDUs in its spans["edus"].')
        except ValueError as error:
            reject(f"{path}, Doc {number}: {error}", on_invalid)
        else:
            yield reading.with_id(tree, path)
