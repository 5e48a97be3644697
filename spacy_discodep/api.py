"""The functions that the package exports: those of trees and views, for Docs."""

from collections.abc import Iterable
from html import escape
from typing import Any

from spacy.tokens import Doc, Span

from .annotation import attributes, storage
from .annotation.convert import doc_to_tree
from .trees import Tree, pruning
from .trees.arcs import arc_records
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
    return Markup(make_page([(tree, None)]) if page else draw(tree, width))


def summarize(doc: Doc, max_words: int = 100) -> list[Span]:
    """The EDUs, in text order, of the heaviest rooted subtree that fits in the budget.

    It is empty if the root alone, with what can't be parted from it, is too long.
    """
    tree = _tree(doc)
    stop_words = {token.lower_ for token in doc if token.is_stop}
    kept = pruning.summarize(tree, max_words, stop_words)
    return [storage.read_edu(doc, edu) for edu in kept]


def find_arcs(
    docs: Doc | Iterable[Doc], *relations: str, min_probability: float = 0.0
) -> list[dict[str, Any]]:
    """A record for each arc, which pandas and NetworkX take as it is.

    relations: labels, classes, or parts of labels such as "cause". None means all.
    min_probability: leave out the arcs that the parser is less sure of.
    """
    return [
        record
        for number, doc in enumerate([docs] if isinstance(docs, Doc) else docs)
        for record in arc_records(_tree(doc), number, relations, min_probability)
    ]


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
