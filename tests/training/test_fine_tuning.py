"""Training on from pretrained weights."""

from dataclasses import replace

import pytest
import spacy
import torch
from spacy.training import Example

from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.pipeline.clusters import edu_vectors
from spacy_discodep.pretrained.file import WeightsFile


@pytest.mark.parametrize("by_initialize_block", [True, False])
def test_training_goes_on_from_shipped_weights_with_new_labels(
    assert_knows,
    with_parser,
    tmp_path,
    tiny_model,
    tiny_weights,
    train,
    trees,
    by_initialize_block,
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
    assert_knows, pipeline, train, trees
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
def test_unused_relations_start_behind_only_if_the_corpus_has_other_labels(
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


def test_initialize_without_examples_keeps_shipped_weights(
    assert_knows, tiny_weights, trees
):
    nlp = spacy.blank("en")
    for name in ("edu_segmenter", "edu_cluster_tagger", "discourse_parser"):
        nlp.add_pipe(name, config={"pretrained": tiny_weights})
    nlp.initialize()
    assert_knows(nlp, trees)


def test_shipped_weights_must_fit_the_model(
    with_parser, tiny_model, tiny_weights, train
):
    nlp = with_parser(model={**tiny_model, "width": 16})
    nlp.config["initialize"]["components"]["discourse_parser"] = {
        "pretrained": tiny_weights
    }
    with pytest.raises(ValueError, match="don't fit this architecture"):
        train(nlp, steps=0)


def test_a_run_may_add_parts_that_its_start_lacks(
    with_parser, tiny_model, tiny_weights, trees
):
    nlp = with_parser(model=tiny_model | {"span_weight": 1.0, "boundary_lstm": True})
    parser = nlp.get_pipe("discourse_parser")
    docs = [tree_to_doc(tree, nlp) for tree in trees]
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs]
    parser.initialize(lambda: examples, nlp=nlp, pretrained=tiny_weights)
    weights = parser.module.state_dict()
    start = WeightsFile.read(tiny_weights).part("parser.")
    assert all(weights[name].equal(weight) for name, weight in start.items())
    added = {name.split(".")[0] for name in weights.keys() - start.keys()}
    assert added == {"boundaries", "spans"}


@pytest.mark.parametrize("rank", [1, 2, 5])
def test_a_run_may_change_the_rank_of_its_adapters(
    with_parser, tiny_model, tiny_weights, train, rank
):
    tok2vec = tiny_model["tok2vec"] | {"rank": rank}
    nlp = with_parser(model=tiny_model | {"tok2vec": tok2vec})
    nlp.config["initialize"]["components"]["discourse_parser"] = {
        "pretrained": tiny_weights
    }
    train(nlp, steps=0)
    adapters = nlp.get_pipe("discourse_parser").tok2vec.shims[0].get_trained()
    start = WeightsFile.read(tiny_weights).part("encoder.")
    layers = [name.removesuffix("up") for name in start if name.endswith(".up")]
    assert layers
    for layer in layers:
        whole = start[layer + "up"] @ start[layer + "down"]
        error = (adapters[layer + "up"] @ adapters[layer + "down"] - whole).norm()
        # No matrix of that rank is closer than this (Eckart and Young).
        least = torch.linalg.svdvals(whole)[rank:].norm()
        assert error.item() == pytest.approx(least.item(), abs=1e-4)
        assert adapters[layer + "down"].norm(dim=1).count_nonzero() == rank
