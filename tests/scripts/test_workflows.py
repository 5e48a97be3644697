"""project.yml and spaCy's own commands, for a few steps each."""

import importlib
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import numpy
import pytest
import spacy
import srsly
from spacy.cli import app, debug_config
from spacy.tokens import DocBin
from thinc.api import Config
from typer.testing import CliRunner

from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.training.resuming import _get_weights

FEW_STEPS = " --training.max_steps 2 --training.eval_frequency 2"


@pytest.fixture
def project(root, tmp_path, monkeypatch):
    folder = tmp_path / "project"
    for name in ("assets", "configs", "scripts"):
        shutil.copytree(root / name, folder / name)
    shutil.copy(root / "project.yml", folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def repository(tmp_path, trees, monkeypatch):
    """The URL and first commit of a git repository that is laid out like SciDTB's."""
    monkeypatch.delenv("DISCODEP_TREEBANKS", raising=False)
    folder = tmp_path / "repository"
    for split in ("train", "dev/gold", "test/gold"):
        write_trees(trees, folder / "dataset" / split, format="scidtb")

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(
            ["git", *identity, *arguments], cwd=folder, text=True
        )

    git("init")
    git("add", ".")
    git("commit", "-m", "Pinned")
    commit = git("rev-parse", "HEAD").strip()
    git("rm", "-r", "dataset/train")
    git("commit", "-m", "Later")
    return folder.as_uri(), commit


@pytest.fixture
def get_treebank(project, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["get_treebank.py", *arguments])
        runpy.run_path("scripts/get_treebank.py", run_name="__main__")

    return run


@pytest.fixture
def corpus(tmp_path, trees):
    write_trees(trees, tmp_path / "corpus.spacy")
    return tmp_path / "corpus.spacy"


def run_workflow(name, **variables):
    options = [
        x for key, value in variables.items() for x in (f"--vars.{key}", str(value))
    ]
    subprocess.run(
        [sys.executable, "-m", "spacy", "project", "run", name, ".", *options],
        check=True,
    )


def run_spacy(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.slow
def test_train_workflow_goes_from_a_repository_to_a_pipeline(
    project, repository, trees
):
    url, commit = repository
    run_workflow("train", scidtb_url=url, scidtb_commit=commit, overrides=FEW_STEPS)
    assert (
        json.loads((project / "training/science/test.json").read_text())["documents"]
        == 6
    )
    assert spacy.load(project / "training/science/model-best")(
        trees[0].text
    )._.disc_heads


@pytest.mark.slow
def test_custom_workflow_goes_from_a_folder_to_a_package(project, tiny_encoder, trees):
    run_workflow(
        "train-custom",
        treebank="assets/treebank",
        lang="de",
        encoder=tiny_encoder,
        overrides=FEW_STEPS,
    )
    [wheel] = project.glob("packages/*/dist/*.whl")
    ZipFile(wheel).extractall("installed")
    [config] = project.glob("installed/de_discourse/*/config.cfg")
    assert not list(project.glob("installed/**/*.spacy"))
    nlp = spacy.load(config.parent)
    assert any(name.startswith("spacy-discodep") for name in nlp.meta["requirements"])
    assert nlp("Es regnet, weil es kalt ist.")._.disc_heads


@pytest.mark.parametrize("teacher", ["trees", "syntax"])
@pytest.mark.slow
def test_raw_workflow_goes_from_texts_to_a_pipeline(
    project, tiny_encoder, teacher, request
):
    if teacher == "syntax":
        request.getfixturevalue("english")
    run_workflow(
        "train-raw",
        texts="assets/texts",
        encoder=tiny_encoder,
        label=" --steps 10",
        confidence=0.1,
        overrides=FEW_STEPS,
        **{teacher: "assets/treebank" if teacher == "trees" else "en_core_web_sm"},
    )
    nlp = spacy.load("training/raw/model-best")
    assert 0 < nlp.meta["performance"]["disc_likelihood"] < 1
    assert ("cause" in nlp.pipe_labels["discourse_parser"]) == (teacher == "trees")
    assert nlp("It rained, so we left.")._.disc_heads


@pytest.mark.parametrize("name", ["ncrfae", "dmv"])
def test_papers_models_train_on_raw_text_alone(project, tiny_encoder, trees, name):
    DocBin(docs=map(spacy.blank("en"), (t.text for t in trees))).to_disk("raw.spacy")
    run_spacy(
        *("train", f"configs/{name}.cfg", "-o", "out", *FEW_STEPS.split()),
        *("--paths.train", "raw.spacy", "--paths.dev", "raw.spacy"),
        *("--components.discourse_parser.model.tok2vec.name", tiny_encoder),
        *("--initialize.components.edu_cluster_tagger.n_clusters", 4),
    )
    nlp = spacy.load("out/model-best")
    assert 0 < nlp.meta["performance"]["disc_likelihood"] < 1
    assert nlp(trees[0].text)._.disc_rels.count("ROOT") == 1


@pytest.mark.slow
def test_reproduction_resumes_and_reports(
    project, english, tiny_encoder, trees, monkeypatch
):
    for name in ("scidtb", "gum"):
        for split in ("train", "dev", "test"):
            write_trees(trees, project / "corpus" / name / f"{split}.spacy")
    overrides = {
        "components.discourse_parser.model.tok2vec.name": str(tiny_encoder),
        "initialize.components.edu_cluster_tagger.n_clusters": 4,
        "training.max_steps": 2,
    }
    options = ["--only", "dmv-0", "--overrides", json.dumps(overrides)]
    monkeypatch.syspath_prepend("scripts/reproduce")

    def run(script, *arguments):
        monkeypatch.setattr("sys.argv", [script, "out", *arguments])
        importlib.import_module(script).main()

    run("guess")
    run("run", *options, "--seeds", "1")
    first = (project / "out/runs/dmv-0.0.json").read_text()
    run("run", *options, "--seeds", "2")
    assert (project / "out/runs/dmv-0.0.json").read_text() == first
    english.vocab.set_vector("the", numpy.ones(4, "f"))
    spacy.blank("en", vocab=english.vocab).to_disk("vectors")
    run("nishida", "--vectors", "vectors", "--seeds", "1")
    run("clusters", *options)
    run("report")
    tables = (project / "out/tables.md").read_text("utf-8")
    assert re.search(r"V-DNDMV \| 54.4 \| [\d.]+ ± [\d.]+ \(2\)", tables)
    assert "| NCRFAE | 53.3 | not run |" in tables
    assert re.search(r"Nakayama, no trees \| 41.9 \| [\d.]+ \|", tables)
    assert re.search(r"NICE \| 0.096 \| [\d.]+ ", tables)
    assert {path.name for path in project.glob("out/*.png")} == {
        "clusters.png",
        "shares.png",
    }


def test_every_experiment_has_a_valid_config(root, tmp_path, monkeypatch):
    monkeypatch.chdir(root)
    monkeypatch.syspath_prepend(root / "scripts" / "reproduce")
    monkeypatch.setattr("sys.argv", ["run", str(tmp_path)])
    run = importlib.import_module("run")
    for experiment in run.EXPERIMENTS.values():
        config = run.make_config(experiment, 0, run.read_options(None))
        nlp = spacy.util.load_model_from_config(config, auto_fill=True)
        assert nlp.config.interpolate()["training"]["max_steps"] == experiment.steps


def test_a_weight_is_chosen_on_dev(root, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts" / "reproduce")
    run = importlib.import_module("run")
    experiment = run.EXPERIMENTS["dmv-0.1"]
    (tmp_path / "runs").mkdir()
    for name, uas in zip(experiment.candidates, [0.6, 0.5, 0.7, 0.4], strict=True):
        assert not run.EXPERIMENTS[name].final
        scores = {"dev": {"hierarchical": {"disc_uas": uas}}}
        (tmp_path / "runs" / f"{name}.0.json").write_text(json.dumps(scores))
    chosen = run.settle(experiment, SimpleNamespace(output=tmp_path))
    alpha = chosen.overrides["components.discourse_parser.model.alpha"]
    assert (1 - alpha) / alpha == pytest.approx(0.01)
    assert chosen.steps == run.EXPERIMENTS["dmv-0.1-only"].steps


def test_shrinking_an_encoder_gives_weights_to_train_on_from(
    root, corpus, tiny_model, tiny_weights, tmp_path, monkeypatch, trees
):
    student = tiny_model["tok2vec"] | {"rank": 4, "transformer_config": {}}
    model = tiny_model | {"tok2vec": student}
    config, output = tmp_path / "student.cfg", tmp_path / "student.safetensors"
    Config({"components": {"discourse_parser": {"model": model}}}).to_disk(config)
    arguments = [tiny_weights, config, corpus, output, "--epochs", 60]
    monkeypatch.setattr("sys.argv", ["shrink_encoder", *map(str, arguments)])
    runpy.run_path(str(root / "scripts/shrink_encoder.py"), run_name="__main__")
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": str(output)})
    assert nlp(trees[0].text)._.disc_heads == list(trees[0].heads)


def test_gpu_check_passes_on_a_cpu(root, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["check_gpu", "--gpu-id", "-1"])
    runpy.run_path(str(root / "scripts/check_gpu.py"), run_name="__main__")
    assert capsys.readouterr().out.count("the parser gives the trees") == 2


def test_download_refuses_a_changed_checkout(get_treebank, repository, project):
    get_treebank("scidtb", *repository)
    next(project.glob("treebanks/scidtb/dataset/train/*")).write_text("{}")
    with pytest.raises(SystemExit, match="Delete it"):
        get_treebank("scidtb", *repository)


def test_download_of_a_missing_commit_fails_and_can_be_tried_again(
    get_treebank, repository, project
):
    with pytest.raises(SystemExit, match="DISCODEP_TREEBANKS"):
        get_treebank("scidtb", repository[0], "1" * 40)
    get_treebank("scidtb", *repository)
    assert len(list(read_trees([project / "corpus/scidtb/train.spacy"]))) == 6


@pytest.mark.parametrize(
    ("name", "sizes"), [("scidtb", [743, 154, 152]), ("gum", [177, 30, 30])]
)
@pytest.mark.slow
def test_a_local_treebank_gives_the_standard_splits(
    treebanks, get_treebank, monkeypatch, name, sizes
):
    monkeypatch.setenv("DISCODEP_TREEBANKS", os.fspath(treebanks))
    get_treebank(name, "unused", "unused")
    splits = [
        DocBin().from_disk(f"corpus/{name}/{s}.spacy") for s in ("train", "dev", "test")
    ]
    assert list(map(len, splits)) == sizes


def test_training_warm_starts_from_a_checkpoint(
    project, corpus, tiny_encoder, tiny_pipeline
):
    model = "--components.discourse_parser.model"
    run_spacy(
        *("train", "configs/custom.cfg", "-o", "resumed", "--training.max_steps", 1),
        *(
            "--paths.train",
            corpus,
            "--paths.dev",
            corpus,
            "--paths.checkpoint",
            tiny_pipeline,
        ),
        *(f"{model}.width", 32, f"{model}.depth", 1),
        *(f"{model}.tok2vec.name", tiny_encoder, f"{model}.tok2vec.rank", 2),
    )
    assert spacy.load("resumed/model-best").meta["performance"]["disc_las"] == 1


@pytest.mark.parametrize(
    "config",
    sorted(Path(__file__).parents[2].glob("configs/*.cfg")),
    ids=lambda p: p.stem,
)
def test_debug_config_accepts(corpus, capsys, config):
    debug_config(
        config, overrides={"paths.train": str(corpus), "paths.dev": str(corpus)}
    )
    assert "Config is valid" in capsys.readouterr().out


def test_spacy_evaluate_prints_our_scores(tiny_pipeline, corpus, tmp_path):
    rows = [
        line.split()
        for line in run_spacy(
            "evaluate", tiny_pipeline, corpus, "--spans-key", "edus"
        ).splitlines()
    ]
    for row in (["UAS"], ["LAS"], ["SPAN", "F"], ["purpose", "100.00", "100.00"]):
        assert [*row, "100.00"] in rows
    run_spacy(
        "evaluate", tiny_pipeline, corpus, "--per-component", "-o", tmp_path / "s.json"
    )
    assert (
        json.loads((tmp_path / "s.json").read_text())["discourse_parser"][
            "disc_coarse_las"
        ]
        == 1
    )


def test_spacy_apply_keeps_the_tree(tiny_pipeline, trees, tmp_path):
    (tmp_path / "a.txt").write_text(trees[0].text)
    run_spacy("apply", tiny_pipeline, tmp_path / "a.txt", tmp_path / "out.spacy")
    [tree] = read_trees([tmp_path / "out.spacy"])
    assert list(tree.heads) == list(trees[0].heads)


@pytest.mark.slow
def test_other_languages_get_their_splits_and_only_gums_labels(
    treebanks, project, monkeypatch
):
    if not (treebanks / "gcdt").exists():
        pytest.skip("needs the treebanks of docs/languages.md beside GUM")
    monkeypatch.setenv("DISCODEP_TREEBANKS", os.fspath(treebanks))
    monkeypatch.syspath_prepend("scripts")
    script = importlib.import_module("get_languages")
    found = {name: list(script.prepare(name, "dev")) for name in script.TREEBANKS}
    assert [len(own) for own in found.values()] == [24, 5, 17, 15, 14, 24, 206, 32]
    labels = {r for own in found.values() for tree in own for r in tree.relations}
    assert labels <= {None, *WeightsFile.read("general", tensors=False).labels}
    assert all(None not in tree.heads for tree in found["german"])
    assert not any("<P>" in tree.text for tree in found["rurstb"])
    assert not any(" 。" in tree.text for tree in found["chinese"])


@pytest.fixture
def fit(project, tiny_encoder, trees):
    """Runs a model's recipe on a tiny encoder, and gives the folder of the run."""

    def fit(name, corpus, overrides):
        for split in ("train", "dev"):
            write_trees(trees, project / "corpus" / corpus / f"{split}.spacy")
        encoder = "--components.discourse_parser.model.tok2vec"
        overrides += f" {encoder}.name {tiny_encoder} {encoder}.transformer_config {{}}"
        run_workflow(f"fit-{name}", overrides=overrides)
        return project / "training" / name

    return fit


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "corpus", "stages"),
    [
        ("general-large", "gum", 1),
        ("general-open", "gum-open", 1),
        ("multilingual", "languages", 2),
    ],
)
def test_recipe_trains_every_adapter_from_data(fit, name, corpus, stages):
    run = fit(name, corpus, FEW_STEPS)
    assert len(list(run.rglob("model-last"))) == stages
    nlp = spacy.load(run / "model-last")
    trained = nlp.get_pipe("discourse_parser").tok2vec.shims[0].get_trained()
    adapters = [weight for key, weight in trained.items() if key.endswith(".up")]
    assert len(adapters) == 6
    assert all(weight.any() for weight in adapters)


@pytest.mark.slow
def test_recipe_of_general_base_averages_its_checkpoints(fit):
    overrides = " --training.max_steps 4 --training.eval_frequency 2 --paths.start null"
    run = fit("general-base", "gum", overrides)
    early = srsly.read_msgpack(run / "checkpoints/step-2")["weights"]
    pipelines = [spacy.load(run / f"model-{name}") for name in ("last", "mean")]
    assert ["performance" in nlp.meta for nlp in pipelines] == [True, False]
    last, mean = map(_get_weights, pipelines)
    assert any((early[name] != last[name]).any() for name in last)
    for name in last:
        numpy.testing.assert_allclose(2 * mean[name], early[name] + last[name])
