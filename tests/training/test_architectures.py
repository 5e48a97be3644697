"""The papers' models, with tiny sizes."""

from dataclasses import replace

import numpy
import pytest
import spacy
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

from spacy_discodep.annotation.convert import parse_trees, tree_to_doc
from spacy_discodep.decoding import right_branching
from spacy_discodep.decoding.documents import DECODERS
from spacy_discodep.models.encoders.transformer import AdaptedTransformer
from spacy_discodep.training.callbacks import make_cache_vectors_v1
from spacy_discodep.training.readers import give_edus
from spacy_discodep.trees import Tree
from spacy_discodep.trees.tree import check_heads, hide_arcs

SMALL = {"edu_width": 32, "width": 32, "arc_width": 32, "relation_width": 16}
MODELS = {
    "ncrfae": {"@architectures": "spacy-discodep.CRFAutoencoder.v1", **SMALL},
    "dmv": {"@architectures": "spacy-discodep.VariationalDMV.v1", "width": 64},
}
SEGMENTER = {"source": {"@misc": "spacy-discodep.sentence_edus.v1"}}


@pytest.fixture(params=MODELS)
def make(request, tiny_encoder):
    def make(encoder=None, **settings):
        tok2vec = {
            "@architectures": "spacy-discodep.FrozenTransformer.v1",
            "name": str(tiny_encoder),
            "window": 64,
            **(encoder or {}),
        }
        model = {"n_clusters": 12, "dropout": 0.0, "tok2vec": tok2vec, **settings}
        nlp = spacy.blank("en")
        nlp.add_pipe("sentencizer")
        nlp.add_pipe("edu_segmenter", config=SEGMENTER)
        nlp.add_pipe("edu_cluster_tagger")
        nlp.add_pipe(
            "discourse_parser", config={"model": MODELS[request.param] | model}
        )
        nlp.config["initialize"]["components"]["edu_cluster_tagger"] = {
            "n_clusters": 12
        }
        return nlp

    return make


def fit(nlp, trees, steps):
    fix_random_seed(0)
    examples = [
        give_edus(Example(nlp.make_doc(tree.text), tree_to_doc(tree, nlp)))
        for tree in trees
    ]
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.01, use_averages=False))
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer, annotates=nlp.pipe_names[:-1])
    return examples


def arcs(trees):
    return [(list(tree.heads), list(tree.relations)) for tree in trees]


def test_full_trees_are_learned_and_survive_saving(make, trees, tmp_path):
    nlp = make()
    fit(nlp, trees, 100)
    nlp.to_disk(tmp_path)
    assert arcs(parse_trees(trees, spacy.load(tmp_path))) == arcs(trees)


def test_documents_without_trees_start_right_branching(make, trees):
    nlp = make(start_epochs=100)
    fit(nlp, list(map(hide_arcs, trees)), 60)
    for tree in parse_trees(trees, nlp):
        assert tree.heads == right_branching(tree.sentences, tree.paragraphs)
        assert set(tree.relations) == {"ROOT", None}


def test_corpus_may_mix_trees_partial_trees_and_raw_text(make, trees):
    whole, *others = trees
    last = [None] * (len(others[0]) - 1)
    partial = replace(
        others[0], heads=[*last, 0], relations=[*last, "list"], probabilities=None
    )
    raw = [Tree(tree.text, [], [], []) for tree in others[1:]]
    nlp = make(start_epochs=0)
    fit(nlp, [whole, partial, *raw, Tree("", [], [], [])], 100)
    parsed, completed = parse_trees([whole, partial], nlp)
    assert arcs([parsed]) == arcs([whole])
    assert (completed.heads[-1], completed.relations[-1]) == (0, "list")


def test_learning_without_trees_raises_the_held_out_likelihood(make, trees):
    likelihoods = []
    for steps in (0, 10):
        nlp = make(start_epochs=0)
        nlp.config["training"]["score_weights"]["disc_likelihood"] = 1.0
        scores = nlp.evaluate(fit(nlp, list(map(hide_arcs, trees)), steps))
        assert scores["disc_uas"] is None
        likelihoods.append(scores["disc_likelihood"])
    assert 0 < likelihoods[0] < likelihoods[1] < 1


@pytest.mark.parametrize("decoder", DECODERS)
def test_every_decoder_gives_one_tree_with_probabilities(make, trees, decoder):
    nlp = make()
    fit(nlp, trees, 1)
    nlp.get_pipe("discourse_parser").decoder = decoder
    assert nlp("")._.edus == []
    for doc in nlp.pipe(["One.", trees[0].text]):
        check_heads(doc._.disc_heads)
        assert doc._.disc_rels.count("ROOT") == 1
        assert all(0 <= probability <= 1 for probability in doc._.disc_probs)


def test_frozen_encoder_reads_each_document_once(make, trees, tmp_path, monkeypatch):
    read = []
    run_frozen = AdaptedTransformer._run_frozen

    def note_windows(self, windows, *arguments):
        read.extend(window.tolist() for window in windows)
        return run_frozen(self, windows, *arguments)

    monkeypatch.setattr(AdaptedTransformer, "_run_frozen", note_windows)
    for _ in range(2):
        nlp = make_cache_vectors_v1(tmp_path / "vectors")(make())
        fit(nlp, trees, 3)
    windows = len(read)
    assert len(set(map(tuple, read))) == windows > 0
    nlp.to_disk(tmp_path / "saved")
    loaded = spacy.load(tmp_path / "saved")
    assert loaded(trees[0].text)._.disc_probs == nlp(trees[0].text)._.disc_probs
    assert len(read) > windows


@pytest.mark.parametrize("save_encoder", [True, False])
def test_half_precision_encoder_survives_saving(make, trees, tmp_path, save_encoder):
    nlp = make({"dtype": "bfloat16", "save_encoder": save_encoder})
    fit(nlp, trees, 1)
    nlp.to_disk(tmp_path)
    assert (
        spacy.load(tmp_path)(trees[0].text)._.disc_probs
        == nlp(trees[0].text)._.disc_probs
    )


def test_missing_edus_and_clusters_are_named(make, trees):
    nlp = make()
    fit(nlp, trees, 0)
    with pytest.raises(ValueError, match="Put edu_segmenter before"):
        nlp("Some text.", disable=["edu_segmenter"])
    with pytest.raises(ValueError, match="Put edu_cluster_tagger before"):
        nlp("Some text.", disable=["edu_cluster_tagger"])
    with pytest.raises(ValueError, match="same `n_clusters`"):
        fit(make(n_clusters=2), trees, 1)


def fu_parser(**settings):
    nlp = spacy.blank("en")
    model = {
        "@architectures": "spacy-discodep.DeepBiaffineParser.v1",
        "tok2vec": {"@architectures": "spacy-discodep.VectorsAndCharacters.v1"},
        "dropout": 0.0,
        **settings,
    }
    nlp.add_pipe("discourse_parser", config={"model": model | SMALL, "decoder": "mst"})
    return nlp


@pytest.mark.parametrize("pooling", ["ends_and_mean", "ends", "words"])
def test_fus_parser_learns_from_static_vectors_and_spelling(
    trees, train, tmp_path, pooling
):
    nlp = fu_parser(pooling=pooling)
    for word, vector in zip(
        ["the", "because", "."], numpy.eye(3, dtype="f"), strict=True
    ):
        nlp.vocab.set_vector(word, vector)
    train(nlp, steps=80)
    nlp.to_disk(tmp_path)
    texts = [Tree(tree.text, [], [], []) for tree in trees] + [Tree("", [], [], [])]
    assert arcs(parse_trees(texts, spacy.load(tmp_path))) == arcs([*trees, texts[-1]])


def test_fus_parser_asks_for_vectors(train):
    with pytest.raises(ValueError, match="needs static vectors"):
        train(fu_parser(), steps=0)
