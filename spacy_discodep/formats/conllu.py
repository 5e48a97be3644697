"""CoNLL-U with GUM's Discourse= or DISRPT's segmentation marks, and DISRPT's .tok."""

import re
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path

from ..trees import Tree, TreeError
from ..trees.brackets import complete
from ..trees.signals import Signal, TreebankSignal
from ..trees.tree import unit_starts
from .conllu_tokens import keep_tokens, words_by_edu
from .conllu_words import Word, find_offsets, read_words, record_gap, write_words
from .enhanced import read_listed_signals, to_signals
from .nuclearity import BLANK, read_height, read_label, write_height, write_label
from .pdtb import read_links
from .segments import Segment, assemble, resolve_head
from .source import Source
from .unusable import shallow_corpus_error

NEW_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?#\s*newdoc(\b|_id)")

_ID = re.compile(r"^#\s*newdoc[ _]id *=(.*)", re.MULTILINE)
_DISCOURSE = re.compile(
    r"""
    (?P<label>[^:]*) : (?P<id>\d+)      # joint_m:3
    (?: -> (?P<head>\d+|_) )?           # ->2
    (?: : (?P<height>[^:;]*) )?         # :1
    (?: [:;] .* )?                      # signals, and secondary edges after a ;
    """,
    re.VERBOSE,
)
# An arc's label and numbers, such as "cause:3->1:0:0:".
_BEFORE_SIGNALS = re.compile(r"^[^:]*(:[\d>_-]*(?=:|$))*:?")
# The format can't do without sentences, so this tells real ones from stand-ins.
_NO_SENTENCES = "# meta::sentences = unmarked"
# The same goes for heights, which other tools need to rebuild constituents.
_NO_HEIGHTS = "# meta::heights = by rule"


def read(source: Source, *, has_sentences: bool = True) -> Tree:
    """Read a document of CoNLL-U, with whatever it has of EDUs, arcs, signals and links."""
    words = read_words(source, has_sentences and _NO_SENTENCES not in source.text())
    if not source.require_edus and not any(word.opens_edu for word in words):
        return keep_tokens(_read_unsegmented(source, words), words)
    segments = read_segments(source, words)
    tree = assemble(list(segments.values()), read_id(source))
    offsets = find_offsets(tree.text, words)
    signals = _read_signals(words, offsets, segments)
    tree = replace(tree, signals=signals, links=read_links(words, offsets))
    if _NO_HEIGHTS in source.text():
        tree = replace(tree, attachments=None)
    is_disrpt = any(word.has_disrpt_mark for word in words)
    return keep_tokens(tree, words) if is_disrpt else tree


def read_tok(source: Source) -> Tree:
    """Read DISRPT's plain variant, in which a whole document poses as one sentence."""
    return read(source, has_sentences=False)


def read_id(source: Source) -> str | None:
    """Give the id in a document's "# newdoc id =" comment, if it has one."""
    ids = _ID.findall(source.text())
    if not ids:
        return None
    return ids[-1].strip() or None


def read_segments(source: Source, words: list[Word]) -> dict[int, Segment]:
    """Give a document's EDUs, by the index of their first word."""
    starts = [i for i, word in enumerate(words) if word.opens_edu]
    if not starts:
        problem = f"no word from line {source.first_line} on opens an EDU"
        if any(word.has_pdtb_mark for word in words):
            raise shallow_corpus_error(f"{problem}, and only connectives are annotated")
        # A document with no connective may have no mark at all.
        if ".pdtb." in Path(source.name).name.lower():
            raise shallow_corpus_error(
                f"{problem}, and the file's name has .pdtb. in it"
            )
        raise TreeError(f"{problem} with Discourse=, BeginSeg=Yes or Seg=B-seg.")
    segments = {}
    for start, end in pairwise(sorted({0, *starts, len(words)})):
        segment = _read_arc(words[start])
        segment.text = "".join(word.form + word.gap for word in words[start:end])
        segment.gap = words[end - 1].gap
        if end < len(words):
            segment.ends_sentence = words[end].opens_sentence
            segment.ends_paragraph = words[end].opens_paragraph
        else:
            # The last EDU ends each kind of unit that the document has.
            segment.ends_sentence = any(word.opens_sentence for word in words)
            segment.ends_paragraph = any(word.opens_paragraph for word in words)
        segments[start] = segment
    return segments


def _read_arc(word: Word) -> Segment:
    """Give the segment that a word opens, with its arc but without its text."""
    if "Discourse" not in word.misc:
        return Segment(f"at line {word.line}", "")
    arc = _DISCOURSE.fullmatch(word.misc["Discourse"])
    # Only a root does without the arrow, so elsewhere its absence means damage.
    if not arc or not (arc["head"] or arc["label"].upper() == "ROOT"):
        raise TreeError(
            f"line {word.line} has Discourse={word.misc['Discourse']}, where "
            "relation:EDU->head or ROOT:EDU should be."
        )
    relation, multinuclear = read_label(arc["label"])
    head = None if arc["head"] == BLANK else resolve_head(arc["id"], arc["head"] or "0")
    height = read_height(arc["height"] or "")
    return Segment(arc["id"], "", head, relation, bool(multinuclear), height)


def _read_signals(
    words: list[Word], offsets: list[tuple[int, int]], segments: dict[int, Segment]
) -> tuple[Signal, ...]:
    """Give the markers, sources and cues that follow the arcs of Discourse=."""
    signals: list[TreebankSignal] = []
    for start, segment in segments.items():
        word = words[start]
        for i, arc in enumerate(word.misc.get("Discourse", "").split(";")):
            # Any arc after the first is a secondary edge.
            edu = segment.edu if i == 0 else None
            listed = _BEFORE_SIGNALS.sub("", arc).split("+")
            signals += read_listed_signals(
                listed, offsets, f"line {word.line}", edu=edu
            )
    return to_signals(signals)


def _read_unsegmented(source: Source, words: list[Word]) -> Tree:
    """Give a tree without EDUs, which has the document's tokens and sentences."""
    text = "".join(word.form + word.gap for word in words).rstrip()
    if not text:
        raise TreeError(f"there is no word from line {source.first_line} on.")
    words = [word for word in words if word.form]
    tokens = find_offsets(text, words)
    starts = [tokens[i][0] for i, word in enumerate(words) if word.opens_sentence]
    tree = Tree(text, [], [], [], id=read_id(source))
    return replace(tree, sentence_offsets=starts or (), token_offsets=tokens)


def write(tree: Tree) -> str:
    """Give a document of CoNLL-U, whose EDUs have both GUM's mark and DISRPT's."""
    id = _id_on_one_line(tree)
    lines = [f"# newdoc id = {id}" if id else "# newdoc"]
    if tree.sentences is None:
        lines.append(_NO_SENTENCES)
    if tree.attachments is None and tree.has_arcs:
        lines.append(_NO_HEIGHTS)

    tree = complete(tree)
    edus = words_by_edu(tree)
    paragraph_starts = unit_starts(tree.paragraphs)
    for edu, words in enumerate(edus):
        words[0].misc = {"Discourse": _write_arc(tree, edu), "Seg": "B-seg"}
        for word in words:
            ends_paragraph = word is words[-1] and edu + 1 in paragraph_starts
            record_gap(word, ends_paragraph)

    bounds = sorted({0, len(tree)} | unit_starts(tree.sentences) | paragraph_starts)
    for number, (first, stop) in enumerate(pairwise(bounds), 1):
        if first in paragraph_starts:
            lines.append("# newpar")
        text = tree.text[tree.edus[first][0] : tree.edus[stop - 1][1]]
        lines.append(f"# sent_id = {id.replace(' ', '_') or 'sentence'}-{number}")
        lines.append(f"# text = {' '.join(text.split())}")
        lines.extend(write_words(chain(*edus[first:stop]), default_misc={}))
        lines.append("")
    return "\n".join(lines) + "\n"


def write_tok(tree: Tree) -> str:
    """Give a document of DISRPT's .tok, which has only words and the starts of EDUs."""
    id, edus = _id_on_one_line(tree), words_by_edu(tree)
    for words in edus:
        words[0].misc = {"Seg": "B-seg"}
    header = f"# newdoc_id = {id}" if id else "# newdoc"
    lines = write_words(chain(*edus), default_misc={"Seg": "O"})
    return "\n".join([header, *lines]) + "\n\n"


def _id_on_one_line(tree: Tree) -> str:
    return " ".join((tree.id or "").split())


def _write_arc(tree: Tree, edu: int) -> str:
    """Give the value of Discourse=, such as "joint_m:3->2:1", or "ROOT:2:0" for a root."""
    head = tree.heads[edu]
    label = write_label(tree, edu, separators=":|", satellite_suffix="")
    if head is None:
        arrow = f"->{BLANK}"
    elif head == edu:
        arrow = ""
    else:
        arrow = f"->{head + 1}"
    return f"{label}:{edu + 1}{arrow}:{write_height(tree, edu)}"
