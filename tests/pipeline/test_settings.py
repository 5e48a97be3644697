"""Precisions, and heads that a user has fixed."""

import pytest
import spacy
import torch

from spacy_discodep.models.encoders.precision import has_int8

needs_int8 = pytest.mark.skipif(not has_int8(), reason="torch lacks oneDNN")


def make(pretrained, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": pretrained, **config})
    return nlp


def with_heads(nlp, heads, text="a b c d"):
    doc = nlp.make_doc(text)
    doc._.edus = [doc[i : i + 1] for i in range(len(doc))]
    doc[0].is_sent_start = True
    for token in doc[1:]:
        token.is_sent_start = False
    doc._.disc_heads = heads
    return doc


@pytest.mark.parametrize(
    "precision", [pytest.param("int8", marks=needs_int8), "bfloat16"]
)
def test_precision_is_near_float32_in_any_batch_and_after_saving(
    root, analysis, tmp_path, precision
):
    texts = [
        path.read_text("utf-8") for path in sorted(root.glob("assets/texts/[an]*"))
    ]
    nlp, exact = (
        make("general", precision=precision),
        make("general", precision="float32"),
    )
    alone = [analysis(nlp(text)) for text in texts]
    assert [analysis(doc) for doc in nlp.pipe(texts)] == alone
    _, heads, _, probabilities, _ = analysis(exact(texts[0]))
    assert alone[0][1] == heads
    assert alone[0][3] != probabilities
    assert alone[0][3] == pytest.approx(probabilities, abs=0.1)
    nlp.to_disk(tmp_path)
    assert analysis(spacy.load(tmp_path)(texts[0])) == alone[0]
    back = spacy.load(
        tmp_path, config={"components.discourse_parser.precision": "float32"}
    )
    assert back(texts[0])._.disc_probs == probabilities


def test_int8_runs_as_float32_where_torch_lacks_it(tiny_weights, monkeypatch, analysis):
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
    with pytest.warns(UserWarning, match="runs as float32"):
        doc = make(tiny_weights, precision="int8")("It rains, so we stay.")
    assert analysis(doc) == analysis(make(tiny_weights)(doc.text))


def test_bfloat16_training_learns_the_trees(tiny_model, train, trees):
    tok2vec = tiny_model["tok2vec"] | {"train_dtype": "bfloat16"}
    nlp = make(None, model=tiny_model | {"tok2vec": tok2vec})
    train(nlp, trees[:1], steps=40)
    assert nlp(trees[0].text)._.disc_heads == list(trees[0].heads)


@pytest.mark.parametrize("decoder", ["hierarchical", "eisner", "mst"])
@pytest.mark.parametrize("by_marginals", [False, True])
def test_any_one_head_is_kept_inside_a_whole_tree(tiny_weights, decoder, by_marginals):
    nlp = make(tiny_weights, keep_heads=True, decoder=decoder)
    nlp.get_pipe("discourse_parser").module.by_marginals = by_marginals
    for edu in range(4):
        for head in range(4):
            doc = nlp(with_heads(nlp, [head if i == edu else None for i in range(4)]))
            assert (doc._.disc_heads[edu], doc._.disc_probs[edu]) == (head, 1)
            assert None not in doc._.disc_heads + doc._.disc_rels
            assert doc._.disc_rels.count("ROOT") == 1


def test_heads_are_replaced_without_the_setting(tiny_weights, trees):
    nlp = make(tiny_weights)
    doc = nlp(trees[0].text)
    doc._.disc_heads = [1] * len(doc._.edus)
    assert nlp(doc)._.disc_heads == list(trees[0].heads)


def test_corrected_head_gets_a_new_relation_unless_one_is_given(tiny_weights, trees):
    nlp = make(tiny_weights, keep_heads=True)
    doc = nlp(trees[0].text)
    doc._.disc_heads = [1, 1, None, None]
    doc._.disc_rels = [None] * 4
    assert nlp(doc)._.disc_rels[0] not in (None, "ROOT")
    doc._.disc_rels = ["mine", "ROOT", None, None]
    assert nlp(doc)._.disc_rels[:2] == ["mine", "ROOT"]


@pytest.mark.parametrize(
    ("heads", "message"),
    [
        ([0, None, 2, None], "EDUs 0 and 2 are both fixed as the root"),
        ([2, 3, None, None], r"can't keep the head.*Arcs may cross.*mst"),
        ([0] + [None] * 1000, "up to 1,000 EDUs"),
    ],
)
def test_contradictory_heads_are_named(tiny_weights, heads, message):
    nlp = make(tiny_weights, keep_heads=True)
    with pytest.raises(ValueError, match=message):
        nlp(with_heads(nlp, heads, " ".join("a" * len(heads))))


def test_crossing_heads_are_kept_by_the_spanning_tree(tiny_weights):
    nlp = make(tiny_weights, keep_heads=True, decoder="mst")
    assert nlp(with_heads(nlp, [2, 3, None, None]))._.disc_heads[:2] == [2, 3]
