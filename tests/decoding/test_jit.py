import numba
from numba.core import caching

from spacy_discodep.decoding.jit import kernel


def double(x):
    return 2 * x


def test_a_kernel_is_kept_on_disk(monkeypatch, tmp_path):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert kernel(double)(2) == 4
    assert list(tmp_path.rglob("*.nbc"))


def test_a_kernel_runs_where_nothing_is_writable(monkeypatch):
    def refuse(*args, **kwargs):
        raise PermissionError

    # Numba tries each folder with a temporary file. File modes would not stop root.
    monkeypatch.setattr(caching.tempfile, "TemporaryFile", refuse)
    compiled = kernel(double)
    assert compiled(2) == 4
    assert compiled.stats.cache_path is None
