"""What the contract suite can't show of the Triton kernel."""

import os
import subprocess
import sys

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from spacy_discodep.decoding import TreeDistribution, distribution, eisner_torch

pytest.importorskip("triton", reason="needs Triton")

COMPILE = """
import sys, triton
from triton.backends.compiler import GPUTarget
from spacy_discodep.decoding.eisner_triton import COLUMNS, ROWS, WARPS, eisner

types = ["*fp64", "*i64", "*i32", *["*fp64"] * 4, *["i32"] * 3, *["constexpr"] * 3]
for add in False, True:
    constants = {"SUMMING": add, "ROWS": ROWS, "COLUMNS": COLUMNS}
    source = triton.compiler.ASTSource(eisner, dict(zip(eisner.arg_names, types)), constants)
    target = GPUTarget("cuda", int(sys.argv[1]), 32)
    kernel = triton.compile(source, target, {"num_warps": WARPS})
    print(f".target sm_{sys.argv[1]}" in kernel.asm["ptx"] and len(kernel.asm["cubin"]) > 0)
"""


@pytest.mark.parametrize("architecture", ["80", "90"])
def test_kernel_compiles_for_sm(architecture, tmp_path):
    settings = {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output(
        [sys.executable, "-c", COMPILE, architecture], env=os.environ | settings
    )
    assert output.split() == [b"True"] * 2


@pytest.mark.parametrize("name", ["argmax", "marginals"])
def test_launches_do_not_grow_with_the_document(triton_device, name):
    class Count(TorchDispatchMode):
        operations = 0

        def __torch_dispatch__(self, operation, types, arguments=(), options=None):
            self.operations += 1
            return operation(*arguments, **(options or {}))

    counts = []
    for n in (3, 12):
        with Count() as count:
            getattr(TreeDistribution(torch.randn(2, n, n, device=triton_device)), name)
        counts.append(count.operations)
    assert counts[0] == counts[1]


def test_cuda_uses_the_kernel_only_when_asked(monkeypatch):
    from spacy_discodep.decoding import eisner_triton

    monkeypatch.delenv("DISCODEP_TRITON", raising=False)
    assert distribution._choose_backend(torch.device("cuda")) is eisner_torch
    monkeypatch.setenv("DISCODEP_TRITON", "1")
    assert distribution._choose_backend(torch.device("cuda")) is eisner_triton
