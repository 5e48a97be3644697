"""Cutting a text into chunks of bounded size, where that does least harm."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from ..trees.blocks import LEAVES, edu_kinds, edu_ranges
from ..trees.tree import Tree, unit_starts
from .statements import opens_line, sentence_starts
from .typography import LINE_END, Range, ends_sentence

Size = Callable[[str], float]

# What a cut costs. The first few are close, so that chunks are well filled. The others
# are far apart, so that one is made only where no number of cheaper ones would do.
_SECTION, _PARAGRAPH, _IN_GROUP, _LINE, _SENTENCE = 0.25, 1.0, 1.2, 1.3, 2.0
_AFTER_COLON, _DOUBTFUL_SENTENCE, _AFTER_HEADING = 3.0, 6.0, 20.0
_EDU, _LINE_IN_EDU, _SENTENCE_IN_EDU, _WORD, _TOKEN = 100.0, 200.0, 300.0, 1e3, 1e4


def chunk(
    tree: Tree, tokens: Sequence[Range], max_size: float, size: Size
) -> list[range]:
    """The chunks, as indices into `tokens`, whose cuts cost least in all.

    tokens: the character ranges that are never cut, in order, less those of whitespace.
    """
    if not max_size > 0:
        raise ValueError(f"max_size must be more than 0, not {max_size}.")
    starts = [start for start, _ in tokens]
    # A piece is an EDU, or a token of one that is too large.
    pieces: list[Range] = []
    costs: list[float] = []
    for (start, end), cost in zip(tree.edus, cut_costs(tree), strict=True):
        own = tokens[bisect_left(starts, start) : bisect_left(starts, end)]
        if not own:
            continue
        whole = own[0][0], own[-1][1]
        if size(tree.text[slice(*whole)]) <= max_size:
            own = [whole]
        pieces += own
        costs += [cost, *(_inner_cost(tree.text, a, b) for a, b in pairwise(own))]
    return [
        range(bisect_left(starts, start), bisect_left(starts, end))
        for start, end in _pack(tree.text, pieces, costs, max_size, size)
    ]


def chunk_text(
    tree: Tree, tokens: Sequence[Range], max_size: float, size: Size
) -> list[Range]:
    """The same chunks in characters, with any token that is too large cut to fit."""

    def fit(start: int, end: int) -> list[Range]:
        if size(tree.text[start:end]) <= max_size:
            return [(start, end)]
        if end - start == 1:
            raise ValueError(f"A size of {max_size} is too small for one character.")
        return fit(start, middle := (start + end) // 2) + fit(middle, end)

    found = chunk(tree, tokens, max_size, size)
    return [part for i in found for part in fit(tokens[i[0]][0], tokens[i[-1]][1])]


def column_names(tree: Tree, chunks: Sequence[Range]) -> dict[int, list[str]]:
    """For each chunk that holds part of a Markdown table, the columns of the first."""
    starts, ends = [start for start, _ in chunks], [end for _, end in chunks]
    found = {}
    for kind, start, end, _ in reversed(tree.blocks):
        if kind == "table" and "|" in (head := tree.text[start:end].splitlines()[0]):
            cells = re.split(r"(?<!\\)\|", head.lstrip("> \ufeff").strip().strip("|"))
            for number in range(bisect_right(ends, start), bisect_left(starts, end)):
                found[number] = [cell.strip().replace("\\|", "|") for cell in cells]
    return found


def cut_costs(tree: Tree) -> list[float]:
    """What it costs to cut before each EDU."""
    texts, kinds = tree.edu_texts, edu_kinds(tree.blocks, tree.edus)
    sentences, paragraphs = sentence_starts(tree), unit_starts(tree.paragraphs)
    structure = _structure_costs(tree)
    costs = [0.0] * len(tree)
    for edu in range(1, len(tree)):
        last = edu - 1
        if edu in structure or edu in paragraphs:
            cost = structure.get(edu, _PARAGRAPH)
        elif edu not in sentences:
            cost = _DOUBTFUL_SENTENCE if ends_sentence(texts[last]) else _EDU
        elif ends_sentence(texts[last]):
            cost = _LINE if opens_line(tree, edu) else _SENTENCE
        else:
            cost = _AFTER_COLON if opens_line(tree, edu) else _DOUBTFUL_SENTENCE
        if kinds[last] not in LEAVES and texts[last].endswith(":"):
            cost = max(cost, _AFTER_COLON)
        if kinds[last] == "heading" or (not tree.blocks and _is_heading(tree, last)):
            cost = max(cost, _AFTER_HEADING)
        costs[edu] = cost
    return costs


def cheapest_cuts(costs: Sequence[float], firsts: Sequence[int]) -> list[int]:
    """The pieces that open chunks, such that the sum of their costs is least.

    firsts: for each piece, the first that a chunk ending with it may hold. They never
        fall, so the best opening is the minimum of a sliding window.
    """
    window: deque[tuple[float, int]] = deque()
    openings, best = [], 0.0
    for piece, (cost, first) in enumerate(zip(costs, firsts, strict=True)):
        while window and window[-1][0] >= best + cost:
            window.pop()
        window.append((best + cost, piece))
        while window[0][1] < first:
            window.popleft()
        best, opening = window[0]
        openings.append(opening)
    cuts = [len(costs)]
    while cuts[-1]:
        cuts.append(openings[cuts[-1] - 1])
    return cuts[:0:-1]


def _pack(
    text: str, pieces: Sequence[Range], costs: Sequence[float], limit: float, size: Size
) -> Iterator[Range]:
    """Measuring every possible chunk would take too long. So sizes are added up, from
    each piece and each pair, and a chunk that then proves too large is packed again.
    """
    own = [size(text[start:end]) for start, end in pieces]
    growth = [
        size(text[a[0] : b[1]]) - own[i] for i, (a, b) in enumerate(pairwise(pieces))
    ]
    totals = [0, *accumulate(growth)]

    def pack(low: int, high: int, budget: float) -> Iterator[Range]:
        firsts, first = [], low
        for last in range(low, high):
            while first < last and own[first] + totals[last] - totals[first] > budget:
                first += 1
            firsts.append(first - low)
        cuts = [low + cut for cut in cheapest_cuts(costs[low:high], firsts)]
        for a, b in pairwise([*cuts, high]):
            start, end = pieces[a][0], pieces[b - 1][1]
            if b - a == 1 or (actual := size(text[start:end])) <= limit:
                yield start, end
            else:
                estimate = own[a] + totals[b - 1] - totals[a]
                smaller = estimate * min(limit / actual, 0.95)
                yield from pack(a, b, smaller if estimate > 0 else -math.inf)

    return pack(0, len(pieces), limit)


def _inner_cost(text: str, before: Range, after: Range) -> float:
    """What it costs to cut between two tokens of an EDU that is too large."""
    if before[1] == after[0]:
        return _TOKEN
    if LINE_END.search(text, before[1], after[0]):
        return _LINE_IN_EDU
    return _SENTENCE_IN_EDU if ends_sentence(text[slice(*before)]) else _WORD


def _structure_costs(tree: Tree) -> dict[int, float]:
    """The cost before each EDU that opens a block. It rises with what it cuts through."""
    costs: dict[int, float] = {}
    around: list[tuple[str, range]] = []
    for block, own in edu_ranges(tree.blocks, tree.edus):
        while around and around[-1][1].stop <= own.start:
            around.pop()
        if any(kind != "section" for kind, _ in around):
            cost = _IN_GROUP
        else:
            cost = _SECTION if block.kind == "section" else _PARAGRAPH
        costs.setdefault(own.start, cost + 0.01 * len(around))
        around.append((block.kind, own))
    return costs


def _is_heading(tree: Tree, edu: int) -> bool:
    """In plain text, a short line of its own without a full stop."""
    start, end = tree.edus[edu]
    return (
        end - start < 80
        and opens_line(tree, edu)
        and opens_line(tree, edu + 1)
        and not ends_sentence(tree.text[start:end])
        and tree.relations[edu] != "joint-list"
    )
