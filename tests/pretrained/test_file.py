"""Weights files: what is exported loads again, and a file is only data."""

import json
import shutil

import pytest
import safetensors.torch
import spacy
import torch
from safetensors import safe_open

from spacy_discodep.layers.hub import PINNED
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.pretrained.names import shipped_names
from spacy_discodep.training.export import export_parser

TEXT = "The bakery opens at six."
FUNCTION = {"@misc": "spacy.ngram_suggester.v1"}


@pytest.fixture
def edited(tiny_weights, tmp_path):
    """Gives a copy of the tiny weights, whose metadata a function has changed."""

    def edit(change):
        with safe_open(tiny_weights, "pt") as file:
            meta = json.loads(file.metadata()["spacy-discodep"])
        change(meta)
        path = tmp_path / "edited.safetensors"
        tensors = safetensors.torch.load_file(tiny_weights)
        safetensors.torch.save_file(tensors, path, {"spacy-discodep": json.dumps(meta)})
        return str(path)

    return edit


@pytest.mark.parametrize(
    "settings",
    [
        {"transformer_config": {"trust_remote_code": True}},
        {"transformer_config": {"attn_implementation": "someone/kernel"}},
        {"transformer_config": {"hidden_dropout_prob": FUNCTION}},
        {"@architectures": "spacy-transformers.TransformerModel.v3"},
        FUNCTION,
        {"name": {"@readers": "srsly.read_json.v1", "path": "secret.json"}},
        {"rank": [FUNCTION]},
    ],
)
def test_metadata_can_choose_only_our_architectures_and_plain_settings(
    edited, pipeline, settings
):
    path = edited(lambda meta: meta["architecture"]["tok2vec"].update(settings))
    with pytest.raises(ValueError, match=r"edited\.safetensors is refused"):
        pipeline(pretrained=path)


def test_saved_pipelines_architecture_is_checked_too(pipeline, tmp_path):
    pipeline().to_disk(tmp_path)
    cfg = tmp_path / "discourse_parser" / "cfg"
    saved = json.loads(cfg.read_text())
    saved["architecture"]["tok2vec"]["transformer_config"] = {"trust_remote_code": True}
    cfg.write_text(json.dumps(saved))
    with pytest.raises(ValueError, match="sets trust_remote_code"):
        spacy.load(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda meta: meta.update(format=99), "later spacy-discodep"),
        (lambda meta: meta.pop("labels"), "is damaged"),
        (lambda meta: meta.update(architecture=None), "is refused"),
    ],
)
def test_bad_metadata_is_named(edited, pipeline, change, message):
    with pytest.raises(ValueError, match=message):
        pipeline(pretrained=edited(change))


def test_damaged_file_is_named(pipeline, tmp_path):
    (tmp_path / "cut.safetensors").write_bytes(b"not weights")
    with pytest.raises(ValueError, match=r"cut\.safetensors is damaged"):
        pipeline(pretrained=str(tmp_path / "cut.safetensors"))


def test_encoder_with_other_weights_is_refused(monkeypatch, pipeline, make_encoder):
    monkeypatch.setenv("DISCODEP_ENCODERS", str(make_encoder(1).parent))
    with pytest.raises(ValueError, match=r"another copy.*its weights differ"):
        pipeline()(TEXT)


def test_pipeline_saved_without_its_encoder_refuses_another(
    monkeypatch, pipeline, tiny_model, train, make_encoder, tmp_path
):
    tok2vec = tiny_model["tok2vec"] | {"save_encoder": False}
    nlp = pipeline(pretrained=None, model=tiny_model | {"tok2vec": tok2vec})
    train(nlp, steps=0)
    nlp.to_disk(tmp_path)
    monkeypatch.setenv("DISCODEP_ENCODERS", str(make_encoder(1).parent))
    with pytest.raises(ValueError, match="its weights differ"):
        spacy.load(tmp_path)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("config.json", '"gelu"', '"relu"'),
        ("config.json", '"num_attention_heads": 2', '"num_attention_heads": 4'),
        ("tokenizer.json", '"bakery"', '"brewery"'),
        ("tokenizer_config.json", '"do_lower_case": true', '"do_lower_case": false'),
    ],
)
def test_encoder_with_another_tokeniser_or_config_is_refused(
    monkeypatch, pipeline, tiny_encoder, tmp_path, file, old, new
):
    path = shutil.copytree(tiny_encoder, tmp_path / "tiny-bert") / file
    path.write_text(path.read_text().replace(old, new))
    monkeypatch.setenv("DISCODEP_ENCODERS", str(tmp_path))
    with pytest.raises(ValueError, match="its tokeniser or its config differs"):
        pipeline()(TEXT)


@pytest.mark.parametrize(
    ("parser", "encoder"),
    [
        ({"@architectures": "spacy-discodep.DeepBiaffineParser.v1"}, {}),
        ({"span_weight": 1.0}, {"adapted_layers": 0, "bands": 3}),
    ],
)
def test_what_is_exported_loads_again(
    pipeline, tiny_model, train, trees, tmp_path, parser, encoder
):
    model = tiny_model | parser | {"tok2vec": tiny_model["tok2vec"] | encoder}
    nlp = pipeline(pretrained=None, model=model)
    train(nlp, trees[:1], steps=20)
    file = export_parser(nlp, nlp.get_pipe("discourse_parser"), trees, n_clusters=2)
    for quantize in (False, True):
        file.write(tmp_path / "exported.safetensors", quantize=quantize)
        loaded = pipeline(pretrained=str(tmp_path / "exported.safetensors"))
        again, original = loaded(trees[0].text), nlp(trees[0].text)
        assert again._.disc_heads == original._.disc_heads
        assert again._.disc_rel_probs == pytest.approx(
            original._.disc_rel_probs, abs=0.03
        )


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        ({"@architectures": "spacy-discodep.FrozenTransformer.v1"}, "spacy package"),
        ({"transformer_config": {"local_files_only": True}}, "sets local_files_only"),
    ],
)
def test_what_could_not_be_loaded_is_not_exported(
    pipeline, tiny_model, train, trees, encoder, message
):
    tok2vec = {key: tiny_model["tok2vec"][key] for key in ("@architectures", "name")}
    nlp = pipeline(pretrained=None, model=tiny_model | {"tok2vec": tok2vec | encoder})
    train(nlp, steps=0)
    with pytest.raises(ValueError, match=message):
        export_parser(nlp, nlp.get_pipe("discourse_parser"), trees, n_clusters=2)


def test_8_bits_halve_a_file_and_keep_each_row_close(tiny_weights, tmp_path):
    torch.manual_seed(0)
    file = WeightsFile.read(tiny_weights)
    sizes = torch.logspace(-4, 2, 200)[:, None]
    file.tensors = {"matrix": torch.rand(200, 300) * sizes}
    paths = [tmp_path / f"{bits}.safetensors" for bits in (16, 8)]
    for path, quantize in zip(paths, (False, True), strict=True):
        file.write(path, quantize=quantize)
    assert paths[1].stat().st_size < 0.52 * paths[0].stat().st_size
    error = WeightsFile.read(str(paths[1])).tensors["matrix"] - file.tensors["matrix"]
    assert (error.abs() <= sizes / 250).all()


@pytest.mark.parametrize("name", shipped_names())
def test_shipped_model_pins_its_encoder_and_states_its_licence(name):
    file = WeightsFile.read(name, tensors=False)
    encoder = file.architecture["tok2vec"]
    assert encoder["revision"] == (
        None if name == "general" else PINNED[encoder["name"]]
    )
    assert file.setup_hash and file.license
