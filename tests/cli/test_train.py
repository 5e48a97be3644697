import re
from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train as spacy_train

from spacy_discodep.corpus import write_trees
from spacy_discodep.pipeline.parser import DiscourseParser
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.training.custom import split_arguments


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
    command += "--steps", 32, "-o", "a$b"
    updates, update = [], DiscourseParser.update

    def count(*arguments, **settings):
        updates.append(1)
        if len(updates) == 25:
            raise KeyboardInterrupt
        return update(*arguments, **settings)

    monkeypatch.setattr(DiscourseParser, "update", count)
    with pytest.raises(SystemExit):
        discodep(*command)
    assert not Path("a$b/config.cfg").exists()
    with pytest.raises(SystemExit, match=r"other trees or settings.*--overwrite"):
        discodep(*command, "--steps", 33)
    assert "Going on from step 20" in discodep(*command)
    assert len(updates) == 25 + 13
    assert {path.name for path in tmp_path.iterdir()} == {three, "a$b"}
    nlp = spacy.load("a$b")
    assert (nlp.lang, nlp.meta["license"]) == ("de", "")
    assert nlp.get_pipe("discourse_parser").module.temperature != 1
    assert nlp(trees[0].text)._.disc_tree is not None
    write_trees(trees, Path("all.spacy"))
    paths = {"paths.train": "all.spacy", "paths.dev": "all.spacy"}
    spacy_train("a$b/config.cfg", "again", overrides={**paths, "training.max_steps": 1})
    assert spacy.load("again/model-last").lang == "de"


def words_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return set(re.findall(rb"\w+", b" ".join(map(Path.read_bytes, files))))


def test_pipeline_holds_no_training_text_even_while_it_is_being_replaced(
    discodep, marked, tiny_weights, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    trees = [marked("Zorblat resigned ¦in May."), marked("Quixtor sued ¦in June.")]
    write_trees(trees, Path("private.jsonl"))
    command = "train", "private.jsonl", "--pretrained", tiny_weights, "--steps", 1
    discodep(*command, "-o", "mine")
    parts = {"config.cfg", "meta.json", "tokenizer", "vocab", "discourse_parser"}
    assert {path.name for path in Path("mine").iterdir()} == parts
    before = words_in("mine")
    assert not before & {b"Zorblat", b"zorblat", b"Quixtor", b"quixtor"}
    assert spacy.load("mine")("It rains.")._.disc_rels == ["ROOT"]

    def interrupt(*arguments, **settings):
        assert {path.name for path in Path("mine").iterdir()} == parts
        raise KeyboardInterrupt

    monkeypatch.setattr(DiscourseParser, "update", interrupt)
    with pytest.raises(SystemExit, match="130"):
        discodep(*command, "-o", "mine", "--overwrite")
    assert words_in("mine") == before
    assert {path.name for path in tmp_path.iterdir()} == {"private.jsonl", "mine"}


@pytest.mark.parametrize(
    ("options", "message"), [([], "--overwrite"), (["--overwrite"], "holds trees")]
)
def test_project_that_has_a_training_folder_is_not_taken_for_a_run(
    discodep, three, trees, options, message
):
    write_trees(trees, dev := Path("project/training/dev.spacy"))
    before = dev.read_bytes()
    with pytest.raises(SystemExit, match=message):
        discodep("train", three, "-o", "project", *options)
    assert (list(Path("project").rglob("*.*")), dev.read_bytes()) == ([dev], before)


def test_overrides_keep_the_backslashes_of_a_windows_path():
    line = r"""--a.b C:\new\trees --a.c "D:\my trees\" --a.d '["#x"]' --a.e ''"""
    values = split_arguments(line)[1::2]
    assert values == [r"C:\new\trees", "D:\\my trees\\", '["#x"]', ""]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "."], "holds something else"),
        (["-o", "a${b}"], "start of a variable"),
        (["-o", "new", "--overrides", "--a.b 'c"], "not closed"),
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
