"""The three components together, saved, and taken apart."""

import gc
import shutil
import weakref
from itertools import permutations

import pytest
import spacy

from spacy_discodep.models.encoders.transformer import AdaptedTransformer
from spacy_discodep.pretrained import waiting
from spacy_discodep.pretrained.file import WeightsFile

NAMES = SEGMENTER, TAGGER, PARSER = (
    "edu_segmenter",
    "edu_cluster_tagger",
    "discourse_parser",
)
ORDERS = [order for n in (1, 2, 3) for order in permutations(NAMES, n)]


def in_order(names, weights):
    """Only the parser, or else the first component, is told the model."""
    nlp = spacy.blank("en")
    told = PARSER if PARSER in names else names[0]
    for name in names:
        nlp.add_pipe(name, config={"pretrained": weights if name == told else None})
    return nlp


def edus(nlp, trees):
    return [[edu.text for edu in nlp(tree.text)._.edus] for tree in trees]


@pytest.fixture(scope="module")
def gold(trees):
    return [tree.edu_texts for tree in trees]


@pytest.fixture(scope="module")
def never_cuts(tiny_weights, tmp_path_factory):
    """Other weights, which find no boundary."""
    file = WeightsFile.read(tiny_weights)
    file.tensors["parser.boundaries.layers.5.bias"] -= 1000
    file.license = "Other"
    file.write(path := tmp_path_factory.mktemp("other") / "other.safetensors")
    return str(path)


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("names", ORDERS, ids="+".join)
def test_one_encoder_reads_each_doc_once_and_keeps_nothing(
    monkeypatch, tiny_weights, trees, names, is_saved
):
    seen = []
    forward = AdaptedTransformer.forward

    def count(self, documents, precision):
        seen.extend([self] * len(documents))
        return forward(self, documents, precision)

    monkeypatch.setattr(AdaptedTransformer, "forward", count)
    nlp = in_order(names, tiny_weights)
    if is_saved:
        data = nlp.to_bytes(exclude=["tokenizer"])
        nlp = spacy.util.load_model_from_config(nlp.config).from_bytes(data)
    docs = [nlp(trees[0].text), *nlp.pipe((t.text for t in trees[1:]), batch_size=2)]
    assert seen == [seen[0]] * len(docs)
    assert not nlp.get_pipe(names[0]).shared.waiting
    for doc, tree in zip(docs, trees, strict=True):
        assert [edu.text for edu in doc._.edus] == tree.edu_texts
        assert (None in doc._.edu_clusters) != (TAGGER in names)
        assert not doc.user_data


def test_vectors_for_a_disabled_component_dont_pile_up(pipeline, monkeypatch):
    monkeypatch.setattr(waiting, "_MOST_TOKENS", 10)
    nlp = pipeline(SEGMENTER, PARSER)
    docs = [nlp("One two three.", disable=[PARSER]) for _ in range(20)]
    assert len(nlp.get_pipe(PARSER).shared.waiting) <= 3 < len(docs)


@pytest.mark.parametrize(
    "names", [NAMES, NAMES[:2], NAMES[:1], NAMES[1:2]], ids="+".join
)
def test_saved_pipeline_needs_neither_weights_nor_encoder(
    tmp_path, monkeypatch, tiny_weights, trees, analysis, names
):
    nlp = in_order(names, shutil.copy(tiny_weights, tmp_path))
    nlp.to_disk(tmp_path / "saved")
    expected = analysis(nlp(trees[0].text))
    (tmp_path / "tiny.safetensors").unlink()
    monkeypatch.setattr("spacy_discodep.layers.hub_encoder.find_encoder", None)
    assert analysis(spacy.load(tmp_path / "saved")(trees[0].text)) == expected
    if PARSER in names:
        for how in ("disable", "exclude"):
            without = spacy.load(tmp_path / "saved", **{how: [PARSER]})
            assert analysis(without(trees[0].text))[0] == expected[0]


def test_the_encoder_is_saved_once(tmp_path, pipeline):
    pipeline(*NAMES).to_disk(tmp_path)
    saved = [(tmp_path / name / "model").read_bytes() for name in NAMES]
    assert [b"word_embeddings" in data for data in saved] == [False, False, True]


def test_components_keep_their_model_when_the_parser_is_excluded(
    pipeline, trees, gold, tmp_path
):
    nlp = pipeline(*NAMES, precision="bfloat16")
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path, exclude=[PARSER])
    assert edus(loaded, trees) == gold
    assert loaded(trees[0].text)._.edu_clusters == nlp(trees[0].text)._.edu_clusters
    assert loaded.get_pipe(TAGGER).options.precision == "bfloat16"
    assert loaded.get_pipe(TAGGER).shared is loaded.get_pipe(SEGMENTER).shared


@pytest.mark.parametrize("beside_another", [False, True])
def test_sourced_segmenter_keeps_its_model(
    tiny_pipeline, never_cuts, trees, gold, tmp_path, beside_another
):
    source = spacy.load(tiny_pipeline)
    source.add_pipe(SEGMENTER, first=True)
    nlp = spacy.blank("en")
    nlp.add_pipe(SEGMENTER, source=source)
    if beside_another:
        nlp.add_pipe(PARSER, config={"pretrained": never_cuts})
    gone = weakref.ref(source)
    del source
    gc.collect()
    assert gone() is None
    nlp.to_disk(tmp_path)
    assert edus(nlp, trees) == edus(spacy.load(tmp_path), trees) == gold


@pytest.mark.parametrize("names", [NAMES[:1], NAMES], ids="+".join)
def test_loaded_segmenter_keeps_its_model_beside_a_new_parser(
    pipeline, never_cuts, trees, gold, tmp_path, names
):
    pipeline(*names).to_disk(tmp_path)
    nlp = spacy.load(tmp_path, exclude=[PARSER])
    nlp.add_pipe(PARSER, config={"pretrained": never_cuts})
    assert edus(nlp, trees) == gold


def test_segmenter_follows_a_sourced_or_replaced_parser(
    pipeline, never_cuts, trees, gold
):
    nlp = spacy.blank("en")
    nlp.add_pipe(SEGMENTER)
    nlp.add_pipe(PARSER, source=pipeline())
    assert edus(nlp, trees) == gold
    nlp.replace_pipe(PARSER, PARSER, config={"pretrained": never_cuts})
    assert edus(nlp, trees) == [[tree.text] for tree in trees]


def test_segmenter_that_is_sourced_before_a_parser_keeps_its_model(
    pipeline, never_cuts, trees
):
    source = pipeline(pretrained=never_cuts)
    source.add_pipe(SEGMENTER, first=True)
    nlp = pipeline()
    nlp.add_pipe(SEGMENTER, source=source, first=True)
    assert edus(nlp, trees) == edus(source, trees) == [[tree.text] for tree in trees]


def test_components_keep_their_model_when_the_parser_is_removed(
    pipeline, never_cuts, trees
):
    nlp = pipeline(TAGGER, PARSER)
    nlp.add_pipe(SEGMENTER, first=True, config={"pretrained": never_cuts})
    with nlp.select_pipes(enable=[TAGGER]):
        before = edus(nlp, trees)
    nlp.remove_pipe(PARSER)
    with nlp.select_pipes(enable=[TAGGER]):
        assert edus(nlp, trees) == before == [tree.edu_texts for tree in trees]


def test_disabled_segmenter_follows_a_parser_that_is_added(never_cuts, trees):
    nlp = spacy.blank("en")
    nlp.add_pipe(SEGMENTER)
    with nlp.select_pipes(disable=[SEGMENTER]):
        nlp.add_pipe(PARSER, config={"pretrained": never_cuts})
    assert edus(nlp, trees) == [[tree.text] for tree in trees]


@pytest.mark.parametrize("is_transformer", [False, True])
def test_segmenter_that_cant_be_loaded_alone_says_so(
    pipeline, tiny_model, train, tmp_path, is_transformer
):
    tok2vec = {"@architectures": "spacy.HashEmbedCNN.v2", "pretrained_vectors": None}
    tok2vec |= {"width": 8, "depth": 1, "embed_size": 50, "window_size": 1}
    tok2vec |= {"maxout_pieces": 2, "subword_features": False}
    if is_transformer:
        # A weights file may not have these settings, so only the parser can save it.
        settings = {"hidden_act": "gelu_new", "add_pooling_layer": False}
        tok2vec = tiny_model["tok2vec"] | {"transformer_config": settings}
    nlp = pipeline(
        SEGMENTER, PARSER, pretrained=None, model=tiny_model | {"tok2vec": tok2vec}
    )
    train(nlp, steps=0)
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path)("It rains.")._.edus
    with pytest.raises(ValueError, match="Load that parser too"):
        spacy.load(tmp_path, exclude=[PARSER])


@pytest.mark.parametrize("name", NAMES)
def test_serialisers_leave_out_what_is_excluded(
    pipeline, never_cuts, trees, gold, tmp_path, name
):
    other, nlp = pipeline(name, pretrained=never_cuts).get_pipe(name), pipeline(name)
    pipe = nlp.get_pipe(name)
    other.to_disk(tmp_path / "whole")
    other.to_disk(tmp_path / "part", exclude=["model", "vocab"])
    assert sum(path.stat().st_size for path in (tmp_path / "part").iterdir()) < 2000
    pipe.from_bytes(other.to_bytes(exclude=["model"]))
    pipe.from_bytes(other.to_bytes(), exclude=["model"])
    pipe.from_disk(tmp_path / "whole", exclude=["model"])
    assert edus(nlp, trees) == gold
    pipe.from_disk(tmp_path / "whole")
    assert edus(nlp, trees) != gold


def test_meta_has_the_licences_of_the_weights_in_use(tiny_weights):
    nlp = spacy.blank("en", meta={"license": "MIT"})
    nlp.add_pipe(SEGMENTER)
    assert nlp.meta["license"] == "MIT AND CC BY-SA 4.0"
    nlp.add_pipe(PARSER, config={"pretrained": tiny_weights})
    assert nlp.meta["license"] == "MIT AND CC0 1.0"


def test_error_handler_can_skip_a_batch():
    nlp = spacy.blank("en")
    source = {"@misc": "spacy-discodep.span_group_edus.v1", "key": "absent"}
    nlp.add_pipe(SEGMENTER, config={"source": source})
    nlp.set_error_handler(spacy.util.ignore_error)
    assert list(nlp.pipe(["Some text."])) == []
