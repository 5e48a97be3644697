"""CoNLL-U with GUM's Discourse= or DISRPT's segmentation marks, and DISRPT's .tok."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..trees import Tree, TreeError
from ..trees.brackets import complete
from ..trees.tree import unit_starts
from .conllu_tokens import Token, keep_tokens, tokens_by_edu
from .conllu_words import Word, read_words, spacing_fields
from .nuclearity import BLANK, read_height, read_label, write_height, write_label
from .segments import Segment, assemble, resolve_head
from .source import Source

NEW_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?#\s*newdoc(\b|_id)")

_ID = re.compile(r"^#\s*newdoc[ _]id *=(.*)", re.MULTILINE)
_DISCOURSE = re.compile(r"([^:]*):(\d+)(?:->(\d+|_))?(?::([^:;]*))?(?:[:;].*)?")
# The format can't do without sentences, so this tells real ones from stand-ins.
_NO_SENTENCES = "# meta::sentences = unmarked"
# The same goes for heights, which other tools need to rebuild constituents.
_NO_HEIGHTS = "# meta::heights = by rule"
_OPENS_EDU = "Seg=B-seg"


class _Row(NamedTuple):
    """A token to write, with what MISC says of its first word and of its spacing."""

    token: Token
    marks: list[str]
    spacing: list[str]


def read(source: Source) -> Tree:
    words = read_words(source)
    if not source.require_edus and not any(word.opens_edu for word in words):
        return keep_tokens(_read_unsegmented(source, words), words)
    tree = assemble(list(read_segments(source, words).values()), read_id(source))
    if _NO_HEIGHTS in source.text():
        tree = replace(tree, attachments=None)
    is_disrpt = any(word.has_disrpt_mark for word in words)
    return keep_tokens(tree, words) if is_disrpt else tree


def read_tok(source: Source) -> Tree:
    """Read DISRPT's plain variant, in which a whole document poses as one sentence."""
    return replace(read(source), sentences=None, sentence_offsets=())


def read_id(source: Source) -> str | None:
    ids = _ID.findall(source.text())
    return (ids[-1].strip() or None) if ids else None


def read_segments(source: Source, words: list[Word]) -> dict[int, Segment]:
    """The EDUs, by the index of their first word."""
    starts = [i for i, word in enumerate(words) if word.opens_edu]
    if not starts:
        raise TreeError(
            f"no word from line {source.first_line} on opens an EDU with Discourse=, "
            "BeginSeg=Yes or Seg=B-seg."
        )
    has_sentences = _NO_SENTENCES not in source.text()
    has_paragraphs = any(word.opens_paragraph for word in words)
    after_last = Word(0, "", {}, opens_sentence=True, opens_paragraph=has_paragraphs)
    words = [*words, after_last]
    segments = {}
    for start, end in pairwise(sorted({0, *starts, len(words) - 1})):
        segment = segments[start] = _read_arc(words[start])
        segment.text = "".join(word.form + word.gap for word in words[start:end])
        segment.gap = words[end - 1].gap
        segment.ends_sentence = has_sentences and words[end].opens_sentence
        segment.ends_paragraph = words[end].opens_paragraph
    return segments


def _read_unsegmented(source: Source, words: list[Word]) -> Tree:
    parts = [word.form + word.gap for word in words]
    starts = zip(accumulate(map(len, parts), initial=0), words, strict=False)
    placed = [(start, word) for start, word in starts if word.form]
    if not placed:
        raise TreeError(f"there is no word from line {source.first_line} on.")
    sentences = [start for start, word in placed if word.opens_sentence]
    return Tree(
        "".join(parts).rstrip(),
        [],
        [],
        [],
        id=read_id(source),
        sentence_offsets=() if _NO_SENTENCES in source.text() else sentences,
        token_offsets=[(start, start + len(word.form)) for start, word in placed],
    )


def write(tree: Tree) -> str:
    id = _write_id(tree)
    lines = [f"# newdoc id = {id}" if id else "# newdoc"]
    if tree.sentences is None:
        lines.append(_NO_SENTENCES)
    if tree.attachments is None and tree.has_arcs:
        lines.append(_NO_HEIGHTS)
    tree, tokens = complete(tree), tokens_by_edu(tree)
    paragraph_starts = unit_starts(tree.paragraphs)
    bounds = sorted({0, len(tree)} | unit_starts(tree.sentences) | paragraph_starts)
    for number, (first, stop) in enumerate(pairwise(bounds), 1):
        if first in paragraph_starts:
            lines.append("# newpar")
        text = tree.text[tree.edus[first][0] : tree.edus[stop - 1][1]]
        lines.append(f"# sent_id = {id.replace(' ', '_') or 'sentence'}-{number}")
        lines.append(f"# text = {' '.join(text.split())}")
        rows = (
            row
            for edu in range(first, stop)
            for row in _edu_rows(tree, edu, tokens[edu], edu + 1 in paragraph_starts)
        )
        lines += [*_write_rows(tree.text, rows, []), ""]
    return "\n".join(lines) + "\n"


def write_tok(tree: Tree) -> str:
    id, inside = _write_id(tree), ["Seg=O"]
    rows = (
        _Row(token, inside if i else [_OPENS_EDU], [])
        for tokens in tokens_by_edu(tree)
        for i, token in enumerate(tokens)
    )
    header = f"# newdoc_id = {id}" if id else "# newdoc"
    return "\n".join([header, *_write_rows(tree.text, rows, inside)]) + "\n\n"


def _write_id(tree: Tree) -> str:
    return " ".join((tree.id or "").split())


def _read_arc(word: Word) -> Segment:
    if "Discourse" not in word.misc:
        return Segment(f"at line {word.line}", "")
    match = _DISCOURSE.fullmatch(word.misc["Discourse"])
    # Only a root does without the arrow, so elsewhere its absence means damage.
    if not match or not (match[3] or match[1].upper() == "ROOT"):
        raise TreeError(
            f"line {word.line} has Discourse={word.misc['Discourse']}, where "
            "relation:EDU->head or ROOT:EDU should be."
        )
    label, id, head = match[1], match[2], match[3] or "0"
    relation, multinuclear = read_label(label)
    head_id = None if head == BLANK else resolve_head(id, head)
    height = read_height(match[4] or "")
    return Segment(id, "", head_id, relation, bool(multinuclear), height)


def _edu_rows(
    tree: Tree, edu: int, tokens: list[Token], ends_paragraph: bool
) -> Iterator[_Row]:
    gaps = [tree.text[a.end : b.start] for a, b in pairwise(tokens)]
    is_last = edu + 1 == len(tree)
    gaps.append(" " if is_last else tree.text[tokens[-1].end : tree.edus[edu + 1][0]])
    for i, (token, gap) in enumerate(zip(tokens, gaps, strict=True)):
        marks = [] if i else [f"Discourse={_write_arc(tree, edu)}", _OPENS_EDU]
        spacing = spacing_fields(gap, ends_paragraph and i + 1 == len(tokens))
        yield _Row(token, marks, spacing)


def _write_rows(text: str, rows: Iterable[_Row], inside: list[str]) -> Iterator[str]:
    """inside: the MISC of a multiword token's later words."""

    def line(id: int | str, form: str, misc: list[str]) -> str:
        return "\t".join([str(id), form, *[BLANK] * 7, "|".join(misc) or BLANK])

    index = 1
    for (start, end, parts), marks, spacing in rows:
        if parts:
            yield line(f"{index}-{index + len(parts) - 1}", text[start:end], spacing)
            for i, part in enumerate(parts):
                yield line(index + i, part, inside if i else marks)
        else:
            yield line(index, text[start:end], marks + spacing)
        index += len(parts) or 1


def _write_arc(tree: Tree, edu: int) -> str:
    head = tree.heads[edu]
    label = write_label(tree, edu, separators=":|")
    # As in GUM, a satellite has no suffix, unless its name would seem to have one.
    bare = label.removesuffix("_r")
    if read_label(bare) == (bare, None):
        label = bare
    arrow = "" if head == edu else f"->{BLANK if head is None else head + 1}"
    return f"{label}:{edu + 1}{arrow}:{write_height(tree, edu)}"
