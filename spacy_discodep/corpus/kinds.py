"""What kind of documents a file holds, going by its name or by --from."""

from pathlib import Path

from ..formats.registry import JSONL, NAMES, extension_of, format_named, format_of

TEXT, HTML, EMAIL, CSV, TSV = "text", "html", "eml", "csv", "tsv"
MARKUPS = ("text", "markdown", "email")

# Those that are not a treebank's format.
_KINDS = {
    **dict.fromkeys([".txt", ".text", ".log", ".md", ".markdown"], TEXT),
    ".html": HTML,
    ".htm": HTML,
    ".eml": EMAIL,
    ".csv": CSV,
    ".tsv": TSV,
    ".ndjson": JSONL.name,
}
_LAID_OUT = (".pdf", ".docx", ".doc")
_SPREADSHEETS = (".xlsx", ".xls", ".ods")


def kind_named(name: str) -> str:
    """One of the kinds above, or the name of a treebank's format."""
    try:
        return _KINDS.get("." + name.lower().lstrip(".")) or format_named(name).name
    except ValueError:
        raise ValueError(
            f"There is no format {name!r}. "
            f"Choose from: {TEXT}, {HTML}, {EMAIL}, {CSV}, {TSV}, {NAMES}."
        ) from None


def kind_of(path: Path) -> str | None:
    format = format_of(path)
    return format.name if format else _KINDS.get(extension_of(path))


def markup_of(path: Path, kind: str) -> str | None:
    """How a file's text is marked up, if its kind or its name tells."""
    if kind == EMAIL:
        return "email"
    is_markdown = kind == TEXT and extension_of(path) in (".md", ".markdown")
    return "markdown" if kind == HTML or is_markdown else None


def refusal(path: Path, kind: str | None) -> str | None:
    """Why a file must not be read as prose, where `kind` is what --from says."""
    extension = extension_of(path)
    if extension in _LAID_OUT:
        return (
            "PDF and Word files are not read here. Make Docs of them with spacy-layout, "
            'and parse those with the setting markup="layout".'
        )
    if extension in _SPREADSHEETS:
        return "spreadsheets are read only as CSV or TSV. Save it as CSV in UTF-8."
    if extension == ".json" and kind is None:
        return (
            "JSON is not read as prose. Pass --from jsonl if each line is a record, "
            "or --from text to parse the file as it is."
        )
    return None
