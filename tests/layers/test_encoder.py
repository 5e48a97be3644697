import shutil

import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from spacy_discodep.annotation.normalized import read_normalized
from spacy_discodep.layers.pieces import cut_pieces
from spacy_discodep.pretrained.shipped import Shipped

NLP = spacy.blank("en")


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder):
    return AutoTokenizer.from_pretrained(tiny_encoder)


def parse_with(pretrained):
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": str(pretrained)})
    return nlp("The bakery opens at six.")


@given(st.text("abc .,\n-", max_size=300), st.integers(4, 40))
def test_windows_hold_each_piece_once_and_each_word_gets_its_own(
    tokenizer, text, window
):
    reading = read_normalized(NLP(text), line_paragraphs=False)
    pieces = cut_pieces(reading.doc, tokenizer, window)
    assert all(len(ids) <= window for ids in pieces.windows)
    ids = torch.cat([ids[1:-1] for ids in pieces.windows]).tolist()
    for row, (start, end) in zip(reading.rows, reading.offsets, strict=True):
        first, stop = pieces.tokens[row]
        assert (
            ids[first:stop]
            == tokenizer(text[start:end], add_special_tokens=False).input_ids
        )


def test_windows_end_where_sentences_do(tokenizer):
    pieces = cut_pieces(NLP("The roof leaks because it is poor. " * 20), tokenizer, 32)
    assert {tokenizer.decode(ids[-2]) for ids in pieces.windows} == {"."}


def test_encoder_can_come_from_a_local_folder(
    tmp_path, monkeypatch, tiny_weights, tiny_encoder
):
    shipped = Shipped.read(tiny_weights)
    shipped.architecture["tok2vec"]["name"] = str(tmp_path / "gone" / "tiny-bert")
    shipped.write(tmp_path / "moved.safetensors")
    with pytest.raises(OSError, match=r"connect once.*DISCODEP_ENCODERS"):
        parse_with(tmp_path / "moved.safetensors")
    monkeypatch.setenv("DISCODEP_ENCODERS", str(tiny_encoder.parent))
    assert parse_with(tmp_path / "moved.safetensors")._.edus


def test_another_encoder_of_the_same_name_is_refused(
    monkeypatch, tiny_weights, make_encoder
):
    monkeypatch.setenv("DISCODEP_ENCODERS", str(make_encoder(1).parent))
    with pytest.raises(ValueError, match="trained on another copy"):
        parse_with(tiny_weights)


def test_encoder_without_its_tokenizer_is_refused(
    tmp_path, monkeypatch, tiny_weights, tiny_encoder
):
    shutil.copytree(
        tiny_encoder, tmp_path / "tiny-bert", ignore=shutil.ignore_patterns("token*")
    )
    monkeypatch.setenv("DISCODEP_ENCODERS", str(tmp_path))
    with pytest.raises(OSError, match="Can't load the encoder"):
        parse_with(tiny_weights)


def test_damaged_weights_are_named(tmp_path):
    (tmp_path / "cut.safetensors").write_bytes(b"not weights")
    with pytest.raises(ValueError, match=r"cut\.safetensors is damaged"):
        parse_with(tmp_path / "cut.safetensors")


def test_shipped_weights_are_small_and_half_precision(root):
    files = list((root / "spacy_discodep" / "weights").glob("*.safetensors"))
    sizes = [file.stat().st_size for file in files]
    assert max(sizes) <= 12e6
    assert sum(sizes) <= 40e6
    for file in files:
        assert {t.dtype for t in Shipped.read(file.stem).tensors.values()} == {
            torch.float16
        }
