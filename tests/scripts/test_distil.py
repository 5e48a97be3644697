"""The recipe of the default model, on a tiny teacher."""

import importlib
import random
import re
from dataclasses import replace

import pytest
import spacy
import srsly
import torch
from transformers import AutoModel

from spacy_discodep.corpus import write_trees
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.training.export import export_parser
from spacy_discodep.trees.signals import Signal

LABELS = [
    "ROOT",
    "attribution-negative",
    "attribution-positive",
    "contingency-condition",
]


@pytest.fixture
def script(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts" / "distil")
    return importlib.import_module


@pytest.fixture(scope="module")
def signalled(trees):
    """The first word of each dependent is its marker."""

    def signals(tree):
        for i, (start, _) in enumerate(tree.edus):
            if tree.heads[i] != i:
                end = re.compile(r"\w+").search(tree.text, start).end()
                yield Signal(start, end, "marker", i)

    return [replace(tree, signals=list(signals(tree))) for tree in trees[:3]]


@pytest.fixture(scope="module")
def teacher(pipeline, tiny_model, train, signalled, tmp_path_factory):
    model = tiny_model | {"span_weight": 1.0, "signals": True}
    nlp = pipeline(pretrained=None, model=model)
    train(nlp, signalled, steps=50)
    file = export_parser(nlp, nlp.get_pipe("discourse_parser"), signalled, n_clusters=2)
    file.write(path := tmp_path_factory.mktemp("teacher") / "teacher.safetensors")
    return str(path)


def test_signal_head_learns_the_words_and_their_arcs(pipeline, teacher, signalled):
    doc = pipeline(pretrained=teacher)(signalled[0].text)
    found = [[span.text for span in edu._.disc_signals] for edu in doc._.edus]
    assert found == [[], ["because"], ["It"], ["that"]]


@torch.no_grad()
def test_student_starts_as_the_hubs_encoder_and_is_exported_as_it_trains(
    script, teacher, tiny_encoder, pipeline, tmp_path, monkeypatch
):
    module = script("student")
    monkeypatch.setattr(module, "training_precision", lambda *_: "float32")
    student = module.Student(WeightsFile.read(teacher), str(tiny_encoder), 1).eval()
    text = "The BAKERY opens"
    [window] = student.base.cutter(spacy.blank("en")(text), 64).windows
    ids = window % student.transformer.config.vocab_size
    layers = AutoModel.from_pretrained(tiny_encoder)(
        ids[None], output_hidden_states=True
    )
    expected = torch.cat(layers.hidden_states).mean(0)[1:-1]
    torch.testing.assert_close(student.encode([text])[0], expected, atol=1e-4, rtol=0)
    student.transformer.embeddings.case_embeddings.weight.normal_(std=0.02)
    student.export().write(tmp_path / "student.safetensors")
    nlp = pipeline(
        pretrained=str(tmp_path / "student.safetensors"), precision="float32"
    )
    [words] = nlp.get_pipe("discourse_parser").encode([nlp.make_doc(text)])
    torch.testing.assert_close(
        words.vectors, student.encode([text])[0], atol=0.05, rtol=0
    )


def test_stopped_run_ends_with_the_weights_of_an_unbroken_one(
    script, teacher, tiny_encoder, signalled, pipeline, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write_trees(signalled, tmp_path / "trees.spacy")
    srsly.write_jsonl("texts.jsonl", [{"text": tree.text} for tree in signalled * 4])

    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, teacher, *map(str, arguments)])
        script(name).main()

    def train(output):
        sizes = "--files", 1, "--stages", 3, "--layers", 1, "--score-every", 3
        corpora = "labelled", "trees.spacy", "trees.spacy"
        run("train", *corpora, output, *sizes, "--encoder", tiny_encoder)
        return (tmp_path / output / "student.safetensors").read_bytes()

    run("label", "texts.jsonl", "labelled")
    whole = train("whole")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(script("student").Student, "export", lambda _: 1 / 0)
        train("broken")
    assert train("broken") == whole
    doc = pipeline(pretrained="whole/student.safetensors")(signalled[0].text)
    assert doc._.disc_heads == list(signalled[0].heads)


def test_variants_keep_each_label_on_its_word(script, marked):
    text = "We met. ¦She said ¦that, in May, it works ¦if it rains."
    relations = [None, LABELS[2], LABELS[3], LABELS[3]]
    tree = marked(text, [0, 2, 0, 2], relations, sentences=[0, 1, 1, 1])
    start = tree.text.index("if")
    tree = replace(tree, signals=[Signal(start, start + 2, "marker", 3)])
    targets, variants = script("targets"), script("variants")
    original, seen = targets.Targets.of_tree(tree, LABELS), set()
    for seed in range(60):
        rng = random.Random(seed)
        short = variants.shorten(original, LABELS, rng) or original
        own = variants.vary(short, LABELS, rng, 0.3)
        words = [own.text[a:b].lower() for a, b in targets.normalize(own.text).offsets]
        assert len(words) == len(own.tags) == own.edus[-1, 1]
        assert own.boundaries[:, 0].nonzero()[:, 0].tolist() == own.edus[:, 0].tolist()
        torch.testing.assert_close(own.arcs.argmax(1), own.heads)
        assert own.spans.sum().item() == pytest.approx(len(own.edus) - 1)
        for first, stop, _, edu in own.signals.tolist():
            assert words[stop : own.edus[edu, 1]][:2] == ["it", "rains"]
            assert own.tags[first:stop, 0].argmax(1).tolist() == [1] + [2] * (
                stop - first - 1
            )
            negative = own.relations[edu - 2].argmax() == 1
            assert negative == ("she said" not in own.text.lower())
            seen |= {" ".join(words[first:stop]), len(own.edus), bool(negative)}
    assert {"if", "only if", 3, 4, True, False} <= seen


@torch.no_grad()
def test_teachers_count_equally_once_calibrated(script, teacher, signalled, tmp_path):
    file = WeightsFile.read(teacher)
    # One that knows nothing of relations halves the other's logits.
    file.tensors["parser.relations.output.weight"].zero_()
    file.tensors["parser.relations.output.bias"].zero_()
    file.write(blank := tmp_path / "blank.safetensors")
    parsers = [
        script("mean").load_frozen(str(n), tmp_path)[1] for n in (teacher, blank)
    ]
    of_teachers = script("targets").Targets.of_teachers
    both = of_teachers(parsers, signalled[0].text)
    parsers[0].module.relation_temperature = 2
    alone = of_teachers(parsers[:1], signalled[0].text)
    for name in ("relations", "arcs", "spans", "boundaries"):
        torch.testing.assert_close(getattr(both, name), getattr(alone, name))


def test_learning_from_the_mean_changes_the_parser_alone(
    script, teacher, signalled, pipeline, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write_trees(signalled, tmp_path / "trees.spacy")
    srsly.write_jsonl("texts.jsonl", [{"text": tree.text} for tree in signalled])
    arguments = teacher, teacher, "texts.jsonl", "trees.spacy", "trees.spacy", "out"
    monkeypatch.setattr("sys.argv", ["mean", *arguments])
    script("mean").main()
    before, after = map(WeightsFile.read, (teacher, "out/finished.safetensors"))
    same = {k for k, v in before.tensors.items() if v.equal(after.tensors[k])}
    assert {k for k in before.tensors if k.startswith("encoder.")} <= same
    assert "parser.relations.output.weight" not in same
    doc = pipeline(pretrained="out/finished.safetensors")(signalled[0].text)
    assert doc._.disc_heads == list(signalled[0].heads)
