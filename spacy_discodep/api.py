"""The functions that the package exports, which draw a Doc's tree or take extracts from it."""

import warnings
from collections.abc import Callable, Iterable
from html import escape

from spacy.tokens import Doc, Span

from .annotation import attributes, storage
from .annotation.convert import doc_to_tree
from .extracts import chunking, summaries
from .extracts.arcs import Record, arc_records
from .extracts.links import check_kinds, link_records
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


class Summary(list[Span]):
    """The Spans that a summary keeps, in text order.

    text: the summary as a quotation on one line: the kept words without markup, and "[…]"
        wherever anything is left out, at either end too. Show this to readers, so that
        they can't take the summary for the whole text.
    """

    def __init__(self, spans: Iterable[Span], text: str) -> None:
        super().__init__(spans)
        self.text = text


def register_extensions() -> None:
    """Install the Doc, Span and Token attributes, such as `doc._.edus`.

    Making any pipeline does this too. Call it to read stored Docs without one.
    """
    attributes.install()


def render(doc: Doc, *, page: bool = False, width: int = 800) -> str:
    """Draw a Doc's tree as SVG. The result shows itself in Jupyter.

    page: give a whole HTML page instead, in which a reader can fold and prune the tree.
    width: the width of the SVG, in pixels.
    """
    tree = _tree_of(doc, needs_arcs=False)
    if page:
        return Markup(make_page([(tree, None)], doc.lang_))
    return Markup(draw(tree, width))


def summarize(
    doc: Doc, max_words: int = 100, *, sentences: bool = False, query: str | None = None
) -> Summary:
    """Pick the EDUs that say most of what a Doc is about, in at most `max_words` words.

    The result is a list of Spans in text order, whose `.text` quotes them with a mark at
    each gap. A statement is kept only together with what limits it, such as a condition.
    If none fits, the list is empty, and a warning says why.

    sentences: give whole sentences instead of EDUs.
    query: keep what bears on this question first.
    """
    tree = _tree_of(doc)
    stop_words = {token.lower_ for token in doc if token.is_stop}
    kept = summaries.summarize(
        tree, max_words, stop_words, sentences=sentences, query=query
    )
    if tree.edus and not kept:
        reason = summaries.why_empty(tree, max_words, sentences=sentences)
        warnings.warn(f"The summary is empty: {reason}", stacklevel=2)

    edus = storage.read_edus(doc)
    if sentences:
        kept_edus = set(kept)
        spans = [
            doc[edus[sentence[0]].start : edus[sentence[-1]].end]
            for sentence in find_sentences(tree)
            if kept_edus.issuperset(sentence)
        ]
    else:
        spans = [edus[edu] for edu in kept]
    return Summary(spans, summaries.summary_text(tree, kept))


def chunk(
    doc: Doc, max_size: float, *, size: Callable[[str], float] | None = None
) -> list[Span]:
    """Cut a Doc into Spans of at most `max_size`, at the places where that does least harm.

    The Spans are in order, and hold the whole text but for the whitespace between them.
    A token is never cut, so a Span of one token may be too large. Each Span knows the
    headings above it, as `span._.disc_headings`.

    size: a function that measures a text, such as `len` or a tokeniser's count. By
        default, sizes are in words.
    """
    tree = _tree_of(doc, needs_arcs=False)
    tokens = [token for token in doc if not token.is_space]
    offsets = [(token.idx, token.idx + len(token)) for token in tokens]
    chunks = chunking.chunk(tree, offsets, max_size, size or count_words)
    return [doc[tokens[run[0]].i : tokens[run[-1]].i + 1] for run in chunks]


def find_arcs(
    docs: Doc | Iterable[Doc],
    *relations: str,
    min_probability: float = 0.0,
    min_relation_probability: float = 0.0,
) -> list[Record]:
    """List the arcs of one Doc or many, as dicts that pandas and NetworkX take as they are.

    Each has the arc's relation and probability, and the text and offsets of both its ends.
    An attribution also says who spoke, as "source".

    relations: the labels, classes or parts of labels to find, such as "condition". The
        name "cause" finds results too. With no name, every arc is listed.
    min_probability: leave out the arcs whose head the parser is less sure of.
    min_relation_probability: the same, for the head and the relation together.
    """
    if isinstance(docs, Doc):
        docs = [docs]
    trees = (_tree_of(doc) for doc in docs)
    return list(
        arc_records(trees, relations, min_probability, min_relation_probability)
    )


def find_links(
    docs: Doc | Iterable[Doc], *kinds: str, min_probability: float = 0.0
) -> list[Record]:
    """List the causes, conditions, contrasts and purposes of one Doc or many, as dicts.

    Each has the link's kind, marker and probability, the text and offsets of its antecedent
    and its consequent, and as "context" the whole sentences that they lie in.

    kinds: any of "cause", "condition", "contrast" and "purpose". With none, all are listed.
    min_probability: leave out the links that are less likely than this to be right.
    """
    check_kinds(kinds)
    if isinstance(docs, Doc):
        docs = [docs]
    return [
        {"doc": number, **record, "path": doc.user_data.get("path")}
        for number, doc in enumerate(docs)
        for record in link_records(_tree_of(doc), kinds, min_probability)
    ]


def _tree_of(doc: Doc, *, needs_arcs: bool = True) -> Tree:
    """Give a Doc's tree, or raise an error that says how to get one.

    needs_arcs: if False, a Doc that has only been cut into EDUs will do.
    """
    if not isinstance(doc, Doc):
        raise TypeError(
            f"Expected a Doc, as from nlp(text), not a {type(doc).__name__}."
        )
    tree = doc_to_tree(doc)
    is_analysed = tree.has_arcs if needs_arcs else bool(tree.edus)
    if tree.text.strip() and not is_analysed:
        raise ValueError(
            'This Doc has no discourse tree. Call nlp.add_pipe("discourse_parser"), '
            "and then process the text."
        )
    return tree
