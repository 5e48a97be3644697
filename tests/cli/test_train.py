import re

import pytest
import spacy
from spacy.cli import debug_config
from spacy.cli.train import train as spacy_train

from spacy_discodep.corpus import write_trees
from spacy_discodep.pipeline.parser import DiscourseParser
from spacy_discodep.pretrained.file import WeightsFile


@pytest.fixture
def three(trees, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_trees(trees[:3], tmp_path / "three.jsonl")
    return "three.jsonl"


def test_three_documents_adapt_the_default_model(discodep, three):
    printed = discodep(
        "train", three, "--pretrained", "general", "--steps", 6, "-o", "mine"
    )
    assert "2 to train on, 1 to score on" in printed
    assert re.search(r"Before +After\nUAS, gold EDUs +[\d.]+ +[\d.]+", printed)
    nlp = spacy.load("mine")
    shipped = spacy.blank("en").add_pipe("discourse_parser").labels
    assert len(shipped) == 33
    assert set(shipped) <= set(nlp.pipe_labels["discourse_parser"])
    assert nlp.meta["license"] == "CC BY-SA 4.0"
    assert nlp("It rains, so we stay.")._.disc_tree is not None
    start = WeightsFile.read("general").tensors["parser.arcs.pair.weight"]
    assert not nlp.get_pipe("discourse_parser").module.arcs.pair.weight.equal(start)


def test_run_on_an_encoder_goes_on_and_its_config_runs_in_spacy(
    discodep, three, tiny_encoder, trees, monkeypatch, tmp_path
):
    command = "train", three, "--dev", three, "--encoder", tiny_encoder, "--lang", "de"
    command += "--steps", 32, "-o", "mine"
    updates, update = [], DiscourseParser.update

    def count(*arguments, **settings):
        updates.append(1)
        if len(updates) == 25:
            raise KeyboardInterrupt
        return update(*arguments, **settings)

    monkeypatch.setattr(DiscourseParser, "update", count)
    with pytest.raises(SystemExit):
        discodep(*command)
    assert not (tmp_path / "mine" / "config.cfg").exists()
    assert "Going on from step 20" in discodep(*command)
    assert len(updates) == 25 + 13
    nlp = spacy.load("mine")
    assert (nlp.lang, nlp.meta["license"]) == ("de", "")
    assert nlp.get_pipe("discourse_parser").module.temperature != 1
    assert nlp(trees[0].text)._.disc_tree is not None
    debug_config(tmp_path / "mine/config.cfg")
    spacy_train(
        "mine/training/config.cfg", "again", overrides={"training.max_steps": 1}
    )
    assert spacy.load("again/model-last").lang == "de"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "."], "holds something else"),
        (["-o", "new", "--pretrained", "general", "--encoder", "x"], "not both"),
        (["-o", "new", "--pretrained", "legal"], "no shipped model named 'legal'"),
    ],
)
def test_bad_request_is_refused_before_anything_is_written(
    discodep, three, tmp_path, arguments, message
):
    with pytest.raises(SystemExit, match=message):
        discodep("train", three, *arguments)
    assert [path.name for path in tmp_path.iterdir()] == [three]


def test_one_document_is_too_few(discodep, root, tmp_path):
    with pytest.raises(SystemExit, match="needs two documents"):
        discodep("train", root / "assets/treebank/bakery.rsd", "-o", tmp_path)
