"""Cutting a text into chunks of bounded size, where that does least harm.

Each place has a cost: little between sections, and much inside a clause. The chunks are
those whose cuts cost least in all.
"""

import math
import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from ..trees.blocks import LEAVES, edu_kinds, edu_ranges
from ..trees.tree import Tree, unit_starts
from .statements import opens_line, sentence_starts
from .stops import ends_with_stop
from .turns import turn_starts
from .typography import LINE_END, Range, overlapping

Size = Callable[[str], float]

# What a cut costs. These first costs are close together, so that chunks are well filled.
_BEFORE_SECTION = 0.25
_BEFORE_TURN = 0.3  # Cuts on both sides of a turn cost less than any one inside it.
_BEFORE_PARAGRAPH = 1.0
_BETWEEN_ITEMS = 1.2  # Or between any two blocks of a list, a quotation or a message.
_BEFORE_LINE = 1.3
_BEFORE_SENTENCE = 2.0
_PER_LEVEL = 0.01  # For each group that is cut, so that the outer of two places wins.
# These are far apart, so that such a cut is made only where no cheaper ones would do.
_AFTER_COLON = 3.0
_BEFORE_DOUBTFUL_SENTENCE = 6.0  # The tree and the punctuation disagree.
_AFTER_HEADING = 20.0
_BEFORE_EDU = 100.0
_BEFORE_LINE_IN_EDU = 200.0
_BEFORE_SENTENCE_IN_EDU = 300.0
_BEFORE_WORD = 1_000.0
_INSIDE_WORD = 10_000.0

# In characters. A longer line of plain text is no heading.
_LONGEST_HEADING = 79


def chunk(
    tree: Tree, tokens: Sequence[Range], max_size: float, size: Size
) -> list[range]:
    """Give the chunks whose cuts cost least in all, as ranges of indices into `tokens`.

    tokens: the character ranges that are never cut, in order, less those of whitespace.
    size: a function that measures a text, in the unit of `max_size`.
    """
    if not max_size > 0:
        raise ValueError(f"max_size must be more than 0, not {max_size}.")
    token_starts = [start for start, _ in tokens]

    def tokens_in(start: int, end: int) -> range:
        return range(bisect_left(token_starts, start), bisect_left(token_starts, end))

    # Chunks are made of pieces. A piece is an EDU, or a token of one that is too large.
    pieces: list[Range] = []
    costs: list[float] = []
    for edu, cost in zip(tree.edus, cut_costs(tree), strict=True):
        edu_tokens = [tokens[i] for i in tokens_in(*edu)]
        if not edu_tokens:
            continue
        start, end = edu_tokens[0][0], edu_tokens[-1][1]
        costs.append(cost)
        if size(tree.text[start:end]) <= max_size:
            pieces.append((start, end))
        else:
            pieces += edu_tokens
            costs += [_cost_in_edu(tree.text, *pair) for pair in pairwise(edu_tokens)]
    chunks = _pack(tree.text, pieces, costs, max_size, size)
    return [tokens_in(start, end) for start, end in chunks]


def chunk_text(
    tree: Tree, tokens: Sequence[Range], max_size: float, size: Size
) -> list[Range]:
    """Give the same chunks in characters, with any token that is too large cut to fit."""

    def halve_to_fit(start: int, end: int) -> list[Range]:
        if size(tree.text[start:end]) <= max_size:
            return [(start, end)]
        if end - start == 1:
            raise ValueError(f"A size of {max_size} is too small for one character.")
        middle = (start + end) // 2
        return halve_to_fit(start, middle) + halve_to_fit(middle, end)

    chunks = []
    for run in chunk(tree, tokens, max_size, size):
        chunks += halve_to_fit(tokens[run[0]][0], tokens[run[-1]][1])
    return chunks


def column_names(tree: Tree, chunks: Sequence[Range]) -> dict[int, list[str]]:
    """Map the number of each chunk that holds part of a Markdown table to its columns.

    A chunk with several tables gets those of the first.
    """
    columns: dict[int, list[str]] = {}
    for block in tree.blocks:
        if block.kind != "table":
            continue
        header = tree.text[block.start : block.end].splitlines()[0]
        if "|" not in header:
            continue
        cells = re.split(r"(?<!\\)\|", header.lstrip("> \ufeff").strip().strip("|"))
        names = [cell.strip().replace("\\|", "|") for cell in cells]
        for number in overlapping(chunks, block.start, block.end):
            columns.setdefault(number, names)
    return columns


def cut_costs(tree: Tree) -> list[float]:
    """Give what it costs to cut before each EDU."""
    texts = tree.edu_texts
    kinds = edu_kinds(tree.blocks, tree.edus)
    sentences = sentence_starts(tree)
    paragraphs = unit_starts(tree.paragraphs)
    block_costs = _block_costs(tree)
    turns = turn_starts(tree)
    costs = [0.0] * len(tree)
    for previous, edu in pairwise(range(len(tree))):
        if edu in turns and kinds[previous] != "heading":
            costs[edu] = _BEFORE_TURN
            continue
        follows_stop = ends_with_stop(texts[previous])
        if edu in block_costs:
            cost = block_costs[edu]
        elif edu in paragraphs:
            cost = _BEFORE_PARAGRAPH
        elif edu not in sentences:
            cost = _BEFORE_DOUBTFUL_SENTENCE if follows_stop else _BEFORE_EDU
        elif opens_line(tree, edu):
            cost = _BEFORE_LINE if follows_stop else _AFTER_COLON
        else:
            cost = _BEFORE_SENTENCE if follows_stop else _BEFORE_DOUBTFUL_SENTENCE

        if kinds[previous] not in LEAVES and texts[previous].endswith(":"):
            cost = max(cost, _AFTER_COLON)
        if kinds[previous] == "heading" or _is_plain_heading(tree, previous):
            cost = max(cost, _AFTER_HEADING)
        costs[edu] = cost
    return costs


def _block_costs(tree: Tree) -> dict[int, float]:
    """Give the cost before each EDU that opens a block. It rises with what it cuts through."""
    costs: dict[int, float] = {}
    enclosing: list[tuple[str, range]] = []  # The kind and the EDUs of each open group.
    for block, edus in edu_ranges(tree.blocks, tree.edus):
        while enclosing and enclosing[-1][1].stop <= edus.start:
            enclosing.pop()
        if any(kind != "section" for kind, _ in enclosing):
            cost = _BETWEEN_ITEMS
        elif block.kind == "section":
            cost = _BEFORE_SECTION
        else:
            cost = _BEFORE_PARAGRAPH
        costs.setdefault(edus.start, cost + _PER_LEVEL * len(enclosing))
        enclosing.append((block.kind, edus))
    return costs


def _is_plain_heading(tree: Tree, edu: int) -> bool:
    """Tell whether an EDU of a text without markup is a short line with no full stop."""
    start, end = tree.edus[edu]
    return (
        not tree.blocks
        and end - start <= _LONGEST_HEADING
        and opens_line(tree, edu)
        and opens_line(tree, edu + 1)
        and not ends_with_stop(tree.text[start:end])
        and tree.relations[edu] != "joint-list"
    )


def _cost_in_edu(text: str, before: Range, after: Range) -> float:
    """Give what it costs to cut between two tokens of an EDU that is too large."""
    if before[1] == after[0]:
        return _INSIDE_WORD
    if LINE_END.search(text, before[1], after[0]):
        return _BEFORE_LINE_IN_EDU
    if ends_with_stop(text[before[0] : before[1]]):
        return _BEFORE_SENTENCE_IN_EDU
    return _BEFORE_WORD


def _pack(
    text: str,
    pieces: Sequence[Range],
    costs: Sequence[float],
    max_size: float,
    size: Size,
) -> Iterator[Range]:
    """Join pieces into the chunks that fit and whose cuts cost least.

    Measuring every possible chunk would take too long. So a chunk's size is estimated
    from those of single pieces and of pairs, and one that then proves too large is
    packed again, with less room.
    """
    sizes = [size(text[start:end]) for start, end in pieces]
    # What each piece adds to the one before it, with the space between them.
    additions = [
        size(text[previous[0] : piece[1]]) - sizes[i]
        for i, (previous, piece) in enumerate(pairwise(pieces))
    ]
    totals = [0, *accumulate(additions)]

    def estimate(first: int, last: int) -> float:
        return sizes[first] + totals[last] - totals[first]

    def pack(low: int, high: int, room: float) -> Iterator[Range]:
        earliest = []
        first = low
        for last in range(low, high):
            while first < last and estimate(first, last) > room:
                first += 1
            earliest.append(first - low)
        openings = [low + cut for cut in _cheapest_cuts(costs[low:high], earliest)]
        for first, stop in pairwise([*openings, high]):
            start, end = pieces[first][0], pieces[stop - 1][1]
            if stop - first == 1 or (actual := size(text[start:end])) <= max_size:
                yield start, end
            elif (estimated := estimate(first, stop - 1)) > 0:
                # At least a twentieth less room, so that this comes to an end.
                yield from pack(first, stop, estimated * min(max_size / actual, 0.95))
            else:
                yield from pack(first, stop, -math.inf)

    return pack(0, len(pieces), max_size)


def _cheapest_cuts(costs: Sequence[float], earliest: Sequence[int]) -> list[int]:
    """Give the pieces that open chunks, such that the sum of their costs is least.

    costs: what it costs to cut before each piece.
    earliest: for each piece, the first that a chunk ending with it may hold. These never
        fall, so the best opening is the minimum of a sliding window, which takes linear time.
    """
    window: deque[tuple[float, int]] = (
        deque()
    )  # Openings, with their rising total costs.
    best_openings = []  # For each piece, where the chunk that ends with it should open.
    best_total = 0.0
    for piece, (cost, first) in enumerate(zip(costs, earliest, strict=True)):
        total = best_total + cost
        while window and window[-1][0] >= total:
            window.pop()
        window.append((total, piece))
        while window[0][1] < first:
            window.popleft()
        best_total, opening = window[0]
        best_openings.append(opening)

    cuts = []
    stop = len(costs)
    while stop > 0:
        stop = best_openings[stop - 1]
        cuts.append(stop)
    return cuts[::-1]
