"""Getting the treebanks."""

import pytest
from spacy.tokens import DocBin

from spacy_discodep.corpus import read_trees
from spacy_discodep.pretrained.file import WeightsFile

GET_TREEBANK = "scripts/data/get_treebank.py"


def test_download_refuses_a_changed_checkout(python, repository, project):
    python(GET_TREEBANK, "scidtb", *repository)
    next(project.glob("treebanks/scidtb/dataset/train/*")).write_text("{}")
    with pytest.raises(SystemExit, match="Delete it"):
        python(GET_TREEBANK, "scidtb", *repository)


def test_download_of_a_missing_commit_fails_and_can_be_tried_again(
    python, repository, project
):
    url, commit = repository
    with pytest.raises(SystemExit, match="DISCODEP_TREEBANKS"):
        python(GET_TREEBANK, "scidtb", url, "1" * 40)
    python(GET_TREEBANK, "scidtb", url, commit)
    assert len(list(read_trees([project / "corpus/scidtb/train.spacy"]))) == 6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "sizes"), [("scidtb", [743, 154, 152]), ("gum", [177, 30, 30])]
)
def test_a_local_treebank_gives_the_standard_splits(
    treebanks, python, project, monkeypatch, name, sizes
):
    monkeypatch.setenv("DISCODEP_TREEBANKS", str(treebanks))
    python(GET_TREEBANK, name, "unused", "unused")
    splits = [
        DocBin().from_disk(f"corpus/{name}/{split}.spacy")
        for split in ("train", "dev", "test")
    ]
    assert list(map(len, splits)) == sizes


@pytest.mark.slow
def test_other_languages_get_their_splits_and_only_gums_labels(
    treebanks, script, monkeypatch
):
    if not (treebanks / "gcdt").exists():
        pytest.skip("needs the treebanks of docs/languages.md beside GUM")
    monkeypatch.setenv("DISCODEP_TREEBANKS", str(treebanks))
    languages = script("scripts/data/get_languages")
    dev = {name: list(languages.prepare(name, "dev")) for name in languages.TREEBANKS}
    assert list(map(len, dev.values())) == [24, 5, 17, 15, 14, 24, 206, 32]
    labels = {
        label for trees in dev.values() for tree in trees for label in tree.relations
    }
    assert labels <= {None, *WeightsFile.read("general", tensors=False).labels}
    assert all(None not in tree.heads for tree in dev["german"])
    assert not any("<P>" in tree.text for tree in dev["rurstb"])
    assert not any(" 。" in tree.text for tree in dev["chinese"])
