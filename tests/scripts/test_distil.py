"""The recipes that distil a model, on a tiny teacher."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
import safetensors.torch
import spacy
import srsly
import torch
from transformers import AutoModel

from spacy_discodep.corpus import write_trees
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.training.export import export_parser
from spacy_discodep.trees.signals import Signal

MODEL = "--components.discourse_parser.model"
# The relations that the variants give, which the sample trees lack.
GUM_LABELS = [
    "attribution-negative",
    "attribution-positive",
    "causal-cause",
    "contingency-condition",
    "elaboration-attribute",
    "same-unit",
]


@pytest.fixture(scope="module")
def signalled(trees):
    """Trees in which the first word of each dependent is its marker."""

    def signals(tree):
        for edu, (start, _) in enumerate(tree.edus):
            if tree.heads[edu] != edu:
                end = re.compile(r"\w+").search(tree.text, start).end()
                yield Signal(start, end, "marker", edu)

    return [replace(tree, signals=list(signals(tree))) for tree in trees[:3]]


@pytest.fixture(scope="module")
def make_teacher(pipeline, tiny_model, train, signalled, tmp_path_factory):
    """Trains a teacher, and gives its weights file, beside which is its pipeline."""

    def make_teacher(**settings):
        model = tiny_model | {"span_weight": 1.0, "signals": True} | settings
        nlp = pipeline(pretrained=None, model=model)
        parser = nlp.get_pipe("discourse_parser")
        train(nlp, signalled, steps=50)
        for label in GUM_LABELS:
            parser.add_label(label)
        folder = tmp_path_factory.mktemp("teacher")
        nlp.to_disk(folder / "model-mean")
        file = export_parser(nlp, parser, signalled, n_clusters=2)
        file.license = "CC0 1.0"
        file.write(folder / "teacher.safetensors")
        return str(folder / "teacher.safetensors")

    return make_teacher


@pytest.fixture(scope="module")
def teacher(make_teacher):
    return make_teacher()


@pytest.fixture
def corpora(project, signalled):
    """Writes the corpora that the configs name. One dev document is of an unseen genre."""
    fiction = replace(signalled[2], id="GUM_fiction_tale")
    for split in "train", "dev":
        write_trees(signalled[:2], Path("corpus", "gum-open", f"{split}.spacy"))
        write_trees([*signalled[:2], fiction], Path("corpus", "gum", f"{split}.spacy"))
    for name in "texts", "all-texts":
        passages = [{"text": tree.text} for tree in signalled * 2]
        srsly.write_jsonl(f"corpus/{name}.jsonl", passages)


@pytest.fixture
def tiny(teacher, tiny_encoder):
    """The overrides that shrink a student's recipe to three short stages."""
    return (
        f" {MODEL}.width 32 {MODEL}.depth 1 {MODEL}.tok2vec.name {tiny_encoder}"
        f" --distil.teacher {teacher} --distil.files 1 --distil.encoder_layers 1"
        " --distil.main.passes [1,1] --distil.main.files_per_stage 1"
        " --distil.finish.passes [1]"
    )


def test_signal_head_learns_the_words_and_their_arcs(pipeline, teacher, signalled):
    doc = pipeline(pretrained=teacher)(signalled[0].text)
    found = [[span.text for span in edu._.disc_signals] for edu in doc._.edus]
    assert found == [[], ["because"], ["It"], ["that"]]


@torch.no_grad()
def test_student_starts_as_the_hubs_encoder_and_is_exported_as_it_trains(
    script, teacher, tiny_encoder, pipeline, tmp_path, monkeypatch
):
    module = script("scripts/distil/student")
    monkeypatch.setattr(module, "training_precision", lambda *_: "float32")
    file, encoder = WeightsFile.read(teacher), module.cut_encoder(str(tiny_encoder), 1)
    student = module.Student(
        encoder,
        file.architecture,
        file.labels,
        teacher_width=8,
        encoder_dropout=0.1,
        parser_dropout=0.1,
    ).eval()
    text = "The BAKERY opens"
    [window] = student.base.cutter(module.normalize(text), 64).windows
    ids = window % student.transformer.config.vocab_size
    layers = AutoModel.from_pretrained(tiny_encoder)(
        ids[None], output_hidden_states=True
    )
    expected = torch.cat(layers.hidden_states).mean(0)[1:-1]
    torch.testing.assert_close(student.encode([text])[0], expected, atol=1e-4, rtol=0)
    student.transformer.embeddings.case_embeddings.weight.normal_(std=0.02)
    student.export(None).write(path := tmp_path / "student.safetensors")
    nlp = pipeline(pretrained=str(path), precision="float32")
    [words] = nlp.get_pipe("discourse_parser").encode([nlp.make_doc(text)])
    torch.testing.assert_close(
        words.vectors, student.encode([text])[0], atol=0.05, rtol=0
    )


def test_stopped_run_ends_with_the_weights_of_an_unbroken_one(
    corpora, run_workflow, tiny, script, signalled, pipeline, monkeypatch, capsys
):
    def fit(runs):
        run_workflow("start-general", runs=runs, overrides=tiny)
        return Path(runs, "general/stage-1/finished.safetensors").read_bytes()

    whole = fit("whole")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            script("scripts/distil/student").Student, "export", lambda *_: 1 / 0
        )
        fit("broken")
    capsys.readouterr()
    assert fit("broken") == whole
    assert re.findall(r"Stage (\d)", capsys.readouterr().out) == ["2", "3"]
    nlp = pipeline(pretrained="whole/general/stage-1/finished.safetensors")
    assert nlp(signalled[0].text)._.disc_heads == list(signalled[0].heads)
    with pytest.raises(SystemExit, match=r"other inputs \(distil\)"):
        run_workflow(
            "start-general", runs="whole", overrides=f"{tiny} --distil.main.passes [1]"
        )


def test_second_stage_goes_on_from_the_first_with_its_sizes_and_ends_in_a_mean(
    corpora, run_workflow, tiny, make_teacher, signalled, pipeline, capsys
):
    run_workflow("start-general", overrides=tiny)
    capsys.readouterr()
    run = Path("training/general")
    start = str(run / "stage-1/finished.safetensors")
    larger = make_teacher(width=48, boundary_lstm=True)
    tiny += f" --distil.teacher {larger} --distil.average_last 2"
    for step in "label-general", "fit-general":
        run_workflow(step, overrides=tiny)

    # Three stages and their mean.
    groups = re.findall(r"(?m)^  (\w.*?) +UAS [\d.]+, LAS", capsys.readouterr().out)
    assert groups == ["Dev", "Five unseen genres", "All genres"] * 4
    before, after = map(WeightsFile.read, (start, str(run / "finished.safetensors")))
    assert (after.architecture, after.license) == (before.architecture, "CC0 1.0")
    name = "parser.relations.output.bias"
    checkpoints = [
        safetensors.torch.load_file(path)[name] for path in run.glob("stages/weights-*")
    ]
    assert len(checkpoints) == 2 and not torch.equal(*checkpoints)
    assert after.tensors[name].equal((sum(checkpoints) / 2).half().float())
    # So few steps could not teach this to a student that began anew.
    doc = pipeline(pretrained=str(run / "finished.safetensors"))(signalled[0].text)
    assert doc._.disc_heads == list(signalled[0].heads)


def test_labelling_goes_on_where_it_stopped_but_not_from_other_texts(
    corpora, python, teacher, signalled, script
):
    def label(*options):
        arguments = "configs/general-stage-1.cfg", "run", "--distil.teacher", teacher
        python("scripts/distil/label.py", *arguments, "--distil.files", 2, *options)

    texts = ["It rained."] * 100 + [signalled[0].text]
    srsly.write_jsonl("corpus/texts.jsonl", [{"text": text} for text in texts])
    label("--start", 1)
    second = Path("run/labelled/001.msgpack")
    written = second.stat().st_mtime_ns
    assert not second.with_stem("000").exists()
    label()
    assert second.stat().st_mtime_ns == written and second.with_stem("000").exists()
    [targets] = script("scripts/distil/targets").read_targets(second)
    assert targets.heads.tolist() == list(signalled[0].heads)
    srsly.write_jsonl("corpus/texts.jsonl", [{"text": text} for text in texts[::-1]])
    with pytest.raises(SystemExit, match=r"other inputs \(texts\)"):
        label()


def test_a_teacher_with_a_link_head_labels_links_in_the_same_pass(corpora, python):
    srsly.write_jsonl("corpus/texts.jsonl", [{"text": "We left because it rained."}])
    options = "--distil.teacher", "general", "--distil.files", 1
    python("scripts/distil/label.py", "configs/general-stage-1.cfg", "run", *options)
    [record] = srsly.read_jsonl("run/labelled/000.jsonl")
    assert [link["kind"] for link in record["disc_links"]] == ["cause"]


@torch.no_grad()
def test_teachers_count_equally_once_calibrated(
    script, teacher, pipeline, signalled, tmp_path
):
    file = WeightsFile.read(teacher)
    # One that knows nothing of relations halves the other's logits.
    file.tensors["parser.relations.output.weight"].zero_()
    file.tensors["parser.relations.output.bias"].zero_()
    file.write(blank := tmp_path / "blank.safetensors")
    parsers = [
        pipeline(pretrained=str(path)).get_pipe("discourse_parser")
        for path in (teacher, blank)
    ]
    from_teachers = script("scripts/distil/targets").Targets.from_teachers
    doc = spacy.blank("en")(signalled[0].text)
    encoded = [parser.encode([doc])[0] for parser in parsers]
    both = from_teachers(parsers, encoded)
    parsers[0].module.relation_temperature = 2
    alone = from_teachers(parsers[:1], encoded[:1])
    for name in ("relations", "arcs", "spans", "boundaries"):
        torch.testing.assert_close(getattr(both, name), getattr(alone, name))


@pytest.mark.parametrize("model", ["general-large", "general-open-large"])
def test_learning_from_the_mean_changes_the_parser_alone(
    corpora, run_workflow, teacher, signalled, pipeline, model
):
    run = Path("training", model)
    run.mkdir(parents=True)
    (run / "model-mean").symlink_to(Path(teacher).with_name("model-mean"))
    (run / "first.safetensors").symlink_to(teacher)
    overrides = f" --distil.other_teacher {teacher} --distil.files 1"
    run_workflow(f"finish-{model}", overrides=overrides)
    finished = str(run / "finished.safetensors")
    before, after = map(WeightsFile.read, (teacher, finished))
    same = {
        name
        for name, tensor in after.tensors.items()
        if tensor.equal(before.tensors[name])
    }
    assert {name for name in before.tensors if name.startswith("encoder.")} <= same
    assert "parser.relations.output.weight" not in same
    assert after.architecture["tok2vec"]["learn_rate_scale"] > 0
    doc = pipeline(pretrained=finished)(signalled[0].text)
    assert doc._.disc_heads == list(signalled[0].heads)
