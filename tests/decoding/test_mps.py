"""Scores on Apple's GPUs, with a stand-in that claims that device and has no float64."""

import pytest
import torch
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from spacy_discodep.decoding import TreeDistribution, chu_liu_edmonds
from spacy_discodep.decoding.joint import best_bracketed_trees
from spacy_discodep.decoding.spans import span_log_partition, span_marginals
from spacy_discodep.decoding.valence import Rules, count_rules

MPS = torch.device("mps", 0)


class OnMps(torch.Tensor):
    def __new__(cls, host):
        if host.dtype == torch.float64:
            raise TypeError("MPS has no float64.")
        tensor = cls._make_wrapper_subclass(
            cls, host.shape, dtype=host.dtype, device=MPS
        )
        tensor.host = host
        return tensor

    @classmethod
    def __torch_dispatch__(cls, *arguments, **options):
        raise RuntimeError("This tensor works only under PretendMps.")

    def numpy(self, *, force=False):
        assert force, "NumPy can't read a GPU's memory."
        return self.host.numpy(force=True)


class PretendMps(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        options = dict(options or {})
        tensors = [a for a in tree_leaves(arguments) if isinstance(a, torch.Tensor)]
        places = {isinstance(tensor, OnMps) for tensor in tensors}
        assert len(places) <= 1, "The tensors are on different devices."
        if options.get("device"):
            assert True not in places or options.get("dtype") != torch.float64
            places, options["device"] = {options["device"].type == "mps"}, "cpu"
        result = operation(
            *tree_map_only(OnMps, lambda t: t.host, arguments), **options
        )
        return tree_map_only(torch.Tensor, OnMps, result) if True in places else result


def decode_every_way(scores, gaps, attach, stop):
    trees = TreeDistribution(scores.unsqueeze(0), gaps=gaps.unsqueeze(0))
    return [
        *(trees.argmax, trees.log_partition, trees.marginals, trees.entropy),
        TreeDistribution(
            scores.unsqueeze(0), sentences=gaps.cumsum(0).unsqueeze(0)
        ).argmax,
        chu_liu_edmonds(scores.unsqueeze(0)),
        *count_rules(Rules(attach, stop), gaps=gaps.unsqueeze(0))[1],
        span_log_partition(scores),
        span_marginals(scores),
        *best_bracketed_trees(*[scores.unsqueeze(0)] * 2, gaps=gaps.unsqueeze(0)),
    ]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_results_are_those_of_the_cpu_and_lie_on_the_device(dtype):
    torch.manual_seed(0)
    scores, *rules = (torch.randn(s).to(dtype) for s in [(6, 6), (6, 6, 2), (6, 2, 2)])
    inputs = scores, torch.tensor([0, 0, 1, 3, 0, 2]), *rules
    with PretendMps():
        results = decode_every_way(*map(OnMps, inputs))
    assert_close([r.host for r in results], decode_every_way(*inputs), atol=0, rtol=0)
