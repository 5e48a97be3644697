"""What our own layers gain over torch's in a whole job, on one core and in one run.

    python benchmarks/training.py corpus/scidtb/train.spacy

A layer of ours is worth its code only if it makes some job a tenth faster.
"""

import argparse
import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from itertools import islice
from tempfile import TemporaryDirectory
from unittest.mock import patch

import spacy
import torch
from spacy.training import Corpus
from thinc.api import Adam

from spacy_discodep.models import lstm
from spacy_discodep.training.callbacks import make_cache_vectors_v1

Job = Callable[[], object]
MODELS = "spacy_discodep.models"
ROUNDS = 4


def make_training(
    corpus: str, parser: str, size: int, cache: str, **encoder: object
) -> Job:
    """Give a job that takes one training step, on the corpus's first `size` documents.

    Args:
        parser: The name of the parser's architecture.
        cache: The folder for the vectors of frozen layers.
        encoder: The settings of AdaptedTransformer.
    """
    encoder |= {
        "@architectures": "spacy-discodep.AdaptedTransformer.v1",
        "name": "sentence-transformers/all-MiniLM-L6-v2",
    }
    model = {"@architectures": f"spacy-discodep.{parser}.v1", "tok2vec": encoder}
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"model": model})
    make_cache_vectors_v1(cache)(nlp)
    examples = list(islice(Corpus(corpus)(nlp), size))
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(1e-4, use_averages=False))
    return lambda: nlp.update(examples, sgd=optimizer)


def torch_dropout() -> AbstractContextManager:
    """Put torch's dropout in place of ours, until the context that this gives is left."""
    stack = ExitStack()
    for module in ("dropout", "encoders.bert"):
        stack.enter_context(
            patch(f"{MODELS}.{module}.dropout", torch.nn.functional.dropout)
        )
    return stack


def seconds(job: Job) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def compare(
    name: str,
    ours: Job,
    theirs: Job,
    their_layers: Callable[[], AbstractContextManager] = nullcontext,
) -> None:
    """Print the best times of two jobs, which take turns so that both meet the same load.

    Args:
        their_layers: Gives a context that puts torch's layers in place of ours.
    """
    our_best = their_best = math.inf
    for _ in range(ROUNDS):
        with their_layers():
            their_best = min(their_best, seconds(theirs))
        our_best = min(our_best, seconds(ours))
    print(
        f"{name}: {our_best:.2f} s against {their_best:.2f}, "
        f"{their_best / our_best:.2f} times as fast"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    corpus = parser.parse_args().corpus
    torch.set_num_threads(1)
    with TemporaryDirectory() as cache:
        auto, int8, float32 = (
            make_training(corpus, "BiaffineParser", 4, cache, train_dtype=dtype)
            for dtype in ("auto", "int8", "float32")
        )
        compare("Dropout, training adapters", auto, auto, torch_dropout)
        compare("int8 against float32, training adapters", int8, float32)
        papers = make_training(
            corpus, "DeepBiaffineParser", 20, cache, learn_rate_scale=0
        )
        torch_lstm = partial(patch.object, lstm, "_run_step_by_step", lstm._run_packed)
        compare("The LSTM, training the papers' parser", papers, papers, torch_lstm)


if __name__ == "__main__":
    main()
