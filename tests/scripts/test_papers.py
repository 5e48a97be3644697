"""The papers' experiments, and their baselines against enumeration."""

import json
import re
from itertools import pairwise, product

import numpy
import pytest
import spacy
import torch

from spacy_discodep.corpus import write_trees
from spacy_discodep.decoding import right_branching


def binary_trees(first, last):
    """Each tree's spans, and its arcs if every left child is the nucleus."""
    if first == last:
        yield [], {}
    for split in range(first + 1, last + 1):
        sides = product(binary_trees(first, split - 1), binary_trees(split, last))
        for (left, left_arcs), (right, right_arcs) in sides:
            arcs = left_arcs | right_arcs | {split: first}
            yield [*left, *right, (first, last)], arcs


@pytest.mark.parametrize("seed", range(20))
def test_span_parser_finds_the_best_tree_and_its_heads(script, seed):
    nishida = script("scripts/papers/nishida")
    torch.manual_seed(seed)
    size = seed % 7 + 1
    scores = torch.randn(size, size)
    spans, arcs = max(
        binary_trees(0, size - 1), key=lambda tree: sum(scores[s] for s in tree[0])
    )
    found = nishida.best_spans(scores, torch.zeros(size, dtype=int))
    assert sorted(map(tuple, found.nonzero().tolist())) == sorted(spans)
    assert nishida.find_heads(found) == [arcs.get(edu, 0) for edu in range(size)]


@pytest.mark.parametrize("seed", range(10))
def test_span_parser_starts_from_the_right_branching_tree(script, seed):
    nishida = script("scripts/papers/nishida")
    torch.manual_seed(seed)
    gaps = torch.cat([torch.tensor([0]), torch.randint(3, [15 * seed])])
    units = [(gaps > level).cumsum(0).tolist() for level in (0, 1)]
    heads = nishida.find_heads(nishida.right_branching_spans(gaps))
    assert heads == right_branching(*units)


@pytest.mark.parametrize("seed", range(5))
def test_markov_model_sums_and_maximises_over_all_paths(script, seed):
    torch.manual_seed(seed)
    vectors = torch.randn(7, 4)
    model = script("scripts/papers/nice").MarkovFlow(vectors, 3)
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    transitions = model.transitions.log_softmax(1)

    def score_paths(document):
        emissions = model.emissions(document)
        return {
            path: emissions[range(len(path)), path].sum()
            + sum(transitions[step] for step in pairwise(path))
            for path in product(range(3), repeat=len(document))
        }

    documents = vectors.split([2, 4, 1])
    paths = list(map(score_paths, documents))
    expected = sum(torch.stack([*scores.values()]).logsumexp(0) for scores in paths)
    total = model.total(list(map(model.emissions, documents)), torch.logsumexp)
    torch.testing.assert_close(total, expected)
    for document, scores in zip(documents, paths, strict=True):
        assert tuple(model.states(document)) == max(scores, key=scores.get)


def test_every_experiment_has_a_valid_config(script, project, monkeypatch):
    monkeypatch.setattr("sys.argv", ["run", "out"])
    run = script("scripts/papers/run")
    for experiment in run.EXPERIMENTS.values():
        config = run.make_config(experiment, 0, run.read_options(None))
        nlp = spacy.util.load_model_from_config(config, auto_fill=True)
        assert nlp.config.interpolate()["training"]["max_steps"] == experiment.steps


def test_the_weight_of_documents_without_trees_is_chosen_on_dev(script, tmp_path):
    run = script("scripts/papers/run")
    experiment = run.EXPERIMENTS["dmv-0.1"]
    (tmp_path / "runs").mkdir()
    for name, uas in zip(experiment.candidates, [0.6, 0.5, 0.7, 0.4], strict=True):
        assert not run.EXPERIMENTS[name].scores_test
        scores = {"dev": {"hierarchical": {"disc_uas": uas}}}
        (tmp_path / "runs" / f"{name}.0.json").write_text(json.dumps(scores))
    chosen = run.take_best_candidate(experiment, tmp_path)
    alpha = chosen.overrides["components.discourse_parser.model.alpha"]
    assert (1 - alpha) / alpha == pytest.approx(0.01)
    assert chosen.steps == run.EXPERIMENTS["dmv-0.1-only"].steps


@pytest.mark.slow
def test_reproduction_resumes_and_reports(
    project, python, english, tiny_encoder, trees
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

    def run(name, *arguments):
        python(f"scripts/papers/{name}.py", "out", *arguments)

    run("guess_trees")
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
    plots = {path.name for path in project.glob("out/*.png")}
    assert plots == {"clusters.png", "shares.png"}
