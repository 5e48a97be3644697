"""Between a Tree and a Doc."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import cast

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.types import Ints2d

from ..trees import Tree
from ..trees.tree import hide_arcs, if_all, if_any
from . import blocks, links, signals, storage


def doc_to_tree(doc: Doc) -> Tree:
    """Give the tree that a Doc's span groups hold."""
    edus = storage.read_edus(doc)
    bounds = [(edu.start, edu.end) for edu in edus]
    numbers = partial(storage.read_numbers, doc, bounds=bounds)
    nuclearity = if_all(storage.read_values(doc, storage.NUCLEARITY, bounds))
    identifier = doc.user_data.get("id")
    return Tree(
        text=doc.text,
        edus=[(edu.start_char, edu.end_char) for edu in edus],
        heads=[storage.head_of(edu, i) for i, edu in enumerate(edus)],
        relations=[edu.label_ or None for edu in edus],
        sentences=storage.read_units(doc, storage.SENTENCES, bounds),
        paragraphs=storage.read_units(doc, storage.PARAGRAPHS, bounds),
        probabilities=if_any(numbers(storage.PROBABILITIES, float)),
        id=None if identifier is None else str(identifier),
        multinuclear=[n == storage.NUCLEUS for n in nuclearity] if nuclearity else None,
        attachments=if_all(numbers(storage.ATTACHMENTS, int)),
        relation_probabilities=if_any(numbers(storage.RELATION_PROBABILITIES, float)),
        blocks=blocks.read_blocks(doc),
        signals=signals.read_signals(doc),
        links=links.read_links(doc),
    )


def tree_to_doc(tree: Tree, nlp: Language) -> Doc:
    """Tokenise a tree's text, splitting any token that an EDU boundary falls in.

    A tree that has its own tokens keeps them.
    """
    doc = nlp.tokenizer(tree.text)
    token_bounds = {0, len(tree.text)}
    bounds = token_bounds.union(*tree.edus, tree.sentence_offsets)
    tokens = tree.token_offsets or [(t.idx, t.idx + len(t)) for t in doc]
    token_bounds.update(*tokens)
    if tree.token_offsets or not bounds <= token_bounds:
        doc = _cut_into_tokens(tree.text, bounds | token_bounds, nlp.vocab)
    if tree.sentence_offsets:
        set_sentences(doc, tree.sentence_offsets)
    if tree.id is not None:
        doc.user_data["id"] = tree.id
    set_tree(doc, tree)
    return doc


def _cut_into_tokens(text: str, cuts: set[int], vocab: Vocab) -> Doc:
    """Make a Doc of the pieces between cuts. A single space goes with the token before it."""
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise(sorted(cuts)):
        piece = text[start:end]
        if piece == " " and words and not spaces[-1]:
            spaces[-1] = True
        else:
            words.append(piece)
            spaces.append(False)
    return Doc(vocab, words=words, spaces=spaces)


def set_sentences(doc: Doc, starts: Sequence[int]) -> None:
    """Make `doc.sents` start at these characters."""
    opening = {0, *starts}
    token_starts = doc.to_array("IDX").tolist()
    flags = numpy.array([1 if start in opening else -1 for start in token_starts])
    # At once, since setting is_sent_start reads the whole Doc for each token.
    doc.from_array(["SENT_START"], cast(Ints2d, flags[:, None].astype("uint64")))


def parse_trees(trees: Iterable[Tree], nlp: Language) -> Iterator[Tree]:
    """Parse the trees' texts, keeping their EDUs and units but hiding their arcs."""
    docs = ((tree_to_doc(hide_arcs(tree), nlp), tree) for tree in trees)
    for doc, tree in nlp.pipe(docs, as_tuples=True):
        yield replace(doc_to_tree(doc), fields=tree.fields)


def set_tree(doc: Doc, tree: Tree) -> None:
    """Store a tree whose EDUs start and end on the Doc's tokens."""
    starts = doc.to_array("IDX").tolist()
    bounds = [
        (bisect_left(starts, start), bisect_left(starts, end))
        for start, end in tree.edus
    ]
    if not bounds or bounds != storage.read_bounds(doc):
        storage.write_edus(doc, [])  # It drops what described the old EDUs.
    storage.write_arcs(doc, tree.heads, tree.relations, bounds)
    blocks.write_blocks(doc, tree.blocks)
    signals.write_signals(doc, tree.signals, bounds)
    if tree.links is not None:
        links.write_links(doc, tree.links)
    units = {storage.SENTENCES: tree.sentences, storage.PARAGRAPHS: tree.paragraphs}
    for key, numbers in units.items():
        if numbers is not None:
            storage.write_units(doc, key, numbers, bounds)
    flags = tree.multinuclear or ()
    nuclearity = [storage.NUCLEUS if flag else storage.SATELLITE for flag in flags]
    groups: dict[str, Sequence[float | str | None] | None] = {
        storage.PROBABILITIES: tree.probabilities,
        storage.RELATION_PROBABILITIES: tree.relation_probabilities,
        storage.ATTACHMENTS: tree.attachments,
        storage.NUCLEARITY: nuclearity or None,
    }
    for key, values in groups.items():
        if values is not None:
            storage.write_values(doc, key, values, bounds)
