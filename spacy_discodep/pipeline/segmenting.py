"""Cutting a Doc into EDUs, where the model's boundary head says that they start."""

from collections.abc import Sequence

from spacy.tokens import Doc, Span

from ..annotation import boundaries
from ..annotation.blocks import read_outline
from ..layers.options import ReadingOptions
from ..layers.words import WordVectors, find_boundaries
from ..markup.labels import find_evident_turns
from ..markup.marks import find_marks
from ..models.parsers.base import Parser


def segment(
    module: Parser,
    docs: Sequence[Doc],
    encoded: Sequence[WordVectors],
    options: ReadingOptions,
) -> list[list[Span]]:
    """Give each Doc's EDUs. Each of its paragraphs, sentences and blocks starts one."""
    find_boundaries(module, encoded)
    return [
        _cut(doc, words, options) if words else []
        for doc, words in zip(docs, encoded, strict=True)
    ]


def _cut(doc: Doc, words: WordVectors, options: ReadingOptions) -> list[Span]:
    if words.boundaries is None:
        raise ValueError("This parser doesn't find EDUs. Put edu_segmenter before it.")
    [opening] = (words.boundaries.numpy()[:, 0] > 0).nonzero()
    # The first word opens the first EDU, which takes in any byte-order mark before it.
    characters = {words.starts[word] for word in opening.tolist() if word > 0}
    # A speaker's name stays with the words after it.
    for turn in find_evident_turns(words.text):
        characters.difference_update(range(turn.start, turn.end + 1))
    known = boundaries.paragraph_starts(
        doc, words.text, line_paragraphs=options.line_paragraphs
    )
    known += boundaries.sentence_starts(doc)
    if (outline := read_outline(doc, options.markup)) is not None:
        characters.update(doc[i].idx for i in known)
        return boundaries.cut(doc, boundaries.fit_to_outline(doc, outline, characters))
    # A bullet or a heading's mark opens an EDU, and stays with the words after it.
    for mark, content in find_marks(words.text):
        characters.difference_update(range(mark, content + 1))
        if mark > words.starts[0]:
            characters.add(mark)
    return boundaries.cut(doc, boundaries.snap(doc, characters, words.text) + known)
