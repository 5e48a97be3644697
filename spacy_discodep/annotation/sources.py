"""Sources for edu_segmenter: functions from a Doc to the Spans of its EDUs."""

from collections.abc import Callable
from functools import partial

from spacy.tokens import Doc, Span, Token

from . import boundaries

Source = Callable[[Doc], list[Span]]

# Labels of spaCy's English models, and their Universal Dependencies counterparts.
_CLAUSES = {"acl", "acl:relcl", "advcl", "ccomp", "parataxis", "relcl"}
_CLOSING = set(",.;:!?)]}”’")


def make_sentence_edus_v1(line_paragraphs: bool = False) -> Source:
    """Make a source that gives an EDU for each sentence, cut at paragraph breaks."""
    return partial(_sentences, line_paragraphs=line_paragraphs)


def make_clause_edus_v1(line_paragraphs: bool = False) -> Source:
    """Make a source that gives an EDU for each syntactic clause, cut at paragraph breaks."""
    return partial(_clauses, line_paragraphs=line_paragraphs)


def make_span_group_edus_v1(key: str) -> Source:
    """Make a source that gives an EDU for each span of `doc.spans[key]`."""
    return partial(_span_group, key=key)


def _sentences(doc: Doc, *, line_paragraphs: bool) -> list[Span]:
    if not doc.has_annotation("SENT_START"):
        raise ValueError(
            "EDUs from sentences need sentences. Add a sentencizer, senter or parser "
            "before edu_segmenter."
        )
    paragraphs = boundaries.paragraph_starts(
        doc, doc.text, line_paragraphs=line_paragraphs
    )
    return boundaries.cut(doc, boundaries.sentence_starts(doc) + paragraphs)


def _clauses(doc: Doc, *, line_paragraphs: bool) -> list[Span]:
    if not doc.has_annotation("DEP"):
        raise ValueError(
            "EDUs from clauses need a syntactic parse. Add edu_segmenter to a pipeline "
            "that has a parser, such as en_core_web_sm."
        )
    starts = [edu.start for edu in _sentences(doc, line_paragraphs=line_paragraphs)]
    for token in filter(_heads_clause, doc):
        start, end = token.left_edge.i, token.right_edge.i + 1
        if start and doc[start - 1].dep_ == "cc":
            start -= 1
        starts += [_past_punctuation(doc, start), _past_punctuation(doc, end)]
    return boundaries.cut(doc, starts)


def _heads_clause(token: Token) -> bool:
    return token.dep_ in _CLAUSES or (
        token.dep_ == "conj" and token.pos_ in ("VERB", "AUX")
    )


def _past_punctuation(doc: Doc, i: int) -> int:
    while i < len(doc) and doc[i].text in _CLOSING:
        i += 1
    return i


def _span_group(doc: Doc, *, key: str) -> list[Span]:
    if key not in doc.spans:
        raise ValueError(
            f"EDUs are to come from doc.spans[{key!r}], but the Doc has only "
            f"{sorted(doc.spans)}. Set that group before edu_segmenter runs."
        )
    return list(doc.spans[key])
