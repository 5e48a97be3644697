"""Word vectors from spelling alone."""

from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor, nn

from ..lstm import summarize_lstm


class CharacterLSTM(nn.Module):
    """Gives each word the two last states of a BiLSTM over its characters.

    It reads them as UTF-8 bytes, so that no character is unknown.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(256, width)
        self.lstm = nn.LSTM(width, width // 2, bidirectional=True)

    def forward(self, documents: Sequence[Sequence[str]]) -> list[Tensor]:
        """Give the vectors [words, width] of each document's words."""
        if not self.training and len(documents) > 1:
            # So that a document's vectors are the same in any batch.
            return [self([document])[0] for document in documents]
        # Each word is read once. The space keeps the batch from being empty.
        distinct = dict.fromkeys(chain([" "], *documents))
        rows = {word: row for row, word in enumerate(distinct)}
        spellings = [word.encode() for word in rows]
        lengths = list(map(len, spellings))
        device = self.embed.weight.device
        characters = self.embed(torch.tensor(list(b"".join(spellings)), device=device))
        vectors = summarize_lstm(self.lstm, characters, lengths)
        return [vectors[[rows[word] for word in words]] for words in documents]
