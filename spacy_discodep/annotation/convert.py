"""Between a Tree and a Doc."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

from spacy.language import Language
from spacy.tokens import Doc

from ..trees import Tree
from ..trees.tree import hide_arcs
from . import attributes, storage


def doc_to_tree(doc: Doc) -> Tree:
    probabilities = attributes.get_probabilities(doc)
    identifier = doc.user_data.get("id")
    return Tree(
        text=doc.text,
        edus=[(edu.start_char, edu.end_char) for edu in storage.read_edus(doc)],
        heads=attributes.get_heads(doc),
        relations=attributes.get_relations(doc),
        sentences=storage.read_units(doc, storage.SENTENCES),
        paragraphs=storage.read_units(doc, storage.PARAGRAPHS),
        probabilities=probabilities if doc.spans.get(storage.PROBABILITIES) else None,
        id=None if identifier is None else str(identifier),
    )


def tree_to_doc(tree: Tree, nlp: Language) -> Doc:
    """Tokenise a tree's text, splitting any token that an EDU boundary falls in."""
    doc = nlp.tokenizer(tree.text)
    bounds = {0, len(tree.text), *chain.from_iterable(tree.edus)}
    token_bounds = {0, len(tree.text)}
    for token in doc:
        token_bounds.update((token.idx, token.idx + len(token)))
    if not bounds <= token_bounds:
        words: list[str] = []
        spaces: list[bool] = []
        for start, end in pairwise(sorted(bounds | token_bounds)):
            piece = tree.text[start:end]
            if piece == " " and words and not spaces[-1]:
                spaces[-1] = True
            else:
                words.append(piece)
                spaces.append(False)
        doc = Doc(nlp.vocab, words=words, spaces=spaces)
    if tree.id is not None:
        doc.user_data["id"] = tree.id
    set_tree(doc, tree)
    return doc


def parse_trees(trees: Iterable[Tree], nlp: Language) -> Iterator[Tree]:
    """Parse the trees' texts, keeping their EDUs and units but hiding their arcs."""
    docs = ((tree_to_doc(hide_arcs(tree), nlp), tree) for tree in trees)
    for doc, tree in nlp.pipe(docs, as_tuples=True):
        yield replace(doc_to_tree(doc), fields=tree.fields)


def set_tree(doc: Doc, tree: Tree) -> None:
    """Store a tree whose EDUs start and end on the Doc's tokens."""
    starts = [token.idx for token in doc]
    bounds = [(bisect_left(starts, a), bisect_left(starts, b)) for a, b in tree.edus]
    if not bounds or bounds != [(edu.start, edu.end) for edu in storage.read_edus(doc)]:
        storage.write_edus(doc, bounds)
    storage.write_arcs(doc, tree.heads, tree.relations)
    if tree.sentences is not None:
        storage.write_units(doc, storage.SENTENCES, tree.sentences)
    if tree.paragraphs is not None:
        storage.write_units(doc, storage.PARAGRAPHS, tree.paragraphs)
    if tree.probabilities is not None:
        storage.write_values(doc, storage.PROBABILITIES, tree.probabilities)
