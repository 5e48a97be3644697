"""A Doc's blocks: reading them from its markup, storing them, and their attributes.

Each block is stored as a Span. Its label is its kind, with a colon and its title if it has
one. Its `kb_id` says how many places back its group is, which stays true when Docs are joined.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from spacy.tokens import Doc, Span

from ..markup import check_markup
from ..markup.layout import LayoutSpan, read_layout
from ..markup.mail import read_mail
from ..markup.outline import Outline
from ..markup.transcript import read_transcript
from ..trees.blocks import GROUPS, Block, find_parents

# The span group in which blocks are stored.
BLOCKS = "edu_blocks"
# The span group that spacy-layout fills.
LAYOUT = "layout"


def read_outline(doc: Doc, markup: str) -> Outline | None:
    """Give the structure that a Doc's markup shows, or None for plain text."""
    check_markup(markup)
    if markup == "markdown":
        # Imported on first use, since every spaCy pipeline imports this module.
        from ..markup.markdown import read_markdown

        return read_markdown(doc.text)
    if markup == "email":
        return read_mail(doc.text)
    if markup == "transcript":
        return read_transcript(doc.text)
    if markup == "layout":
        return read_layout(doc.text, _layout_spans(doc))
    return None


def write_blocks(doc: Doc, blocks: Sequence[Block]) -> None:
    """Store blocks in place of any that the Doc has.

    A token belongs to the block in which it starts, and a block without one is dropped.
    """
    doc.spans.pop(BLOCKS, None)
    if not blocks:
        return
    token_starts = doc.to_array("IDX").tolist()
    in_tokens = []
    for block in blocks:
        first = bisect_left(token_starts, block.start)
        stop = bisect_left(token_starts, block.end)
        if first < stop:
            in_tokens.append(block._replace(start=first, end=stop))
    spans = []
    for i, parent in enumerate(find_parents(in_tokens)):
        kind, first, stop, title = in_tokens[i]
        label = f"{kind}:{title}" if title else kind
        step_to_parent = "" if parent is None else str(parent - i)
        spans.append(Span(doc, first, stop, label, kb_id=step_to_parent))
    doc.spans[BLOCKS] = spans


def read_blocks(doc: Doc) -> tuple[Block, ...]:
    """Give the blocks that are stored on a Doc."""
    return tuple(_to_block(span) for span in doc.spans.get(BLOCKS, ()))


def get_kind(span: Span) -> str:
    """Give the kind of the block in which a Span starts: `span._.disc_block`."""
    block = next(_blocks_around(span), None)
    return "paragraph" if block is None or block.kind in GROUPS else block.kind


def get_headings(span: Span) -> list[str]:
    """Give the headings above a Span, from the outermost: `span._.disc_headings`."""
    sections = [block for block in _blocks_around(span) if block.kind == "section"]
    return [section.title for section in reversed(sections) if section.title]


def get_speaker(span: Span) -> str | None:
    """Give who speaks the turn in which a Span starts: `span._.disc_speaker`."""
    turns = (block for block in _blocks_around(span) if block.kind == "turn")
    return next((turn.title for turn in turns if turn.title), None)


def _layout_spans(doc: Doc) -> list[LayoutSpan]:
    if LAYOUT not in doc.spans and doc.text.strip():
        raise ValueError(
            f'The markup "layout" needs doc.spans["{LAYOUT}"], which this Doc lacks. '
            "Make the Doc with spacy-layout, and pass that to nlp()."
        )
    spans = doc.spans.get(LAYOUT, ())
    return [(span.start_char, span.end_char, span.label_) for span in spans]


def _blocks_around(span: Span) -> Iterator[Block]:
    """Yield the block and the groups that hold a Span's first word, from the innermost."""
    first = next((token.i for token in span if not token.is_space), span.start)
    stored = span.doc.spans.get(BLOCKS, ())
    i = bisect_right(stored, first, key=attrgetter("start")) - 1
    while i >= 0:
        if first < stored[i].end:
            yield _to_block(stored[i])
        step_to_parent = stored[i].kb_id_
        if not step_to_parent:
            return
        i += int(step_to_parent)


def _to_block(span: Span) -> Block:
    kind, _, title = span.label_.partition(":")
    return Block(kind, span.start_char, span.end_char, title)
