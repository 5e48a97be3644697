"""Pipelines whose language is not English."""

import shutil
import warnings

import pytest
import spacy

from spacy_discodep.pipeline.tokens import split_unspaced_scripts

GERMAN = "Wir blieben zu Hause, weil es regnete."


@pytest.fixture
def shipped(tiny_weights, tmp_path, monkeypatch):
    """The tiny model, under two of the shipped names."""
    for name in ("general", "multilingual"):
        shutil.copy(tiny_weights, tmp_path / f"{name}.safetensors")
    monkeypatch.setattr("spacy_discodep.pretrained.names._FOLDER", tmp_path)


@pytest.fixture(scope="module")
def multilingual():
    return make("xx", "multilingual")


def make(lang, pretrained=None):
    nlp = spacy.blank(lang)
    nlp.add_pipe("edu_segmenter")
    nlp.add_pipe("discourse_parser", config={"pretrained": pretrained})
    return nlp


def count_warnings(nlp):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        nlp(GERMAN), list(nlp.pipe([GERMAN] * 3, batch_size=1))
    return sum('Set `pretrained` to "multilingual"' in str(w.message) for w in caught)


@pytest.mark.parametrize(
    ("lang", "pretrained", "expected"),
    [("de", None, 1), ("en", None, 0), ("xx", None, 0), ("de", "multilingual", 0)],
)
def test_an_english_model_warns_once_in_another_language(
    shipped, lang, pretrained, expected
):
    assert count_warnings(make(lang, pretrained)) == expected


def test_a_model_that_was_trained_in_a_language_does_not_warn(shipped, train, tmp_path):
    train(nlp := make("de"), steps=1)
    nlp.to_disk(tmp_path / "trained")
    assert count_warnings(spacy.load(tmp_path / "trained")) == 0


@pytest.mark.parametrize(
    "tokens",
    [
        ["下", "雨", "。", "2024", "年", "，", "AI", "来", "了"],
        ["雨", "だ", "、", "カ", "サ"],
        ["ที่", "นี่"],
    ],
)
def test_multilingual_can_cut_scripts_without_spaces(shipped, tokens, tmp_path):
    make("xx", "multilingual").to_disk(tmp_path / "saved")
    for nlp in make("xx", "multilingual"), spacy.load(tmp_path / "saved"):
        assert [token.text for token in nlp("".join(tokens))] == tokens


@pytest.mark.parametrize(
    "edus",
    [
        ["如果明天下雨，", "比赛就会取消。"],
        ["Если пойдёт дождь, ", "матч отменят."],
        # No treebank taught it Dutch.
        ["Als het morgen regent, ", "wordt de wedstrijd afgelast."],
    ],
)
@pytest.mark.slow
def test_the_shipped_model_finds_a_condition(multilingual, edus):
    doc = multilingual("".join(edus))
    assert [edu.text_with_ws for edu in doc._.edus] == edus
    assert doc._.disc_rels == ["contingency-condition", "ROOT"]


def test_other_tokens_and_other_models_tokenisers_stay_as_they_are(shipped):
    text = "Don't re-enter (at 3.50 €), см. стр. 5!"
    nlp, plain = make("en", "multilingual"), spacy.blank("en")
    assert [t.text for t in nlp(text)] == [t.text for t in plain(text)]
    assert len(make("en").make_doc("下雨了")) == 1
    rules = nlp.tokenizer.infix_finditer
    split_unspaced_scripts(nlp.tokenizer)
    assert nlp.tokenizer.infix_finditer == rules


def test_train_starts_from_multilingual_in_another_language(
    shipped, discodep, root, tmp_path
):
    treebank = root / "assets" / "treebank"
    discodep("train", treebank, "--lang", "de", "--steps", 1, "-o", tmp_path / "mine")
    settings = spacy.load(tmp_path / "mine").get_pipe_config("discourse_parser")
    assert settings["pretrained"] == "multilingual"
