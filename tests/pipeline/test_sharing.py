"""The three components together, and saved."""

import shutil
from itertools import permutations

import pytest
import spacy

from spacy_discodep.models.adapters import AdaptedTransformer
from spacy_discodep.pipeline import sharing

NAMES = ("edu_segmenter", "edu_cluster_tagger", "discourse_parser")
ORDERS = [order for n in (1, 2, 3) for order in permutations(NAMES, n)]


def pipeline(names, weights):
    """Only the parser, or else the first component, is told the model."""
    nlp = spacy.blank("en")
    told = "discourse_parser" if "discourse_parser" in names else names[0]
    for name in names:
        nlp.add_pipe(name, config={"pretrained": weights if name == told else None})
    return nlp


@pytest.mark.parametrize("names", ORDERS, ids="+".join)
def test_one_encoder_reads_each_doc_once_and_keeps_nothing(
    monkeypatch, tiny_weights, trees, names
):
    seen = []
    forward = AdaptedTransformer.forward

    def count(self, documents):
        seen.extend([self] * len(documents))
        return forward(self, documents)

    monkeypatch.setattr(AdaptedTransformer, "forward", count)
    nlp = pipeline(names, tiny_weights)
    docs = [nlp(trees[0].text), *nlp.pipe((t.text for t in trees[1:]), batch_size=2)]
    assert seen == [seen[0]] * len(docs)
    for doc, tree in zip(docs, trees, strict=True):
        assert [edu.text for edu in doc._.edus] == tree.edu_texts
        assert (None in doc._.edu_clusters) != ("edu_cluster_tagger" in names)
        assert doc not in sharing._handed_on
        assert not doc.user_data


@pytest.mark.parametrize(
    "names", [NAMES, NAMES[:2], NAMES[:1], NAMES[1:2]], ids="+".join
)
def test_saved_pipeline_needs_neither_weights_nor_encoder(
    tmp_path, monkeypatch, tiny_weights, trees, analysis, names
):
    weights = shutil.copy(tiny_weights, tmp_path)
    nlp = pipeline(names, weights)
    nlp.to_disk(tmp_path / "saved")
    data, expected = nlp.to_bytes(), analysis(nlp(trees[0].text))
    (tmp_path / "tiny.safetensors").unlink()
    monkeypatch.setattr("spacy_discodep.layers.hub._load", None)
    assert analysis(spacy.load(tmp_path / "saved")(trees[0].text)) == expected
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(data)
    assert analysis(from_bytes(trees[0].text)) == expected


def test_the_encoder_is_saved_once(tmp_path, tiny_weights):
    pipeline(NAMES, tiny_weights).to_disk(tmp_path)
    sizes = [(tmp_path / name / "model").stat().st_size for name in NAMES]
    assert sizes[0] + sizes[1] < 100 < sizes[2]


def test_error_handler_can_skip_a_batch():
    nlp = spacy.blank("en")
    source = {"@misc": "spacy-discodep.span_group_edus.v1", "key": "absent"}
    nlp.add_pipe("edu_segmenter", config={"source": source})
    nlp.set_error_handler(spacy.util.ignore_error)
    assert list(nlp.pipe(["Some text."])) == []
