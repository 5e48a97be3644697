"""How kernels are compiled, and where they are kept."""

import re
import tempfile

import numba
import numpy as np
from numba.core import caching

from spacy_discodep.decoding import scaled
from spacy_discodep.decoding.jit import Kernel


def double(x):
    return 2 * x


def test_a_kernel_is_kept_on_disk(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert Kernel(double)(2) == 4
    assert list(tmp_path.rglob("*.nbc"))


def test_a_kernel_runs_where_nothing_is_writable(monkeypatch):
    def refuse(*args, **kwargs):
        raise PermissionError

    # Numba tries each folder with a temporary file. File modes would not stop root.
    monkeypatch.setattr(caching.tempfile, "TemporaryFile", refuse)
    compiled = Kernel(double)
    assert compiled(2) == 4
    assert compiled.cache_folder is None


def test_a_read_only_install_keeps_its_kernels_in_a_temporary_folder(monkeypatch):
    make_file = tempfile.TemporaryFile

    def refuse_elsewhere(dir):
        if "discodep-kernels-" not in dir:
            raise PermissionError
        return make_file(dir=dir)

    monkeypatch.setattr(caching.tempfile, "TemporaryFile", refuse_elsewhere)
    users_folder = numba.config.CACHE_DIR
    assert Kernel(double)(2) == 4
    assert Kernel(double).load((numba.int64,))
    assert users_folder == numba.config.CACHE_DIR


def test_a_loop_takes_whole_vectors_and_masks_the_last():
    @numba.njit
    def dot(a, start, stop):
        return scaled.dot(a, 0, a, 1, start, stop)

    table = np.ones((2, 2, 16))
    table[0, :, 11:] = np.nan
    assert dot(table, 2, 11) == (5, 9 / 8)
    code = dot.inspect_llvm(dot.signatures[0])
    assert re.search(r"fmul [\w ]*<4 x double>", code)
