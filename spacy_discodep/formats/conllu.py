"""CoNLL-U with GUM's Discourse= or DISRPT's segmentation marks, and DISRPT's .tok."""

import re
from dataclasses import replace
from itertools import chain, pairwise

from ..trees import Tree, TreeError
from ..trees.brackets import complete
from ..trees.signals import Signal, TreebankSignal
from ..trees.tree import unit_starts
from .conllu_tokens import keep_tokens, words_by_edu
from .conllu_words import Word, find_offsets, read_words, record_gap, write_words
from .enhanced import own_signals, read_listed
from .nuclearity import BLANK, read_height, read_label, write_height, write_label
from .pdtb import read_links
from .segments import Segment, assemble, resolve_head
from .source import Source

NEW_DOCUMENT = re.compile(rb"(\xef\xbb\xbf)?#\s*newdoc(\b|_id)")

_ID = re.compile(r"^#\s*newdoc[ _]id *=(.*)", re.MULTILINE)
_DISCOURSE = re.compile(r"([^:]*):(\d+)(?:->(\d+|_))?(?::([^:;]*))?(?:[:;].*)?")
_BEFORE_SIGNALS = re.compile(r"^[^:]*(:[\d>_-]*(?=:|$))*:?")
# The format can't do without sentences, so this tells real ones from stand-ins.
_NO_SENTENCES = "# meta::sentences = unmarked"
# The same goes for heights, which other tools need to rebuild constituents.
_NO_HEIGHTS = "# meta::heights = by rule"


def read(source: Source, *, has_sentences: bool = True) -> Tree:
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
    segments = {}
    for start, end in pairwise(sorted({0, *starts, len(words)})):
        segment = segments[start] = _read_arc(words[start])
        segment.text = "".join(word.form + word.gap for word in words[start:end])
        segment.gap = words[end - 1].gap
        # The last EDU ends whatever kind of unit the document has.
        following = words[end : end + 1] or words
        segment.ends_sentence = any(word.opens_sentence for word in following)
        segment.ends_paragraph = any(word.opens_paragraph for word in following)
    return segments


def _read_signals(
    words: list[Word], offsets: list[tuple[int, int]], segments: dict[int, Segment]
) -> tuple[Signal, ...]:
    signals: list[TreebankSignal] = []
    for i, segment in segments.items():
        edu = segment.edu
        for arc in words[i].misc.get("Discourse", "").split(";"):
            listed = _BEFORE_SIGNALS.sub("", arc).split("+")
            signals += read_listed(listed, offsets, f"line {words[i].line}", edu=edu)
            edu = None  # Any arc after the first is a secondary edge.
    return own_signals(*signals)


def _read_unsegmented(source: Source, words: list[Word]) -> Tree:
    text = "".join(word.form + word.gap for word in words).rstrip()
    if not text:
        raise TreeError(f"there is no word from line {source.first_line} on.")
    words = [word for word in words if word.form]
    tokens = find_offsets(text, words)
    starts = [tokens[i][0] for i, word in enumerate(words) if word.opens_sentence]
    tree = Tree(text, [], [], [], id=read_id(source))
    return replace(tree, sentence_offsets=starts or (), token_offsets=tokens)


def write(tree: Tree) -> str:
    id = " ".join((tree.id or "").split())
    lines = [f"# newdoc id = {id}" if id else "# newdoc"]
    if tree.sentences is None:
        lines.append(_NO_SENTENCES)
    if tree.attachments is None and tree.has_arcs:
        lines.append(_NO_HEIGHTS)
    tree, words = complete(tree), words_by_edu(tree)
    paragraph_starts = unit_starts(tree.paragraphs)
    for edu, own in enumerate(words):
        own[0].misc = {"Discourse": _write_arc(tree, edu), "Seg": "B-seg"}
        for word in own:
            record_gap(word, word is own[-1] and edu + 1 in paragraph_starts)
    bounds = sorted({0, len(tree)} | unit_starts(tree.sentences) | paragraph_starts)
    for number, (first, stop) in enumerate(pairwise(bounds), 1):
        if first in paragraph_starts:
            lines.append("# newpar")
        text = tree.text[tree.edus[first][0] : tree.edus[stop - 1][1]]
        lines.append(f"# sent_id = {id.replace(' ', '_') or 'sentence'}-{number}")
        lines.append(f"# text = {' '.join(text.split())}")
        lines += [*write_words(chain(*words[first:stop]), unmarked={}), ""]
    return "\n".join(lines) + "\n"


def write_tok(tree: Tree) -> str:
    id, words = " ".join((tree.id or "").split()), words_by_edu(tree)
    for first, *_ in words:
        first.misc = {"Seg": "B-seg"}
    header = f"# newdoc_id = {id}" if id else "# newdoc"
    lines = write_words(chain(*words), unmarked={"Seg": "O"})
    return "\n".join([header, *lines]) + "\n\n"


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


def _write_arc(tree: Tree, edu: int) -> str:
    head = tree.heads[edu]
    label = write_label(tree, edu, separators=":|", satellite="")
    arrow = "" if head == edu else f"->{BLANK if head is None else head + 1}"
    return f"{label}:{edu + 1}{arrow}:{write_height(tree, edu)}"
