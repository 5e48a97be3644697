"""Our layers, against transformers' code for the same weights."""

from copy import deepcopy

import pytest
import torch
from transformers import AutoConfig, AutoModel

from spacy_discodep.layers.cache import VectorCache
from spacy_discodep.models.encoders.precision import has_int8
from spacy_discodep.models.encoders.transformer import AdaptedTransformer, Pieces

WINDOWS = [torch.tensor([0, 5, 6, 7, 2]), torch.tensor([0, 8, 9, 3, 4, 5, 2])]
PIECES = Pieces(WINDOWS, torch.stack([torch.arange(8), torch.arange(1, 9)], 1))
# DistilBERT stands for the encoders that run through transformers' own code.
KINDS = ["bert", "roberta", "distilbert"]


def make(kind, **settings):
    """Make a tiny encoder without dropout, whose adapters and mix are random."""
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, vocab_size=10, initializer_range=0.2)
    config.update({"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2})
    config.update({"intermediate_size": 48, "hidden_dim": 48})
    config.update({key: 0.0 for key in vars(config) if "dropout" in key})
    module = AdaptedTransformer(AutoModel.from_config(config), 2, **settings)
    for weight in module.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, std=0.2)
    return module.eval()


def hidden_states(module):
    """Give the states [layers, pieces, width] that transformers' code finds."""
    outputs = [module.transformer(w[None], output_hidden_states=True) for w in WINDOWS]
    return torch.cat(
        [torch.cat(output.hidden_states)[:, 1:-1] for output in outputs], dim=1
    )


def mixed(module):
    return torch.einsum("l,lpw->pw", module.mix.softmax(0), hidden_states(module))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("precision", "error"), [("float32", 1e-4), ("bfloat16", 0.15), ("int8", 0.15)]
)
@torch.no_grad()
def test_vectors_are_those_of_transformers(kind, precision, error):
    if precision == "int8" and not has_int8():
        pytest.skip("torch lacks oneDNN")
    module = make(kind)
    [vectors] = module([PIECES], precision)
    assert vectors.dtype == torch.float32
    assert (vectors - mixed(module)).abs().max() < error


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("adapted_layers", [None, 1, 0])
def test_gradients_are_those_of_transformers(kind, adapted_layers):
    module = make(kind, adapted_layers=adapted_layers).train()
    oracle, direction = deepcopy(module), torch.randn(8, 32)
    module([PIECES])[0].backward(direction)
    mixed(oracle).backward(direction)
    ours, theirs = (
        {name: w.grad for name, w in encoder.named_parameters() if w.requires_grad}
        for encoder in (module, oracle)
    )
    assert len(ours) == 1 + 12 * (4 if adapted_layers is None else adapted_layers)
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)


@pytest.mark.skipif(not has_int8(), reason="torch lacks oneDNN")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("adapted_layers", [None, 1])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int8"])
def test_gradients_point_the_same_way_at_every_step(kind, adapted_layers, dtype):
    module = make(kind, adapted_layers=adapted_layers, train_dtype=dtype).train()
    oracle, direction = deepcopy(module), torch.randn(8, 32)
    for _ in range(2):
        module([PIECES])[0].backward(direction)
        mixed(oracle).backward(direction)
        for ours, theirs in zip(module.parameters(), oracle.parameters(), strict=True):
            if ours.requires_grad:
                assert (ours.grad - theirs.grad).norm() < 0.35 * theirs.grad.norm()
                theirs.data.copy_(ours.data.normal_(std=0.2))
                ours.grad = theirs.grad = None


@pytest.mark.parametrize(
    ("kind", "adapted_layers"),
    [("bert", 0), ("bert", 1), ("bert", 3), ("distilbert", 0)],
)
@torch.no_grad()
def test_bands_are_standardised_with_or_without_a_cache(kind, adapted_layers, tmp_path):
    module = make(kind, adapted_layers=adapted_layers, bands=2)
    module.standardize([PIECES], "float32")
    states = hidden_states(module)
    bands = torch.stack([states[2] + states[3], states[4]])
    scaled = (bands - module.centres[:, None]) * module.scales[:, None]
    assert scaled.mean().abs() < 0.2 and 0.7 < scaled.std() < 1.3
    expected = (scaled * module.mix.softmax(0)[:, None]).sum(0)
    torch.testing.assert_close(module([PIECES])[0], expected, atol=1e-3, rtol=0)
    module.cache = VectorCache(tmp_path)
    for _ in range(2):
        torch.testing.assert_close(module([PIECES])[0], expected, atol=0.03, rtol=0)
    assert len(list(tmp_path.iterdir())) == len(WINDOWS)
