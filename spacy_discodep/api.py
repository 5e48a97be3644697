"""The functions that the package exports: those of trees and views, for Docs."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

from spacy.tokens import Doc, Span

from .annotation import attributes, storage
from .annotation.convert import doc_to_tree
from .extracts import chunking, summaries
from .extracts.arcs import arc_records
from .extracts.salience import count_words
from .extracts.statements import find_sentences
from .trees import Tree
from .view.page import make_page
from .view.svg import draw


class Markup(str):
    """SVG or HTML, which a notebook shows instead of printing."""

    def _repr_html_(self) -> str:
        if self.startswith("<svg"):
            return str(self)
        return (
            '<iframe sandbox="allow-scripts" style="width: 100%; height: 600px; border: 0" '
            f'srcdoc="{escape(self)}"></iframe>'
        )


def register_extensions() -> None:
    """Install the Doc, Span and Token attributes, as making any pipeline does."""
    attributes.install()


def render(doc: Doc, *, page: bool = False, width: int = 800) -> str:
    """Draw a Doc's tree as SVG. The result shows itself in Jupyter.

    page: give a whole HTML page instead, in which a reader can fold and prune the tree.
    width: that of the SVG, in pixels.
    """
    tree = _tree(doc, needs_arcs=False)
    return Markup(make_page([(tree, None)], doc.lang_) if page else draw(tree, width))


def summarize(
    doc: Doc, max_words: int = 100, *, sentences: bool = False, query: str | None = None
) -> list[Span]:
    """The EDUs, in text order, that say most of what the text is about within a budget.

    A statement is kept only with what limits it, so the list is empty if none fits.
    sentences: give whole sentences instead of EDUs.
    query: keep what bears on this question first.
    """
    tree = _tree(doc)
    stop_words = {token.lower_ for token in doc if token.is_stop}
    kept = summaries.summarize(
        tree, max_words, stop_words, sentences=sentences, query=query
    )
    edus = storage.read_edus(doc)
    if not sentences:
        return [edus[edu] for edu in kept]
    chosen = set(kept)
    whole = (own for own in find_sentences(tree) if chosen.issuperset(own))
    return [doc[edus[own[0]].start : edus[own[-1]].end] for own in whole]


def chunk(
    doc: Doc, max_size: float, *, size: Callable[[str], float] | None = None
) -> list[Span]:
    """Cut a Doc into Spans, in order, at the places where that does least harm.

    They hold all but the whitespace between them. Only one of a single token may be
    over `max_size`. Each knows its headings, as `span._.disc_headings`.
    size: measures a text, such as `len` or a tokeniser's count. By default, in words.
    """
    tree = _tree(doc, needs_arcs=False)
    words = [token for token in doc if not token.is_space]
    tokens = [(token.idx, token.idx + len(token)) for token in words]
    chunks = chunking.chunk(tree, tokens, max_size, size or count_words)
    return [doc[words[own[0]].i : words[own[-1]].i + 1] for own in chunks]


def find_arcs(
    docs: Doc | Iterable[Doc],
    *relations: str,
    min_probability: float = 0.0,
    min_relation_probability: float = 0.0,
) -> list[dict[str, Any]]:
    """A record for each arc, which pandas and NetworkX take as it is.

    relations: labels, classes, or parts of labels such as "cause". None means all.
    min_probability: leave out the arcs whose head the parser is less sure of.
    min_relation_probability: the same, for the head and the relation together.
    """
    trees = map(_tree, [docs] if isinstance(docs, Doc) else docs)
    bounds = min_probability, min_relation_probability
    return list(arc_records(trees, relations, *bounds))


def _tree(doc: Doc, *, needs_arcs: bool = True) -> Tree:
    if not isinstance(doc, Doc):
        raise TypeError(
            f"Expected a Doc, as from nlp(text), not a {type(doc).__name__}."
        )
    tree = doc_to_tree(doc)
    if tree.text.strip() and not (tree.has_arcs if needs_arcs else tree.edus):
        raise ValueError(
            'This Doc has no discourse tree. Call nlp.add_pipe("discourse_parser"), '
            "and then process the text."
        )
    return tree
