"""A GPU that can't be used is refused with what to install."""

from types import SimpleNamespace

import pytest
import torch

from spacy_discodep.corpus import recipe


@pytest.mark.parametrize("command", ["parse", "evaluate", "train -o mine"])
@pytest.mark.parametrize(
    ("cuda", "message"),
    [(None, "torch .* was built without CUDA"), ("13.0", "pip install cupy-cuda13x")],
)
def test_missing_package_is_named(
    discodep, root, tmp_path, monkeypatch, command, cuda, message
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(recipe, "sys", SimpleNamespace(platform="linux"))
    monkeypatch.setattr(recipe, "find_spec", lambda name: None)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: cuda is not None)
    with pytest.raises(SystemExit, match=message):
        discodep(*command.split(), root / "assets/treebank", "--gpu-id", 0)
    assert not list(tmp_path.iterdir())
