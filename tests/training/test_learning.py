"""A tiny parser learns the sample trees, from random weights."""

from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_discodep.annotation.convert import doc_to_tree, tree_to_doc
from spacy_discodep.training.augment import make_join_paragraphs_v1
from spacy_discodep.trees import Tree

CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "pretrained_vectors": None,
    "width": 32,
    "depth": 1,
    "embed_size": 300,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
}


def test_saved_and_exported_parsers_know_what_they_learned(
    assert_knows, with_parser, tiny_pipeline, tiny_weights, trees
):
    assert_knows(spacy.load(tiny_pipeline), trees)
    assert_knows(with_parser(pretrained=tiny_weights), trees)


def test_encoder_can_be_a_cnn(
    assert_knows, with_parser, tmp_path, tiny_model, train, trees
):
    nlp = with_parser(model={**tiny_model, "tok2vec": CNN})
    train(nlp)
    nlp.to_disk(tmp_path)
    assert_knows(spacy.load(tmp_path), trees)


def test_tagger_fits_as_many_clusters_as_it_is_asked_for(
    tmp_path, tiny_weights, train, trees
):
    nlp = spacy.blank("en")
    nlp.add_pipe("edu_cluster_tagger", config={"pretrained": tiny_weights})
    with pytest.raises(ValueError, match="50 clusters to 26 EDUs"):
        train(nlp, steps=0)
    nlp.config["initialize"]["components"]["edu_cluster_tagger"] = {"n_clusters": 7}
    train(nlp, steps=1)
    nlp.to_disk(tmp_path)
    docs = spacy.load(tmp_path).pipe(tree.text for tree in trees)
    assert {cluster for doc in docs for cluster in doc._.edu_clusters} == set(range(7))


def test_only_adapters_change_in_the_encoder(with_parser, tiny_model, train):
    nlp = with_parser(model=tiny_model)
    train(nlp, steps=0)
    encoder = nlp.get_pipe("discourse_parser").tok2vec.shims[0].module
    base, doc = encoder.base_hash, nlp.make_doc("The roof leaks.")
    before = nlp.get_pipe("discourse_parser").tok2vec.predict([doc])[0]
    train(nlp, steps=3)
    del encoder.base_hash
    assert encoder.base_hash == base
    assert (nlp.get_pipe("discourse_parser").tok2vec.predict([doc])[0] != before).any()


@pytest.mark.parametrize("architecture", ["BiaffineParser", "DeepBiaffineParser"])
def test_added_label_changes_nothing_until_it_is_learned(
    assert_knows, with_parser, tiny_model, train, trees, tmp_path, architecture
):
    model = tiny_model | {"@architectures": f"spacy-discodep.{architecture}.v1"}
    nlp = with_parser(model=model)
    parser = nlp.get_pipe("discourse_parser")
    assert parser.add_label("early") == 1
    train(nlp, trees[:1], steps=30)
    assert (parser.add_label("late"), parser.add_label("early")) == (1, 0)
    assert_knows(nlp, trees[:1])
    tree = replace(trees[0], relations=[*trees[0].relations[:-1], "late"])
    for _ in range(30):
        nlp.update([Example(nlp.make_doc(tree.text), tree_to_doc(tree, nlp))])
    nlp.to_disk(tmp_path)
    assert_knows(spacy.load(tmp_path), [tree])


def test_get_loss_scores_the_models_output_and_predictions(
    with_parser, tiny_model, train
):
    nlp = with_parser(model=tiny_model)
    parser, examples = nlp.get_pipe("discourse_parser"), train(nlp, steps=0)
    docs = [example.predicted for example in examples]
    before, _ = parser.get_loss(examples, parser.predict(docs))
    for _ in range(5):
        scores, backprop = parser.model.begin_update(docs)
        backprop(parser.get_loss(examples, scores)[1])
        parser.finish_update(nlp._optimizer)
    assert 0 < parser.get_loss(examples, parser.predict(docs))[0] < 0.75 * before


def test_untrained_parser_says_so(with_parser, tiny_model):
    with pytest.raises(ValueError, match="no weights yet"):
        with_parser(model=tiny_model)("Some text.")


def test_trees_without_sentence_marks_still_teach_sentences(
    assert_knows, with_parser, tiny_model, train, trees
):
    nlp = with_parser(model=tiny_model)
    train(nlp, [replace(tree, sentences=None, paragraphs=None) for tree in trees])
    assert_knows(nlp, trees)


def test_constituents_are_learned_as_annotated_or_else_by_the_rule(
    with_parser, tiny_model, train, trees
):
    arcs = replace(trees[0], heads=[1, 1, 1, 1], sentences=[0] * 4, attachments=None)
    arcs = replace(arcs, relations=["a", "ROOT", "b", "c"], multinuclear=None)
    by_the_rule, annotated = [3, 0, 1, 2], [2, 0, 1, 3]
    for given, learned in (None, by_the_rule), (annotated, annotated):
        nlp = with_parser(model=tiny_model | {"span_weight": 1.0})
        train(nlp, [replace(arcs, attachments=given)], steps=30)
        assert doc_to_tree(nlp(arcs.text)).attachments == learned


def test_segmentation_alone_trains_and_scores(with_parser, tiny_model, train, trees):
    bare = [replace(t, heads=[None] * len(t), relations=[None] * len(t)) for t in trees]
    nlp = with_parser(model=tiny_model)
    scores = nlp.evaluate(
        train(nlp, [*bare, Tree("Raw text.", [], [], []), Tree("", [], [], [])])
    )
    assert (scores["edu_f"], scores["disc_uas"]) == (1.0, None)


def test_gold_tokens_may_differ_from_predicted_ones(with_parser, tiny_model):
    nlp = with_parser(model=tiny_model)
    gold = Doc(
        nlp.vocab, words=["It rains", "so", "we stay."], spaces=[True, True, False]
    )
    gold._.edus = [gold[:1], gold[1:]]
    gold._.disc_heads = [1, 1]
    gold._.disc_rels = ["cause", "ROOT"]
    examples = [Example(nlp.make_doc(gold.text), gold)]
    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["disc_las"] == 1.0


def test_augmenter_adds_a_copy_without_paragraphs():
    nlp = spacy.blank("en")
    tree = Tree(
        "One.\n\nTwo.", [(0, 4), (6, 10)], [0, 0], ["ROOT", "joint"], [0, 1], [0, 1]
    )
    example = Example(nlp.make_doc(tree.text), tree_to_doc(tree, nlp))
    same, joined = make_join_paragraphs_v1(1.0)(nlp, example)
    assert same is example
    assert doc_to_tree(joined.reference) == replace(
        tree, text="One.  Two.", paragraphs=None
    )


def test_a_new_relation_can_be_scored_but_not_trained_on(tiny_pipeline, trees):
    nlp = spacy.load(tiny_pipeline)
    nlp.config["training"]["score_weights"]["disc_likelihood"] = 1.0
    tree = replace(trees[0], relations=["new"] * len(trees[0]))
    examples = [Example(nlp.make_doc(tree.text), tree_to_doc(tree, nlp))]
    assert nlp.evaluate(examples)["disc_likelihood"] > 0.5
    with pytest.raises(ValueError, match=r"relations \['new'\] were not among"):
        nlp.update(examples)
