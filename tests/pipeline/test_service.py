"""What a service relies on: threads share a pipeline, and parsing changes no state."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from unittest.mock import Mock

import numpy
import pytest
import spacy
import torch
from transformers.utils import logging

from spacy_discodep.layers import shims
from spacy_discodep.layers.hub_encoder import HubEncoder
from spacy_discodep.models.encoders.precision import PRECISIONS, has_int8
from spacy_discodep.models.encoders.transformer import AdaptedTransformer

NAMES = ("edu_segmenter", "edu_cluster_tagger", "discourse_parser")


@pytest.fixture(scope="module")
def texts(trees):
    """Unseen, so that the probabilities are not all 1."""
    words = " ".join(tree.text for tree in trees).split()
    return [" ".join(random.Random(seed).sample(words, 60)) for seed in range(16)]


@pytest.mark.filterwarnings("ignore:.*runs as float32")
@pytest.mark.parametrize("precision", PRECISIONS)
def test_threads_get_the_trees_of_one_thread_from_the_first_call(
    pipeline, texts, analysis, monkeypatch, request, precision
):
    expected = list(map(analysis, map(pipeline(*NAMES, precision=precision), texts)))
    load = Mock(wraps=HubEncoder.load)
    monkeypatch.setattr(HubEncoder, "load", load)
    interval = sys.getswitchinterval()
    request.addfinalizer(lambda: sys.setswitchinterval(interval))
    sys.setswitchinterval(1e-5)
    nlp = pipeline(*NAMES, precision=precision)
    with ThreadPoolExecutor(4, initializer=Barrier(4).wait) as pool:
        assert list(map(analysis, pool.map(nlp, texts))) == expected
    load.assert_called_once()


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "int8"])
def test_tagger_alone_is_deterministic_and_obeys_the_precision(
    pipeline, texts, monkeypatch, precision
):
    if precision == "int8" and not has_int8():
        pytest.skip("torch lacks oneDNN")
    used, forward = set(), AdaptedTransformer.forward

    def note_precision(self, documents, precision):
        used.add(precision)
        return forward(self, documents, precision)

    monkeypatch.setattr(AdaptedTransformer, "forward", note_precision)
    alone = pipeline("edu_cluster_tagger", precision=precision)
    beside = pipeline("edu_cluster_tagger", "discourse_parser", precision=precision)
    beside.disable_pipe("discourse_parser")
    first, *others = (
        [doc._.edu_clusters for doc in nlp.pipe(texts)]
        for nlp in (alone, alone, beside)
    )
    assert others == [first, first]
    assert used == {precision}


def global_state():
    return (
        torch.get_rng_state().tolist(),
        numpy.random.get_state()[1].tolist(),
        random.getstate(),
        torch.get_num_threads(),
        torch.get_default_dtype(),
        torch.is_grad_enabled(),
        (torch.tensor(1e-30) * 1e-10).item(),
        logging.get_verbosity(),
        logging.is_progress_bar_enabled(),
    )


def test_loading_and_parsing_leave_global_state_alone(
    pipeline, tiny_weights, tmp_path, capfd
):
    before = global_state()
    nlp = pipeline(*NAMES)
    nlp("It rains, so we stay.")
    nlp.to_disk(tmp_path)
    spacy.load(tmp_path)("It rains, so we stay.")
    assert global_state() == before
    assert capfd.readouterr().err == ""


def test_model_stays_in_evaluation_mode_after_an_update(pipeline, train):
    nlp = pipeline()
    train(nlp, steps=1)
    for layer in nlp.get_pipe("discourse_parser").model.walk():
        for shim in layer.shims:
            assert not any(module.training for module in shim.module.modules())
    # Tiny numbers count again, too.
    assert (torch.tensor(1e-30) * 1e-10).item() > 0


def test_worker_thread_builds_on_the_device_that_the_pipeline_was_made_for(monkeypatch):
    # As after require_gpu(), which holds only in the thread that calls it.
    with monkeypatch.context() as patch:
        patch.setattr(shims, "get_torch_default_device", lambda: torch.device("meta"))
        shim = shims.ModuleShim(lambda: torch.nn.Linear(1, 1))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(shim.build).result()
    assert shim.module.weight.is_meta
