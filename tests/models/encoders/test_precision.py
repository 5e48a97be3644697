import os
import subprocess
import sys

import numpy
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import gelu

from spacy_discodep.models.encoders import int8, precision
from spacy_discodep.models.encoders.int8 import Int8Linear

CPU = torch.device("cpu")
needs_int8 = pytest.mark.skipif(not precision.has_int8(), reason="torch lacks oneDNN")


@pytest.mark.parametrize(
    ("flags", "has_kernels", "expected"),
    [
        ({"avx512_bf16": True}, True, "bfloat16"),
        ({"amx_bf16": True}, True, "bfloat16"),
        ({"avx512_bf16": True}, False, "float32"),
        # oneDNN has kernels for this one too, but they emulate bfloat16.
        ({"avx512_f": True, "avx512_bf16": False}, True, "float32"),
        ({"neon": True, "bf16": True}, True, "float32"),
    ],
)
def test_auto_is_bfloat16_only_in_hardware(monkeypatch, flags, has_kernels, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: flags, raising=False)
    monkeypatch.setattr(precision, "_can_pack", lambda dtype: has_kernels)
    assert precision.resolve_precision("auto", CPU) == expected
    assert precision.training_precision("auto", CPU) == expected


@pytest.mark.parametrize("then_gelu", [False, True])
@pytest.mark.parametrize("packs", [False, True])
@pytest.mark.parametrize(("name", "error"), [("float32", 1e-5), ("bfloat16", 0.03)])
def test_linear_layer_is_the_product(monkeypatch, name, error, packs, then_gelu):
    monkeypatch.setattr(precision, "_gains_from_packing", lambda: packs)
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(96, 40).requires_grad_(False), torch.randn(7, 96)
    ours = precision.make_linear(layer.weight, layer.bias, name, then_gelu=then_gelu)
    expected = gelu(layer(inputs)) if then_gelu else layer(inputs)
    assert (ours(inputs.to(getattr(torch, name))) - expected).abs().max() < error


def test_missing_operators_fall_back_to_plain_torch(monkeypatch):
    monkeypatch.setattr(precision, "_gains_from_packing", lambda: True)
    monkeypatch.setattr(
        precision, "_gives_the_product", precision._gives_the_product.__wrapped__
    )
    for namespace in ("mkldnn", "onednn"):
        monkeypatch.setattr(torch.ops, namespace, object())
    assert (
        precision.make_linear(torch.eye(2), None, "float32")(torch.ones(1, 2)).sum()
        == 2
    )
    with pytest.warns(UserWarning, match="runs as float32"):
        assert precision.resolve_precision("int8", CPU) == "float32"


@needs_int8
def test_int8_layer_is_close_to_float32_for_tokens_of_any_size():
    torch.manual_seed(0)
    layer = torch.nn.Linear(96, 40).requires_grad_(False)
    sizes = torch.tensor([0, 1e-3, 1, 1e3])[:, None]
    inputs = torch.randn(1, 4, 96) * sizes
    error = Int8Linear(layer.weight, layer.bias)(inputs) - layer(inputs)
    assert (error.abs() <= 0.03 * sizes + 1e-6).all()


@needs_int8
def test_int8_sums_dont_overflow_on_a_processor_without_vnni():
    code = (
        "import torch; from spacy_discodep.models.encoders.int8 import Int8Linear; "
        "print(Int8Linear(torch.ones(64, 384), None)(torch.ones(50, 384)).min().item())"
    )
    env = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    total = subprocess.check_output([sys.executable, "-c", code], env=env)
    assert float(total) == pytest.approx(384)


@given(st.integers(0, 10_000), st.integers(1, 70))
def test_quantising_gives_the_same_bits_before_its_kernel_is_ready(seed, width):
    generator = numpy.random.default_rng(seed)
    sizes = numpy.array([0, 1e-20, 1e-3, 1, 1e5])[:, None]
    rows = (generator.normal(size=(5, width)) * sizes).astype("float32")
    numpy.testing.assert_equal(
        int8._quantize_in_numpy(rows), int8._quantize_in_one_pass(rows)
    )


@needs_int8
@pytest.mark.parametrize(
    ("capability", "encoder", "is_int8"),
    [
        ("AVX2", "sentence-transformers/all-MiniLM-L6-v2", True),
        ("AVX512", "sentence-transformers/all-MiniLM-L6-v2", True),
        ("SVE256", "sentence-transformers/all-MiniLM-L6-v2", False),
        ("AVX2", "someones/encoder", False),
    ],
)
def test_auto_is_int8_only_where_that_was_measured(
    monkeypatch, capability, encoder, is_int8
):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)
    assert (precision.resolve_precision("auto", CPU, encoder) == "int8") == is_int8
