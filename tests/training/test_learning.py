from dataclasses import replace

import pytest
import spacy
import torch
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Adam

from spacy_discodep.annotation.convert import doc_to_tree, tree_to_doc
from spacy_discodep.pipeline.clusters import edu_vectors
from spacy_discodep.pretrained.file import WeightsFile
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
LISTENER = {
    "@architectures": "spacy-transformers.TransformerListener.v1",
    "pooling": {"@layers": "reduce_mean.v1"},
}
NER = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "ner",
    "extra_state_tokens": False,
    "hidden_width": 16,
    "maxout_pieces": 2,
    "use_upper": False,
    "tok2vec": LISTENER,
}


def with_parser(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config=config)
    return nlp


def assert_knows(nlp, trees):
    for tree, doc in zip(trees, nlp.pipe(tree.text for tree in trees), strict=True):
        parsed = doc_to_tree(doc)
        for field in ("edus", "heads", "relations", "sentences"):
            assert list(getattr(parsed, field)) == list(getattr(tree, field))


def test_saved_and_exported_parsers_know_what_they_learned(
    tiny_pipeline, tiny_weights, trees
):
    assert_knows(spacy.load(tiny_pipeline), trees)
    assert_knows(with_parser(pretrained=tiny_weights), trees)


def test_encoder_can_be_a_cnn(tmp_path, tiny_model, train, trees):
    nlp = with_parser(model={**tiny_model, "tok2vec": CNN})
    train(nlp)
    nlp.to_disk(tmp_path)
    assert_knows(spacy.load(tmp_path), trees)


def test_components_can_listen_to_one_transformer(
    tmp_path, tiny_encoder, tiny_model, train, trees
):
    nlp = spacy.blank("en")
    transformer = nlp.add_pipe(
        "transformer", config={"model": {"name": str(tiny_encoder)}}
    )
    nlp.add_pipe("edu_segmenter")
    nlp.add_pipe(
        "discourse_parser", config={"model": {**tiny_model, "tok2vec": LISTENER}}
    )
    # Last, so that the transformer learns only if the tagger passes the gradient on.
    nlp.add_pipe("edu_cluster_tagger", config={"model": LISTENER})
    nlp.config["initialize"]["components"]["edu_cluster_tagger"] = {"n_clusters": 3}
    train(nlp, steps=0)
    assert {c for tree in trees for c in nlp(tree.text)._.edu_clusters} <= {0, 1, 2}
    weight = transformer.model.transformer.embeddings.word_embeddings.weight
    before = weight.clone()
    train(nlp)
    assert not torch.equal(weight, before)
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert_knows(loaded, trees)
    assert loaded(trees[0].text)._.edu_clusters == nlp(trees[0].text)._.edu_clusters


def test_tagger_fits_its_own_clusters(tmp_path, tiny_weights, train, trees):
    nlp = spacy.blank("en")
    nlp.add_pipe("edu_cluster_tagger", config={"pretrained": tiny_weights})
    with pytest.raises(ValueError, match="50 clusters to 26 EDUs"):
        train(nlp, steps=0)
    nlp.config["initialize"]["components"]["edu_cluster_tagger"] = {"n_clusters": 7}
    train(nlp, steps=1)
    nlp.to_disk(tmp_path)
    docs = spacy.load(tmp_path).pipe(tree.text for tree in trees)
    assert {cluster for doc in docs for cluster in doc._.edu_clusters} == set(range(7))


def test_only_adapters_change_in_the_encoder(tiny_model, train):
    nlp = with_parser(model=tiny_model)
    train(nlp, steps=0)
    encoder = nlp.get_pipe("discourse_parser").tok2vec.shims[0].module
    base, doc = encoder.base_hash, nlp.make_doc("The roof leaks.")
    before = nlp.get_pipe("discourse_parser").tok2vec.predict([doc])[0]
    train(nlp, steps=3)
    del encoder.base_hash
    assert encoder.base_hash == base
    assert (nlp.get_pipe("discourse_parser").tok2vec.predict([doc])[0] != before).any()


@pytest.mark.parametrize("by_initialize_block", [True, False])
def test_training_goes_on_from_shipped_weights_with_new_labels(
    tmp_path, tiny_model, tiny_weights, train, trees, by_initialize_block
):
    renamed = [
        replace(tree, relations=[r.replace("cause", "why") for r in tree.relations])
        for tree in trees
    ]
    if by_initialize_block:
        nlp = with_parser(model=tiny_model)
        nlp.config["initialize"]["components"]["discourse_parser"] = {
            "pretrained": tiny_weights
        }
    else:
        nlp = with_parser(pretrained=tiny_weights)
    train(nlp, renamed, steps=0)
    assert {"cause", "why"} < set(nlp.pipe_labels["discourse_parser"])
    assert nlp.meta["license"] == "CC0 1.0"
    assert_knows(nlp, trees)
    train(nlp, renamed, steps=50)
    nlp.to_disk(tmp_path)
    assert_knows(spacy.load(tmp_path), renamed)


def test_training_on_keeps_all_relations_unless_others_are_listed(
    pipeline, train, trees
):
    nlp = pipeline()
    labels = nlp.pipe_labels["discourse_parser"]
    train(nlp, trees[:1], steps=0)
    assert nlp.pipe_labels["discourse_parser"] == labels
    listed = sorted(set(trees[0].relations))
    nlp.config["initialize"]["components"]["discourse_parser"] = {"labels": listed}
    train(nlp, trees[:1], steps=0)
    assert nlp.pipe_labels["discourse_parser"] == listed != labels
    assert_knows(nlp, trees[:1])


@pytest.mark.parametrize("renamed", [False, True])
def test_another_set_of_labels_need_not_outgrow_the_starts(
    pipeline, train, trees, renamed
):
    first = trees[0]
    names = [r if r == "ROOT" or not renamed else f"my-{r}" for r in first.relations]
    nlp = pipeline()
    train(nlp, [replace(first, relations=names)], steps=0)
    bias = nlp.get_pipe("discourse_parser").module.relations.output.bias
    labels = nlp.get_pipe("discourse_parser").labels
    assert (bias[labels.index("purpose")] < -5) == renamed
    assert all(bias[labels.index(name)] > -5 for name in names[1:])


def test_training_on_drops_the_temperatures_and_the_centroids(
    pipeline, tiny_weights, train, trees, tmp_path
):
    file = WeightsFile.read(tiny_weights)
    file.architecture |= {"temperature": 3.0, "relation_temperature": 2.0}
    file.write(tmp_path / "warm.safetensors")
    nlp = pipeline(pretrained=str(tmp_path / "warm.safetensors"))
    module = nlp.get_pipe("discourse_parser").module
    assert (module.temperature, module.relation_temperature) == (3, 2)
    train(nlp, steps=1)
    nlp.to_disk(tmp_path / "trained")
    for trained in nlp, spacy.load(tmp_path / "trained"):
        module = trained.get_pipe("discourse_parser").module
        assert (module.temperature, module.relation_temperature) == (1, 1)
        trained.add_pipe("edu_cluster_tagger")
        with pytest.raises(ValueError, match="its encoder was trained since"):
            trained(trees[0].text)


def test_tagger_fits_its_centroids_again_as_its_encoder_learns(
    pipeline, train, trees, tmp_path
):
    nlp = pipeline("edu_cluster_tagger", "discourse_parser")
    nlp.config["initialize"]["components"]["edu_cluster_tagger"] = {"n_clusters": 1}
    examples = train(nlp, steps=5)
    nlp.to_disk(tmp_path)
    tagger = spacy.load(tmp_path).get_pipe("edu_cluster_tagger")
    docs = [example.reference for example in examples]
    vectors = map(edu_vectors, (doc._.edus for doc in docs), tagger.encode(docs))
    mean = torch.cat(list(vectors)).mean(0, keepdim=True)
    torch.testing.assert_close(torch.tensor(tagger.centroids), mean)


@pytest.mark.parametrize("architecture", ["BiaffineParser", "DeepBiaffineParser"])
def test_added_label_changes_nothing_until_it_is_learned(
    tiny_model, train, trees, tmp_path, architecture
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


def test_get_loss_scores_the_models_output_and_predictions(tiny_model, train):
    nlp = with_parser(model=tiny_model)
    parser, examples = nlp.get_pipe("discourse_parser"), train(nlp, steps=0)
    docs = [example.predicted for example in examples]
    before, _ = parser.get_loss(examples, parser.predict(docs))
    for _ in range(5):
        scores, backprop = parser.model.begin_update(docs)
        backprop(parser.get_loss(examples, scores)[1])
        parser.finish_update(nlp._optimizer)
    assert 0 < parser.get_loss(examples, parser.predict(docs))[0] < 0.75 * before


def test_parser_and_ner_listen_to_one_transformer(
    tmp_path, tiny_encoder, tiny_model, trees
):
    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": {"name": str(tiny_encoder)}})
    nlp.add_pipe(
        "discourse_parser", config={"model": tiny_model | {"tok2vec": LISTENER}}
    )
    nlp.add_pipe("ner", config={"model": NER})
    examples = [Example(nlp.make_doc(t.text), tree_to_doc(t, nlp)) for t in trees]
    for example in examples:
        example.reference.ents = [Span(example.reference, 1, 2, "SECOND")]
    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.005, use_averages=False))
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert loaded.get_pipe("transformer").listening_components == [
        "discourse_parser",
        "ner",
    ]
    assert_knows(loaded, trees)
    assert [(ent.start, ent.label_) for ent in loaded(trees[0].text).ents] == [
        (1, "SECOND")
    ]


def test_initialize_without_examples_keeps_shipped_weights(tiny_weights, trees):
    nlp = spacy.blank("en")
    for name in ("edu_segmenter", "edu_cluster_tagger", "discourse_parser"):
        nlp.add_pipe(name, config={"pretrained": tiny_weights})
    nlp.initialize()
    assert_knows(nlp, trees)


def test_shipped_weights_must_fit_the_model(tiny_model, tiny_weights, train):
    nlp = with_parser(model={**tiny_model, "width": 16})
    nlp.config["initialize"]["components"]["discourse_parser"] = {
        "pretrained": tiny_weights
    }
    with pytest.raises(ValueError, match="don't fit this architecture"):
        train(nlp, steps=0)


def test_untrained_parser_says_so(tiny_model):
    with pytest.raises(ValueError, match="no weights yet"):
        with_parser(model=tiny_model)("Some text.")


def test_trees_without_sentence_marks_still_teach_sentences(tiny_model, train, trees):
    nlp = with_parser(model=tiny_model)
    train(nlp, [replace(tree, sentences=None, paragraphs=None) for tree in trees])
    assert_knows(nlp, trees)


def test_constituents_are_learned_as_annotated_or_else_by_the_rule(
    tiny_model, train, trees
):
    arcs = replace(trees[0], heads=[1, 1, 1, 1], sentences=[0] * 4, attachments=None)
    arcs = replace(arcs, relations=["a", "ROOT", "b", "c"], multinuclear=None)
    for given, learned in (None, [3, 0, 1, 2]), ([2, 0, 1, 3], [2, 0, 1, 3]):
        nlp = with_parser(model=tiny_model | {"span_weight": 1.0})
        train(nlp, [replace(arcs, attachments=given)], steps=30)
        assert doc_to_tree(nlp(arcs.text)).attachments == learned


def test_a_run_may_add_parts_that_its_start_lacks(tiny_model, tiny_weights, trees):
    nlp = with_parser(model=tiny_model | {"span_weight": 1.0, "boundary_lstm": True})
    parser = nlp.get_pipe("discourse_parser")
    docs = [tree_to_doc(tree, nlp) for tree in trees]
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs]
    parser.initialize(lambda: examples, nlp=nlp, pretrained=tiny_weights)
    ours = parser.module.state_dict()
    start = WeightsFile.read(tiny_weights).part("parser.")
    assert all(ours[name].equal(weight) for name, weight in start.items())
    added = {name.split(".")[0] for name in ours.keys() - start.keys()}
    assert added == {"boundaries", "spans"}


@pytest.mark.parametrize("rank", [1, 2, 5])
def test_a_run_may_change_the_rank_of_its_adapters(
    tiny_model, tiny_weights, train, rank
):
    tok2vec = tiny_model["tok2vec"] | {"rank": rank}
    nlp = with_parser(model=tiny_model | {"tok2vec": tok2vec})
    nlp.config["initialize"]["components"]["discourse_parser"] = {
        "pretrained": tiny_weights
    }
    train(nlp, steps=0)
    ours = nlp.get_pipe("discourse_parser").tok2vec.shims[0].get_trained()
    start = WeightsFile.read(tiny_weights).part("encoder.")
    layers = [name.removesuffix("up") for name in start if name.endswith(".up")]
    assert layers
    for layer in layers:
        whole = start[layer + "up"] @ start[layer + "down"]
        error = (ours[layer + "up"] @ ours[layer + "down"] - whole).norm()
        # No matrix of that rank is closer than this (Eckart and Young).
        least = torch.linalg.svdvals(whole)[rank:].norm()
        assert error.item() == pytest.approx(least.item(), abs=1e-4)
        assert ours[layer + "down"].norm(dim=1).count_nonzero() == rank


def test_segmentation_alone_trains_and_scores(tiny_model, train, trees):
    bare = [replace(t, heads=[None] * len(t), relations=[None] * len(t)) for t in trees]
    nlp = with_parser(model=tiny_model)
    scores = nlp.evaluate(
        train(nlp, [*bare, Tree("Raw text.", [], [], []), Tree("", [], [], [])])
    )
    assert (scores["edu_f"], scores["disc_uas"]) == (1.0, None)


def test_gold_tokens_may_differ_from_predicted_ones(tiny_model):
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
