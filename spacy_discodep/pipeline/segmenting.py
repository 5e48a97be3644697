"""Cutting a Doc into EDUs, where the model's boundary head says that they start."""

from spacy.tokens import Doc, Span

from ..annotation import boundaries
from ..annotation.blocks import read_outline
from ..layers.options import ReadingOptions
from ..layers.words import WordVectors
from ..markup.labels import find_evident_turns
from ..markup.marks import find_marks


def segment(doc: Doc, words: WordVectors, options: ReadingOptions) -> list[Span]:
    """Give a Doc's EDUs. Each of its paragraphs, sentences and blocks starts a new one."""
    if not words:
        return []
    if words.boundaries is None:
        raise ValueError("This parser doesn't find EDUs. Put edu_segmenter before it.")
    opens_edu = words.boundaries[:, 0] > 0
    # The first word opens the first EDU, which takes in any byte-order mark before it.
    characters = set(words.starts[1:][opens_edu[1:]].tolist())
    # A speaker's name stays with the words after it.
    for turn in find_evident_turns(words.text):
        characters.difference_update(range(turn.start, turn.end + 1))
    known = boundaries.paragraph_starts(doc, line_paragraphs=options.line_paragraphs)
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
