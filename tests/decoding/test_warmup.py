"""Short texts never wait for the compiler, and get the same trees without it."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import numba
import pytest
import torch
from numba.core import event

from spacy_discodep.decoding import warmup
from spacy_discodep.decoding.documents import DECODERS, LEVELS, Scores, decode_trees
from spacy_discodep.decoding.jit import Kernel
from spacy_discodep.decoding.valence import Rules, count_rules
from spacy_discodep.decoding.warmup import count_pairs, is_ready, without_stalling

SENTENCE = count_pairs([2])
ARTICLE = count_pairs([100])
BOOK = count_pairs([250])

KERNEL = """
from spacy_discodep.decoding.jit import Kernel

@Kernel
def double(x):
    return 2 * x
"""


@pytest.fixture
def state(monkeypatch):
    """The state of a process that has decoded nothing yet."""
    state = warmup._Warmup()
    monkeypatch.setattr(warmup, "_warmup", state)
    yield state
    state.stop_compiler()


@pytest.fixture
def double(state, tmp_path, monkeypatch):
    """A kernel that has never been compiled, in a module that a process can import."""
    (tmp_path / "doubling.py").write_text(KERNEL)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    yield import_module("doubling").double
    del sys.modules["doubling"]


@pytest.fixture
def no_compiling_here():
    with event.install_recorder("numba:compile") as compiled:
        yield
    assert not compiled.buffer


@pytest.fixture
def no_second_process(monkeypatch):
    monkeypatch.setattr(sys, "executable", os.devnull)


def request(kernel, pairs):
    """Use the kernel for a text of this size, and say whether it ran compiled."""
    with without_stalling(pairs):
        assert warmup.run_kernel(kernel, 2) == 4
    return kernel.is_loaded


def with_and_without_kernels(decode):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Kernel, "is_loaded", False)
        patch.setattr(Kernel, "__call__", None)
        patch.setattr(warmup._Warmup, "advance", lambda *_: None)
        without = decode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Kernel, "is_loaded", True)
        return decode(), without


@pytest.mark.parametrize("size", [1, 2, 3, 7, 20])
@pytest.mark.parametrize("has_spans", [False, True])
@pytest.mark.parametrize("decoder", DECODERS)
def test_trees_are_those_of_the_kernels(size, has_spans, decoder):
    torch.manual_seed(size)
    sentences = (torch.rand(size) < 0.4).cumsum(0)
    positions = torch.stack([torch.arange(size), sentences, sentences // 3], dim=1)
    arcs, spans = 3 * torch.randn(2, size, size)
    scores = Scores(arcs[None], positions[None], spans[None] if has_spans else None)
    compiled, plain = with_and_without_kernels(
        lambda: decode_trees(scores, decoder, LEVELS, temperature=1.3, span_weight=1)
    )
    torch.testing.assert_close(plain, compiled)


@pytest.mark.parametrize("viterbi", [False, True])
@pytest.mark.filterwarnings("error")
def test_a_grammars_counts_are_those_of_the_kernel(viterbi):
    torch.manual_seed(0)
    scores = Rules(torch.randn(5, 5, 2), torch.randn(5, 2, 2))

    def count():
        with without_stalling(SENTENCE):
            return count_rules(scores, gaps=[[0, 0, 1, 0, 2]], viterbi=viterbi)

    torch.testing.assert_close(*with_and_without_kernels(count))


def test_a_batch_is_decoded_without_the_host_reading_a_value():
    # A tensor on the device "meta" has no values to read.
    with torch.device("meta"):
        squares = torch.zeros(2, 3, 3)
        scores = Scores(squares, squares.long(), squares, lengths=[3, 2])
    found = decode_trees(scores, "hierarchical", LEVELS, temperature=2, span_weight=1)
    assert [(part.shape, part.is_meta) for part in found] == [((2, 3), True)] * 3


def test_a_few_sentences_start_no_compiler(double, state):
    assert not any(request(double, SENTENCE) for _ in range(20))
    assert state._compiler is None


def test_short_texts_go_on_while_another_process_compiles(
    double, state, no_compiling_here
):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: request(double, SENTENCE), range(100)))
    for _ in range(100):
        assert not request(double, SENTENCE)
    assert state._compiler.is_running()
    state._compiler.wait()
    assert any(request(double, SENTENCE) for _ in range(100))


def test_a_book_waits_for_the_other_process(double, no_compiling_here):
    assert request(double, BOOK)


def test_an_article_loads_a_kernel_from_disk_at_once(double, no_second_process):
    Kernel(double.function)(2)
    assert request(double, ARTICLE)


def test_code_from_an_earlier_release_is_not_taken_for_compiled(
    double, tmp_path, no_second_process
):
    Kernel(double.function)(2)
    (tmp_path / "doubling.py").write_text(KERNEL + "# A later release.\n")
    assert not request(Kernel(double.function), ARTICLE)


def test_without_a_second_process_only_a_book_waits(double, no_second_process):
    with pytest.warns(UserWarning, match="NUMBA_CACHE_DIR") as warned:
        assert not any(request(double, ARTICLE) for _ in range(9))
    assert len(warned) == 1
    assert request(double, BOOK)


def test_a_kernel_is_always_used_outside_the_pipeline(double):
    assert is_ready(double, 2)


def test_the_compiler_ends_when_its_input_closes_as_when_we_are_killed(double, state):
    request(double, ARTICLE)
    process = state._compiler._process
    process.stdin.close()
    assert process.wait() == 1 and not double.load((numba.int64,))


FORK_AND_EXIT = """
import os, sys
from doubling import double
from spacy_discodep.decoding import warmup

with warmup.without_stalling(10_000):
    assert not warmup.is_ready(double, 2)
compiler = warmup._warmup._compiler
if os.fork() == 0:
    sys.exit(warmup._warmup._compiler is not None)
assert os.wait()[1] == 0 and compiler.is_running()
print(compiler._process.pid)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_the_compiler_outlives_a_fork_but_not_the_process_that_started_it(tmp_path):
    (tmp_path / "doubling.py").write_text(KERNEL)
    command = [sys.executable, "-W", "error::ResourceWarning", "-c", FORK_AND_EXIT]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    with pytest.raises(ProcessLookupError):
        os.kill(int(done.stdout), 0)
