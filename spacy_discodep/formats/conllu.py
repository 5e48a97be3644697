"""CoNLL-U with GUM's Discourse= or DISRPT's segmentation marks, and DISRPT's .tok."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from ..trees import Tree, TreeError
from ..trees.brackets import complete
from ..trees.tree import unit_starts
from .conllu_words import Word, read_words, spacing_fields
from .nuclearity import BLANK, read_height, read_label, write_height, write_label
from .segments import Segment, assemble, resolve_head
from .source import Source

NEW_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?#\s*newdoc(\b|_id)")

_ID = re.compile(r"^#\s*newdoc[ _]id *=(.*)", re.MULTILINE)
_DISCOURSE = re.compile(r"([^:]*):(\d+)(?:->(\d+|_))?(?::([^:;]*))?(?:[:;].*)?")
# The format can't do without sentences, so this tells real ones from stand-ins.
_NO_SENTENCES = "# meta::sentences = unmarked"


def read(source: Source) -> Tree:
    words = read_words(source)
    starts = [i for i, word in enumerate(words) if word.opens_edu]
    text = source.text()
    ids = _ID.findall(text)
    id = (ids[-1].strip() or None) if ids else None
    has_sentences = _NO_SENTENCES not in text
    if not starts and not source.require_edus:
        return _unsegmented(words, id, has_sentences)
    if not starts:
        raise TreeError(
            f"no word from line {source.first_line} on opens an EDU with Discourse=, "
            "BeginSeg=Yes or Seg=B-seg."
        )
    has_paragraphs = any(word.opens_paragraph for word in words)
    after_last = Word(0, "", {}, opens_sentence=True, opens_paragraph=has_paragraphs)
    words.append(after_last)
    segments = []
    for start, end in pairwise(sorted({0, *starts, len(words) - 1})):
        segment = _read_arc(words[start])
        segment.text = "".join(word.form + word.gap for word in words[start:end])
        segment.gap = words[end - 1].gap
        segment.ends_sentence = has_sentences and words[end].opens_sentence
        segment.ends_paragraph = words[end].opens_paragraph
        segments.append(segment)
    return assemble(segments, id)


def _unsegmented(words: list[Word], id: str | None, has_sentences: bool) -> Tree:
    parts = [word.form + word.gap for word in words]
    offsets = zip(words, accumulate(map(len, parts), initial=0), strict=False)
    starts = [at for word, at in offsets if word.opens_sentence and has_sentences]
    text = "".join(parts).rstrip()
    starts = [at for at in starts if at < len(text)]
    return Tree(text, [], [], [], id=id, sentence_offsets=tuple(starts))


def read_tok(source: Source) -> Tree:
    """Read DISRPT's plain variant, in which a whole document poses as one sentence."""
    return replace(read(source), sentences=None, sentence_offsets=())


def write(tree: Tree) -> str:
    id = " ".join((tree.id or "").split())
    lines = [f"# newdoc id = {id}" if id else "# newdoc"]
    if tree.sentences is None:
        lines.append(_NO_SENTENCES)
    tree = complete(tree)
    paragraph_starts = unit_starts(tree.paragraphs)
    bounds = sorted({0, len(tree)} | unit_starts(tree.sentences) | paragraph_starts)
    for number, (first, stop) in enumerate(pairwise(bounds), 1):
        if first in paragraph_starts:
            lines.append("# newpar")
        text = tree.text[tree.edus[first][0] : tree.edus[stop - 1][1]]
        lines.append(f"# sent_id = {id.replace(' ', '_') or 'sentence'}-{number}")
        lines.append(f"# text = {' '.join(text.split())}")
        words = (
            word
            for edu in range(first, stop)
            for word in _write_words(tree, edu, edu + 1 in paragraph_starts)
        )
        for index, (form, misc) in enumerate(words, 1):
            lines.append("\t".join([str(index), form, *[BLANK] * 7, misc or BLANK]))
        lines.append("")
    return "\n".join(lines) + "\n"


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


def _write_words(
    tree: Tree, edu: int, ends_paragraph: bool
) -> Iterator[tuple[str, str]]:
    """The FORM and MISC of each run of an EDU's text between spaces."""
    start, end = tree.edus[edu]
    last_gap = tree.text[end : tree.edus[edu + 1][0]] if edu + 1 < len(tree) else " "
    words = re.findall(r"(\S+)(\s*)", tree.text[start:end] + last_gap)
    for i, (form, gap) in enumerate(words):
        misc = [f"Discourse={_write_arc(tree, edu)}"] if i == 0 else []
        misc += spacing_fields(gap, ends_paragraph and i + 1 == len(words))
        yield form, "|".join(misc)


def _write_arc(tree: Tree, edu: int) -> str:
    head = tree.heads[edu]
    label = write_label(tree, edu, separators=":|")
    # As in GUM, a satellite has no suffix, unless its name would seem to have one.
    bare = label.removesuffix("_r")
    if read_label(bare) == (bare, None):
        label = bare
    arrow = "" if head == edu else f"->{BLANK if head is None else head + 1}"
    return f"{label}:{edu + 1}{arrow}:{write_height(tree, edu)}"
