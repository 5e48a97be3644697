"""spaCy's own commands, on our configs and pipelines."""

import json
from pathlib import Path

import pytest
import spacy
from spacy.cli import app, debug_config
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_discodep.corpus import read_trees, write_trees

CONFIGS = sorted(Path(__file__).parents[2].glob("configs/*.cfg"))
MODEL = "--components.discourse_parser.model"


@pytest.fixture
def corpus(tmp_path, trees):
    write_trees(trees, tmp_path / "corpus.spacy")
    return tmp_path / "corpus.spacy"


def run_spacy(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_debug_config_accepts(corpus, capsys, config):
    paths = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    debug_config(config, overrides=paths)
    assert "Config is valid" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["ncrfae", "dmv"])
def test_papers_models_train_on_raw_text_alone(project, tiny_encoder, trees, name):
    docs = spacy.blank("en").pipe(tree.text for tree in trees)
    DocBin(docs=docs).to_disk("raw.spacy")
    run_spacy(
        *("train", f"configs/{name}.cfg", "-o", "out"),
        *("--training.max_steps", 2, "--training.eval_frequency", 2),
        *("--paths.train", "raw.spacy", "--paths.dev", "raw.spacy"),
        *(f"{MODEL}.tok2vec.name", tiny_encoder),
        *("--initialize.components.edu_cluster_tagger.n_clusters", 4),
    )
    nlp = spacy.load("out/model-best")
    assert 0 < nlp.meta["performance"]["disc_likelihood"] < 1
    assert nlp(trees[0].text)._.disc_rels.count("ROOT") == 1


def test_training_warm_starts_from_a_checkpoint(
    project, corpus, tiny_encoder, tiny_pipeline
):
    run_spacy(
        *("train", "configs/custom.cfg", "-o", "resumed", "--training.max_steps", 1),
        *("--paths.train", corpus, "--paths.dev", corpus),
        *("--paths.checkpoint", tiny_pipeline),
        *(f"{MODEL}.width", 32, f"{MODEL}.depth", 1, f"{MODEL}.links", "false"),
        *(f"{MODEL}.tok2vec.name", tiny_encoder, f"{MODEL}.tok2vec.rank", 2),
    )
    assert spacy.load("resumed/model-best").meta["performance"]["disc_las"] == 1


def test_spacy_evaluate_prints_our_scores(tiny_pipeline, corpus, tmp_path):
    printed = run_spacy("evaluate", tiny_pipeline, corpus, "--spans-key", "edus")
    rows = [line.split() for line in printed.splitlines()]
    for row in (["UAS"], ["LAS"], ["SPAN", "F"], ["purpose", "100.00", "100.00"]):
        assert [*row, "100.00"] in rows
    output = tmp_path / "scores.json"
    run_spacy("evaluate", tiny_pipeline, corpus, "--per-component", "-o", output)
    assert json.loads(output.read_text())["discourse_parser"]["disc_coarse_las"] == 1


def test_spacy_apply_keeps_the_tree(tiny_pipeline, trees, tmp_path):
    (tmp_path / "a.txt").write_text(trees[0].text)
    run_spacy("apply", tiny_pipeline, tmp_path / "a.txt", tmp_path / "out.spacy")
    [tree] = read_trees([tmp_path / "out.spacy"])
    assert list(tree.heads) == list(trees[0].heads)
