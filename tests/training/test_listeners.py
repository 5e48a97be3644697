"""Components that listen to a `transformer` component of spacy-transformers."""

import spacy
import torch
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin, Span

from spacy_discodep.annotation.convert import tree_to_doc

LISTENER = {
    "@architectures": "spacy-transformers.TransformerListener.v1",
    "pooling": {"@layers": "reduce_mean.v1"},
}


def test_components_can_listen_to_one_transformer(
    assert_knows, tmp_path, tiny_encoder, tiny_model, train, trees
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


def test_config_trains_the_parser_and_ner_on_one_transformer(
    root, tiny_encoder, trees, assert_knows, tmp_path
):
    blank = spacy.blank("en")
    docs = [tree_to_doc(tree, blank) for tree in trees]
    # The first Doc has only its tree, and the last only its entity.
    docs.append(blank("The ferry leaves at six."))
    for doc in docs[1:]:
        doc.ents = [Span(doc, 1, 2, "SECOND")]
    DocBin(docs=docs).to_disk(corpus := tmp_path / "corpus.spacy")
    overrides = {
        "paths.train": str(corpus),
        "paths.dev": str(corpus),
        "components.transformer.model.name": str(tiny_encoder),
        "components.discourse_parser.model.width": 32,
        "components.discourse_parser.model.depth": 1,
        "components.discourse_parser.model.dropout": 0.0,
        "training.optimizer.learn_rate.initial_rate": 0.01,
        "training.optimizer.learn_rate.warmup_steps": 5,
        "training.optimizer.learn_rate.total_steps": 100,
    }
    config = root / "configs" / "shared-transformer.cfg"
    spacy_train(config, tmp_path / "run", overrides=overrides)

    nlp = spacy.load(tmp_path / "run" / "model-last")
    listeners = nlp.get_pipe("transformer").listening_components
    assert listeners == ["ner", "discourse_parser"]
    assert_knows(nlp, trees)
    entities = nlp(docs[-1].text).ents
    assert [(entity.text, entity.label_) for entity in entities] == [
        ("ferry", "SECOND")
    ]
