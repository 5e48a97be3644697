"""What kind of documents a file holds, going by its name or by --from."""

from pathlib import Path

from ..formats import registry
from ..formats.registry import JSONL, extension_of, format_named, format_of

TEXT = "text"
HTML = "html"
EMAIL = "eml"
VTT = "vtt"
SRT = "srt"
CSV = "csv"
TSV = "tsv"
SUBTITLES = (VTT, SRT)
WHOLE = (TEXT, HTML, EMAIL, *SUBTITLES)  # Such a file is one document.

# The extensions that are not those of a treebank's format.
_KINDS = {
    **dict.fromkeys([".txt", ".text", ".log", ".md", ".markdown"], TEXT),
    **dict.fromkeys([".html", ".htm", ".xhtml"], HTML),
    ".eml": EMAIL,
    ".vtt": VTT,
    ".srt": SRT,
    ".csv": CSV,
    ".tsv": TSV,
    ".ndjson": JSONL.name,
}
# Extensions that hold no plain prose, each group with what to do instead.
_UNREADABLE = {
    ".pdf .docx .doc": "Make Docs of it with spacy-layout, and parse those.",
    ".xlsx .xls .ods .numbers .parquet": "Save it as CSV in UTF-8.",
    ".rtf .odt .epub .pages .pptx .ppt .odp .mht .mhtml": "Save it as text or HTML.",
    ".mbox .msg .pst .emlx": "Save each message as an .eml file.",
    ".zip .tar .tgz .bz2 .xz .zst .7z": "Unpack it.",
}
_UNREADABLE_WITHOUT_FROM = {
    ".json": "Pass --from jsonl if each line is a record, or else --from text.",
    ".xml .tex .ipynb .yaml .yml": "To parse it as it is, pass --from text.",
}


def kind_named(name: str) -> str:
    """Give the kind that --from names: one of those above, or a treebank's format."""
    try:
        return _KINDS.get("." + name.lower().lstrip(".")) or format_named(name).name
    except ValueError:
        names = ", ".join([*WHOLE, CSV, TSV, registry.NAMES])
        raise ValueError(
            f"There is no format {name!r}. Choose from: {names}."
        ) from None


def kind_of(path: Path) -> str | None:
    """Give the kind that a file's extension tells, if it tells any."""
    format = format_of(path)
    return format.name if format else _KINDS.get(extension_of(path))


def markup_of(path: Path, kind: str) -> str | None:
    """Give the markup of a file's text, if its kind or its name tells."""
    if kind == EMAIL:
        return "email"
    if kind in SUBTITLES:
        return "transcript"
    is_markdown = kind == TEXT and extension_of(path) in (".md", ".markdown")
    return "markdown" if kind == HTML or is_markdown else None


def refusal(path: Path, kind: str | None) -> str | None:
    """Say why a file must not be read as prose, or give None.

    kind: what --from says.
    """
    extension = extension_of(path)
    refused = _UNREADABLE if kind else _UNREADABLE | _UNREADABLE_WITHOUT_FROM
    for extensions, advice in refused.items():
        if extension in extensions.split():
            return f"{extension} files are not read as prose. {advice}"
    return None
