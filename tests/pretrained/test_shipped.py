"""The shipped models, and what is promised of the default."""

import os
import re
import subprocess
import sys

import pytest
import spacy
import torch
from spacy.cli.train import train as spacy_train

from spacy_discodep import find_arcs
from spacy_discodep.annotation.convert import doc_to_tree
from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.extracts.statements import find_sentences
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.pretrained.names import shipped_names
from spacy_discodep.training.evaluation import evaluate, predict

TEXT = "The mayor said that the bridge will close unless it is repaired."
# All but the default download their encoders.
MODELS = [
    name if name == "general" else pytest.param(name, marks=pytest.mark.slow)
    for name in shipped_names()
]
FIRST_RUN = """
import socket, sys
from numba.core import event

def refuse(*args, **kwargs):
    raise SystemExit("It used the network.")

socket.socket.connect = socket.getaddrinfo = refuse
with event.install_recorder("numba:compile") as compiled:
    import spacy

    nlp = spacy.blank("en")
    before = set(sys.modules)
    nlp.add_pipe("discourse_parser")
    assert len(nlp(open(sys.argv[1], encoding="utf-8").read())._.edus) > 10
    nlp.to_disk("saved")
    assert spacy.load("saved")("It rains, so we stay.")._.disc_heads
assert not compiled.buffer
assert not [name for name in set(sys.modules) - before if name.startswith("transformers")]
"""


def make(*names, **config):
    nlp = spacy.blank("en")
    for name in names or ["discourse_parser"]:
        nlp.add_pipe(name, config=config)
    return nlp


@pytest.fixture(scope="module")
def default():
    return make()


@pytest.fixture
def no_hub(monkeypatch):
    monkeypatch.setattr("spacy_discodep.layers.hub_encoder.find_encoder", None)


@pytest.mark.parametrize("name", MODELS)
def test_model_is_above_a_floor_on_invented_documents(root, name):
    kind = "science" if name.startswith("science") else "general"
    nlp = make(pretrained=name)
    scores = evaluate(
        predict(nlp, list(read_trees([root / "tests/cases/models" / kind])))
    )
    assert scores["raw_text"]["edu_f"] > 0.85
    assert scores["gold_edus"]["disc_uas"] > 0.7
    assert scores["gold_edus"]["disc_las"] > 0.55
    assert ("NC" in nlp.meta["license"]) == (name not in ("general", "general-open"))


def test_first_run_needs_no_network_no_compiler_and_no_transformers(root, tmp_path):
    empty = {"HF_HOME": str(tmp_path / "hub"), "NUMBA_CACHE_DIR": str(tmp_path / "jit")}
    command = [sys.executable, "-c", FIRST_RUN, root / "assets/texts/news.txt"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | empty, check=True)


def test_default_gives_signals_to_their_arcs(default):
    doc = default(TEXT)
    found = [[(s.text, s.label_) for s in edu._.disc_signals] for edu in doc._.edus]
    assert found == [
        [("The mayor", "source"), ("said", "cue")],
        [],
        [("unless", "marker")],
    ]


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("You get a refund only if the box is unopened.", "contingency-condition"),
        ("We ship abroad provided that the order is paid.", "contingency-condition"),
        ("The mayor denied that the road was unsafe.", "attribution-negative"),
        ("Officials denied reports that the plant will close.", "attribution-negative"),
    ],
)
def test_default_follows_a_clear_marker(default, text, relation):
    assert set(default(text)._.disc_rels) == {"ROOT", relation}


@pytest.mark.parametrize("speaker", ["he", "Mr. Lee"])
@pytest.mark.parametrize("said", ["“It is a disaster,”", '"Is it over?"', "'No',"])
def test_default_parts_a_quotation_from_its_speaker(default, said, speaker):
    [arc] = find_arcs(default(f"{said} {speaker} said."), "attribution")
    assert (arc["head_text"], arc["source"]) == (said, speaker)


def test_default_tells_who_said_what_in_the_quotations_case(default, root):
    doc = default((root / "tests/cases/meaning/quotation.txt").read_text("utf-8"))
    found = {arc["source"]: arc["relation"] for arc in find_arcs(doc, "attribution")}
    assert found["The inspector"] == found["engineers"] == "attribution-positive"
    assert found["The mayor"] == "attribution-negative"


def test_default_reads_letter_case(default):
    texts = "We met Bill.", "We met bill.", "We met BILL."
    parser = default.get_pipe("discourse_parser")
    vectors = [w.vectors for w in parser.encode(list(map(default.make_doc, texts)))]
    assert not any(torch.allclose(vectors[i], vectors[i - 1]) for i in range(3))


def test_export_of_the_default_holds_its_encoder(
    discodep, root, tmp_path, default, no_hub
):
    path = tmp_path / "mine.safetensors"
    discodep(
        "export", "general", root / "assets/treebank", "--n-clusters", 2, "-o", path
    )
    exported, original = make(pretrained=str(path))(TEXT), default(TEXT)
    assert exported._.disc_rels == original._.disc_rels
    assert exported._.disc_probs == pytest.approx(original._.disc_probs, abs=0.01)


def test_segmenter_of_the_default_loads_from_bytes_without_its_parser(no_hub):
    nlp = make("edu_segmenter", "discourse_parser")
    alone = make("edu_segmenter")
    alone.get_pipe("edu_segmenter").from_bytes(nlp.get_pipe("edu_segmenter").to_bytes())
    assert len(alone(TEXT)._.edus) == 3


def test_config_of_the_earlier_default_trains_from_this_one(
    root, trees, tmp_path, no_hub
):
    write_trees(trees, corpus := tmp_path / "trees.spacy")
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    overrides |= {"paths.start": "general", "training.max_steps": 2}
    overrides["components.discourse_parser.model.tok2vec.save_encoder"] = False
    config = root / "tests/stored/format-2/general.cfg"
    spacy_train(config, tmp_path / "run", overrides=overrides)
    assert len(spacy.load(tmp_path / "run/model-last")(TEXT)._.edus) == 3


def test_default_is_refused_as_the_start_of_another_encoder(pipeline, tiny_model):
    nlp = pipeline(pretrained=None, model=tiny_model)
    example = spacy.training.Example(nlp.make_doc(TEXT), nlp.make_doc(TEXT))
    with pytest.raises(ValueError, match="hold their own encoder"):
        nlp.get_pipe("discourse_parser").initialize(
            lambda: [example], pretrained="general"
        )


def test_damaged_embedded_encoder_is_named(tmp_path):
    file = WeightsFile.read("general")
    file.base.description["tokenizer"] = "{"
    file.write(tmp_path / "bad.safetensors")
    with pytest.raises(ValueError, match=r"bad\.safetensors is damaged"):
        make(pretrained=str(tmp_path / "bad.safetensors"))(TEXT)


def test_a_sentences_tree_does_not_depend_on_its_batch(treebanks):
    listed = (treebanks / "gum/splits.md").read_text("utf-8")
    names = re.findall(r"GUM_\w+", listed.split("## dev")[1].split("##")[0])
    paths = [treebanks / f"gum/dep/{name}.conllu" for name in names]
    sentences = [
        tree.text[tree.edus[edus[0]][0] : tree.edus[edus[-1]][1]]
        for tree in read_trees(path for path in paths if path.exists())
        for edus in find_sentences(tree)
    ][::2]
    assert len(sentences) > 700
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser")

    def decisions(tree):
        links = [link._replace(probability=None) for link in tree.links]
        return (
            tree.edus,
            tree.heads,
            tree.relations,
            tree.attachments,
            tree.signals,
            links,
        )

    for doc in nlp.pipe(sentences):
        together, alone = doc_to_tree(doc), doc_to_tree(nlp(doc.text))
        assert decisions(together) == decisions(alone)
        # They are stored with four decimals.
        assert together.probabilities == pytest.approx(alone.probabilities, abs=1.1e-4)


def test_a_job_gives_the_default_the_precision_that_python_does(tmp_path):
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("discourse_parser")
    expected = parser.tok2vec.shims[0].resolve("auto")
    nlp.to_disk(tmp_path)
    assert Recipe().precision() == expected
    assert Recipe(pipeline=str(tmp_path)).precision() == expected
