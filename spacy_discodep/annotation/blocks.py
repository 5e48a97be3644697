"""A Doc's blocks: reading them from its markup, storing them, and their attributes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter

from spacy.tokens import Doc, Span

from ..markup import check_markup
from ..markup.layout import read_layout
from ..markup.mail import read_mail
from ..markup.outline import Outline
from ..trees.blocks import GROUPS, Block, find_parents

BLOCKS = "edu_blocks"
LAYOUT = "layout"


def read_outline(doc: Doc, markup: str) -> Outline | None:
    """The structure that the Doc's markup gives it. Plain text has none."""
    check_markup(markup)
    if markup == "markdown":
        # On first use: every spaCy pipeline imports this module.
        from ..markup.markdown import read_markdown

        return read_markdown(doc.text)
    if markup == "email":
        return read_mail(doc.text)
    if markup == "layout":
        if LAYOUT not in doc.spans and doc.text.strip():
            raise ValueError(
                f'The markup "layout" needs doc.spans["{LAYOUT}"], which this Doc lacks. '
                "Make the Doc with spacy-layout, and pass that to nlp()."
            )
        found = doc.spans.get(LAYOUT, ())
        spans = [(s.start_char, s.end_char, s.label_) for s in found]
        return read_layout(doc.text, spans)
    return None


def write_blocks(doc: Doc, blocks: Sequence[Block]) -> None:
    """Store blocks in place of any that the Doc has. A token belongs where it starts."""
    doc.spans.pop(BLOCKS, None)
    if not blocks:
        return
    starts = doc.to_array("IDX").tolist()
    blocks = [
        block._replace(start=first, end=stop)
        for block in blocks
        if (first := bisect_left(starts, block.start))
        < (stop := bisect_left(starts, block.end))
    ]
    spans, parents = [], find_parents(blocks)
    for i, (kind, start, end, title) in enumerate(blocks):
        link = "" if (parent := parents[i]) is None else str(parent - i)
        label = f"{kind}:{title}" if title else kind
        spans.append(Span(doc, start, end, label, kb_id=link))
    doc.spans[BLOCKS] = spans


def read_blocks(doc: Doc) -> tuple[Block, ...]:
    return tuple(map(_to_block, doc.spans.get(BLOCKS, ())))


def get_kind(span: Span) -> str:
    block = next(_blocks_around(span), None)
    return "paragraph" if block is None or block.kind in GROUPS else block.kind


def get_headings(span: Span) -> list[str]:
    return [block.title for block in _blocks_around(span) if block.title][::-1]


def _blocks_around(span: Span) -> Iterator[Block]:
    """Those that hold a Span's first token other than whitespace, innermost first."""
    first = next((token.i for token in span if not token.is_space), span.start)
    group = span.doc.spans.get(BLOCKS, ())
    i = bisect_right(group, first, key=attrgetter("start")) - 1
    while i >= 0:
        if first < group[i].end:
            yield _to_block(group[i])
        i = i + int(group[i].kb_id_) if group[i].kb_id_ else -1


def _to_block(span: Span) -> Block:
    kind, _, title = span.label_.partition(":")
    return Block(kind, span.start_char, span.end_char, title)
