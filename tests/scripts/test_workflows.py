"""The workflows of project.yml, for a few steps each, on a tiny encoder."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy
import pytest
import spacy
import srsly
from weasel.util import load_project_config

from spacy_discodep.corpus import write_trees
from spacy_discodep.extracts.links import links_of
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.pretrained.names import shipped_names
from spacy_discodep.training.snapshots import get_weights

FEW_STEPS = " --training.max_steps 2 --training.eval_frequency 2"
MODEL = "--components.discourse_parser.model"
OPEN, NON_COMMERCIAL = "CC BY-SA 4.0", "CC BY-NC-SA 4.0"


@pytest.fixture
def tiny(tiny_encoder):
    """The overrides that give any config the sizes of the tests' tiny model."""
    return (
        f"{FEW_STEPS} {MODEL}.width 32 {MODEL}.depth 1"
        f" {MODEL}.tok2vec.name {tiny_encoder} {MODEL}.tok2vec.transformer_config {{}}"
    )


@pytest.fixture
def corpora(project, trees):
    """Writes the sample trees in the place of each treebank."""
    trees = [replace(tree, links=links_of(tree)) for tree in trees]
    # Shipping fits 50 clusters, which takes more EDUs than the sample trees have.
    more = [
        *trees,
        *(replace(tree, text=tree.text.replace("e", "a")) for tree in trees),
    ]
    for split, chosen in ("train", more), ("dev", trees):
        for corpus in "gum", "gum-open", "scidtb":
            write_trees(chosen, Path("corpus", corpus, f"{split}.spacy"))
        write_trees(chosen, Path("corpus", "languages", split, "english.spacy"))


def test_every_step_has_help_deps_and_outputs(project):
    for step in load_project_config(project)["commands"]:
        assert step["help"] and step["deps"] and step["outputs"], step["name"]


def test_each_workflow_makes_what_its_later_steps_need(project):
    config = load_project_config(project)
    steps = {step["name"]: step for step in config["commands"]}
    for workflow, names in config["workflows"].items():
        made = {config["vars"]["treebank"], config["vars"]["texts"]}
        for name in names:
            needed = {path for path in steps[name]["deps"] if not Path(path).exists()}
            assert needed <= made, f"{name} in {workflow}"
            made.update(steps[name]["outputs"])


@pytest.mark.parametrize("name", shipped_names())
def test_each_shipped_model_has_the_architecture_of_its_config(root, name):
    config = spacy.util.load_config(root / "configs" / f"{name}.cfg")
    wanted = config["components"]["discourse_parser"]["model"]
    shipped = WeightsFile.read(name, tensors=False).architecture
    # These settings are about training, and export may reset them.
    about_training = {"tok2vec", "save_encoder", "train_dtype", "learn_rate_scale"}
    for settings, found in (wanted, shipped), (wanted["tok2vec"], shipped["tok2vec"]):
        for key in settings.keys() - about_training:
            assert found[key] == pytest.approx(settings[key]), key


def test_train_goes_from_a_repository_to_a_pipeline_and_then_skips_what_is_done(
    project, run_workflow, repository, tiny, trees
):
    url, commit = repository
    variables = {"scidtb_url": url, "scidtb_commit": commit, "overrides": tiny}
    assert len(run_workflow("train", **variables)) == 3
    scores = json.loads(Path("training/science/test.json").read_text())
    assert scores["documents"] == 6
    assert spacy.load("training/science/model-best")(trees[0].text)._.disc_heads
    assert run_workflow("train", **variables) == []
    # Other settings give another model, whose scores replace the first one's.
    variables["overrides"] += " --system.seed 1"
    assert len(run_workflow("train", **variables)) == 2


@pytest.mark.slow
def test_custom_workflow_goes_from_a_folder_to_a_package(project, tiny_encoder):
    command = [sys.executable, "-m", "spacy", "project", "run", "train-custom", "."]
    command += ["--vars.treebank", "assets/treebank", "--vars.lang", "de"]
    command += ["--vars.encoder", tiny_encoder, "--vars.overrides", FEW_STEPS]
    subprocess.run(command, check=True)
    [wheel] = project.glob("packages/*/dist/*.whl")
    ZipFile(wheel).extractall("installed")
    [config] = project.glob("installed/de_discourse/*/config.cfg")
    assert not list(project.glob("installed/**/*.spacy"))
    nlp = spacy.load(config.parent)
    assert any(name.startswith("spacy-discodep") for name in nlp.meta["requirements"])
    assert nlp("Es regnet, weil es kalt ist.")._.disc_heads


@pytest.mark.slow
@pytest.mark.parametrize("teacher", ["trees", "syntax"])
def test_raw_workflow_goes_from_texts_to_a_pipeline(
    run_workflow, tiny_encoder, teacher, request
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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "steps", "license"),
    [
        ("general-large", ["fit"], None),
        ("general-open", ["fit", "ship"], OPEN),
        ("general-open-large", ["fit", "ship"], OPEN),
        ("multilingual", ["start", "fit", "ship"], NON_COMMERCIAL),
    ],
)
def test_recipe_trains_every_adapter_from_data(
    corpora, run_workflow, tiny, name, steps, license
):
    for step in steps:
        run_workflow(f"{step}-{name}", overrides=tiny)
        # The step between these two needs signals, so test_distil.py runs it.
        if (first := Path("training", name, "first.safetensors")).exists():
            first.rename(first.with_stem("finished"))
    nlp = spacy.load(f"training/{name}/model-last")
    trained = nlp.get_pipe("discourse_parser").tok2vec.shims[0].get_trained()
    adapters = [weight for key, weight in trained.items() if key.endswith(".up")]
    assert len(adapters) == 6
    assert all(weight.any() for weight in adapters)
    if "ship" in steps:
        [path] = Path().glob(f"*/{name}.safetensors")
        shipped = WeightsFile.read(str(path))
        assert shipped.license == license
        assert shipped.architecture["links"] == name.startswith("general")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["general-base", "science-base"])
def test_recipe_averages_its_checkpoints(corpora, run_workflow, tiny, name):
    overrides = f"{tiny} --training.max_steps 4 --paths.start null"
    overrides += " --initialize.components.discourse_parser.labels null"
    run_workflow(f"fit-{name}", overrides=overrides)
    run = Path("training", name)
    early = srsly.read_msgpack(run / "checkpoints/step-2")["weights"]
    pipelines = [spacy.load(run / "model-last"), spacy.load(run / "model-mean")]
    assert ["performance" in nlp.meta for nlp in pipelines] == [True, False]
    last, mean = map(get_weights, pipelines)
    assert any((early[key] != last[key]).any() for key in last)
    for key in last:
        numpy.testing.assert_allclose(2 * mean[key], early[key] + last[key])


def test_shrinking_an_encoder_gives_weights_to_train_on_from(
    corpora, run_workflow, tiny, tiny_weights, pipeline, trees
):
    overrides = f"{tiny} --shrinking.teacher {tiny_weights} --shrinking.epochs 30"
    run_workflow("start-science-fast", overrides=overrides)
    nlp = pipeline(pretrained="training/science-fast/start.safetensors")
    assert nlp(trees[0].text)._.disc_heads == list(trees[0].heads)
    run_workflow("fit-science-fast", overrides=overrides)
    nlp = spacy.load("training/science-fast/model-last")
    assert nlp(trees[0].text)._.disc_heads == list(trees[0].heads)
