"""Joining documents into one input, so that each layer runs once for all of them."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from ..batching import find_offsets, find_starts, join
from .base import UNKNOWN, Counts, ParserInput, ParserOutput

# The columns that hold an EDU, in the signals and in the links of a ParserOutput.
_SIGNAL_EDUS = slice(3, 4)
_LINK_EDUS = slice(2, 4)


def join_inputs(documents: Sequence[ParserInput]) -> ParserInput:
    """Lay documents end to end, on the device of their word vectors.

    Words and EDUs are numbered through. Constituents, signals and links are left out.
    """
    words = join([document.words for document in documents])
    if len(documents) == 1:
        return documents[0].to(words.device)
    counts = Counts(
        [len(document.words) for document in documents], list(map(len, documents))
    )
    heads = join([document.heads for document in documents])
    first_words = find_offsets(counts.words, counts.edus)[:, None].to(heads)
    first_edus = find_offsets(counts.edus, counts.edus).to(heads)
    units = scopes = None
    if any(document.units is not None for document in documents):
        units, scopes = _join_nesting(documents)
        scopes = scopes + first_edus[:, None]
    joined = ParserInput(
        words=words,
        edus=join([document.edus for document in documents]) + first_words,
        # Sentences and paragraphs skip some numbers, but each document opens a new one.
        positions=join([d.positions for d in documents]) + first_edus[:, None],
        clusters=join([document.clusters for document in documents]),
        heads=heads.where(heads == UNKNOWN, heads + first_edus),
        relations=join([document.relations for document in documents]),
        units=units,
        scopes=scopes,
        joins=counts,
    )
    return joined.to(words.device)


def split_output(output: ParserOutput, counts: Counts) -> list[ParserOutput]:
    """Give each document's part of the output for a joined input, on the host."""
    output = output.cpu()
    if len(counts.edus) == 1:
        return [output]
    nothing = [None] * len(counts.edus)
    heads, probabilities, attachments, relations, signals, links = output
    fields = zip(
        (heads - find_offsets(counts.edus, counts.edus)).split(counts.edus),
        probabilities.split(counts.edus),
        nothing if attachments is None else attachments.split(counts.edus),
        relations.split(counts.edus),
        nothing if signals is None else _split_rows(signals, counts, _SIGNAL_EDUS),
        nothing if links is None else _split_rows(links, counts, _LINK_EDUS),
        strict=True,
    )
    return [ParserOutput(*parts) for parts in fields]


def _join_nesting(documents: Sequence[ParserInput]) -> tuple[Tensor, Tensor]:
    """Give the units and the scopes of documents, of which only some may have them."""
    depth = max(d.units.shape[1] for d in documents if d.units is not None)
    units, scopes = [], []
    for document in documents:
        size = len(document)
        if document.units is None or document.scopes is None:
            units.append(document.edus.new_zeros(size, depth))
            scopes.append(document.edus.new_tensor([0, size]).expand(size, 2))
        else:
            units.append(pad(document.units, (0, depth - document.units.shape[1])))
            scopes.append(document.scopes)
    return join(units), join(scopes)


def _split_rows(rows: Tensor, counts: Counts, edu_columns: slice) -> Sequence[Tensor]:
    """Give each document its signals or links, with its own numbers of words and EDUs.

    rows: each starts with a range of words.
    edu_columns: those that hold an EDU, or -1 for none.
    """
    starts = rows.new_tensor([find_starts(counts.words), find_starts(counts.edus)])
    owners = torch.searchsorted(starts[0], rows[:, 0].contiguous(), right=True) - 1
    first_words, first_edus = starts[:, owners, None]
    rows = rows.clone()
    rows[:, :2] -= first_words
    rows[:, edu_columns] = (rows[:, edu_columns] - first_edus).clamp(min=-1)
    sizes = owners.bincount(minlength=len(counts.edus)).tolist()
    return rows[owners.argsort(stable=True)].split(sizes)
