"""Cutting a text into windows of word pieces."""

import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from spacy_discodep.annotation.normalized import read_normalized, read_tokens
from spacy_discodep.layers.hub_encoder import HubEncoder

NLP = spacy.blank("en")


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder):
    return AutoTokenizer.from_pretrained(tiny_encoder)


@pytest.fixture(scope="module")
def cutter(tokenizer):
    return HubEncoder(None, tokenizer, None).cutter


@given(st.text("abc .,\n-", max_size=300), st.integers(4, 40))
def test_windows_hold_each_piece_once_and_each_word_gets_its_pieces(
    tokenizer, cutter, text, window
):
    reading = read_normalized(NLP(text), line_paragraphs=False)
    pieces = cutter(reading, window)
    assert all(len(ids) <= window for ids in pieces.windows)
    ids = torch.cat([ids[1:-1] for ids in pieces.windows]).tolist()
    for row, (start, end) in zip(reading.rows, reading.offsets, strict=True):
        first, stop = pieces.tokens[row]
        assert (
            ids[first:stop]
            == tokenizer(text[start:end], add_special_tokens=False).input_ids
        )


def test_windows_end_where_sentences_do(tokenizer, cutter):
    pieces = cutter(read_tokens(NLP("The roof leaks because it is poor. " * 20)), 32)
    assert {tokenizer.decode(ids[-2]) for ids in pieces.windows} == {"."}
