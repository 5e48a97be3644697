"""A job that release 0.1 began, and that was stopped after two of its three shards."""

import shutil
from pathlib import Path

import pytest

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.corpus.worker import Worker


@pytest.fixture
def resume(discodep, root, tmp_path, monkeypatch):
    stored = root / "tests/stored/0.1"
    shutil.copytree(stored / "job", tmp_path / "job")
    monkeypatch.chdir(tmp_path / "job")
    monkeypatch.setenv("DISCODEP_ENCODERS", str(stored))
    options = ["--shard-size", 2, "--pretrained", stored / "weights.safetensors"]
    return lambda: discodep("parse", "texts", "-o", "parsed", *options)


def test_it_resumes_with_the_settings_of_that_release(resume, fail, capsys):
    fail(Worker, "parse", 1)
    with pytest.raises(SystemExit, match="130"):
        resume()
    assert "d.html: spacy-discodep 0.1 began this job" in capsys.readouterr().err
    loads = fail(Recipe, "load", None)
    with pytest.raises(SystemExit, match=r"^3$"):
        resume()
    trees = list(read_trees(sorted(Path("parsed").glob("part-*"))))
    assert [tree.id for tree in trees] == ["a.md", "1", "b", "4", "c.md"]
    assert not trees[-1].blocks
    assert [recipe.settings for (recipe,) in loads] == [{"precision": "float32"}]
    assert "not JSON" in Path("parsed/rejects.ndjson").read_text()


def test_it_is_refused_with_other_input(resume):
    Path("texts/c.md").write_text("It sank.")
    with pytest.raises(SystemExit, match=r"other input \(a file is changed"):
        resume()
