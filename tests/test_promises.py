"""What was stored with a release still opens, and its names are all still here."""

import inspect
import shutil
from importlib import import_module
from importlib.metadata import distribution
from operator import attrgetter
from pathlib import Path

import pytest
import spacy
import srsly
import typer
from spacy.tokens import Doc, DocBin, Span, Token

from spacy_discodep.annotation.convert import doc_to_tree
from spacy_discodep.cli import app
from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.pretrained.names import is_weights, shipped_files

STORED = Path(__file__).parent / "stored"
each_release = pytest.mark.parametrize(
    "release", ["0.1", "format-2", "format-3", "format-4"]
)


def assert_is_the_record(doc, record):
    edus = record["edus"]
    assert doc.text == record["text"]
    assert [(e.start_char, e.end_char) for e in doc._.edus] == [
        (e["start"], e["end"]) for e in edus
    ]
    assert doc._.disc_heads == [edu["head"] for edu in edus]
    assert doc._.disc_rels == [edu["relation"] for edu in edus]
    assert doc._.disc_probs == pytest.approx([e["probability"] for e in edus], abs=1e-3)
    if "relation_probability" in edus[0]:
        stored = [edu["relation_probability"] for edu in edus]
        assert doc._.disc_rel_probs == pytest.approx(stored, abs=1e-3)
    signals = [signal._asdict() for signal in doc_to_tree(doc).signals]
    assert signals == record.get("disc_signals", [])
    if "disc_links" in record:
        for link, stored in zip(doc._.disc_links, record["disc_links"], strict=True):
            assert link.kind == stored["kind"]
            assert link.probability == pytest.approx(stored["probability"], abs=1e-3)
            for role in "antecedent", "consequent":
                side = getattr(link, role)
                assert [side.start_char, side.end_char] == stored[role]


@each_release
def test_jsonl_opens_whole(release, tmp_path):
    path = STORED / release / "trees.jsonl"
    write_trees(read_trees([path]), tmp_path / "again.jsonl")
    assert list(srsly.read_jsonl(tmp_path / "again.jsonl")) == list(
        srsly.read_jsonl(path)
    )


@each_release
def test_docbin_opens_whole(release):
    docbin, jsonl = (STORED / release / name for name in ("trees.spacy", "trees.jsonl"))
    docs = list(DocBin().from_disk(docbin).get_docs(spacy.blank("xx").vocab))
    for doc, record in zip(docs, srsly.read_jsonl(jsonl), strict=True):
        assert_is_the_record(doc, record)
    if release == "0.1":
        assert [doc._.edu_clusters for doc in docs] == [[0, 1, 2, 1], [0, 1, 2]]
    parts = attrgetter("id", "sentences", "paragraphs", "attachments")
    for from_docbin, from_jsonl in zip(
        read_trees([docbin]), read_trees([jsonl]), strict=True
    ):
        assert parts(from_docbin) == parts(from_jsonl)


@each_release
def test_saved_pipeline_and_exported_weights_parse_as_they_did(release, monkeypatch):
    saved = spacy.load(STORED / release / "pipeline")
    monkeypatch.setenv("DISCODEP_ENCODERS", str(STORED / "0.1"))
    exported = spacy.blank("xx")
    weights = str(STORED / release / "weights.safetensors")
    exported.add_pipe("discourse_parser", config={"pretrained": weights})
    for record in srsly.read_jsonl(STORED / release / "trees.jsonl"):
        assert_is_the_record(saved(record["text"]), record)
        assert_is_the_record(exported(record["text"]), record)


@pytest.mark.parametrize(
    ("folder", "exclude", "has_clusters"),
    [
        ("all-three", [], True),
        ("all-three", ["discourse_parser"], True),
        ("segmenter", [], False),
        ("tagger", [], True),
    ],
)
def test_pipeline_of_any_components_parses_as_it_did(
    folder, exclude, has_clusters, tmp_path, monkeypatch
):
    # Away from the weights file that their configs name.
    monkeypatch.chdir(tmp_path)
    nlp = spacy.load(STORED / "0.1" / folder, exclude=exclude)
    nlp.to_disk("again")
    records = list(srsly.read_jsonl(STORED / "0.1" / "trees.jsonl"))
    for loaded in nlp, spacy.load("again"):
        docs = [loaded(record["text"]) for record in records]
        for doc, record in zip(docs, records, strict=True):
            assert [e.start_char for e in doc._.edus] == [
                e["start"] for e in record["edus"]
            ]
            if "discourse_parser" in loaded.pipe_names:
                assert_is_the_record(doc, record)
        if has_clusters:
            assert [doc._.edu_clusters for doc in docs] == [[0, 1, 2, 1], [0, 1, 2]]
        assert {pipe.shared.options.precision for _, pipe in loaded.pipeline} == {
            "float32"
        }


def test_segmenter_that_was_saved_without_its_model_says_so():
    with pytest.raises(ValueError, match="Load that parser too"):
        spacy.load(STORED / "0.1" / "pipeline", exclude=["discourse_parser"])


@pytest.mark.parametrize(
    ("folder", "exclude"),
    [
        ("all-three", []),
        ("all-three", ["discourse_parser"]),
        ("all-three", ["edu_segmenter", "discourse_parser"]),
        ("all-three", ["edu_cluster_tagger", "discourse_parser"]),
        ("segmenter-and-tagger", []),
        ("segmenter-and-tagger", ["edu_cluster_tagger"]),
        ("trained", []),
        ("trained", ["discourse_parser"]),
    ],
)
def test_pipeline_of_an_earlier_default_keeps_its_model(folder, exclude, tmp_path):
    """These were saved when the default had other weights, and another embedded encoder."""
    nlp = spacy.load(STORED / "format-3" / folder, exclude=exclude)
    nlp.to_disk(tmp_path)
    for loaded in nlp, spacy.load(tmp_path):
        for expected in srsly.read_json(STORED / "format-3" / "results.json")[folder]:
            doc = loaded(expected["text"])
            assert [edu.text for edu in doc._.edus] == expected["edus"]
            if "edu_cluster_tagger" in loaded.pipe_names:
                assert doc._.edu_clusters == expected["clusters"]
            if "discourse_parser" in loaded.pipe_names:
                assert doc._.disc_heads == expected["heads"]
                assert doc._.disc_rels == expected["relations"]
                assert doc._.disc_probs == pytest.approx(
                    expected["probabilities"], abs=1e-3
                )


@pytest.mark.parametrize("as_bytes", [False, True])
def test_segmenter_that_is_saved_alone_needs_no_shipped_encoder(as_bytes, tmp_path):
    original = spacy.load(STORED / "format-3" / "all-three")
    segmenter = original.get_pipe("edu_segmenter")
    nlp = spacy.blank("xx")
    if as_bytes:
        nlp.add_pipe("edu_segmenter").from_bytes(segmenter.to_bytes())
    else:
        segmenter.to_disk(tmp_path / "alone")
        nlp.add_pipe("edu_segmenter").from_disk(tmp_path / "alone")
    for expected in srsly.read_json(STORED / "format-3" / "results.json")["all-three"]:
        assert [edu.text for edu in nlp(expected["text"])._.edus] == expected["edus"]


@pytest.mark.parametrize("excluded", [[], ["discourse_parser"]], ids=str)
def test_segmenter_keeps_its_embedded_encoder_if_the_parser_is_not_saved(
    tmp_path, excluded
):
    nlp = spacy.load(STORED / "format-3" / "trained")
    nlp.to_disk(tmp_path, exclude=excluded)
    assert len(list(tmp_path.glob("encoder-*"))) == len(excluded)
    loaded = spacy.load(tmp_path, exclude=["discourse_parser"])
    vectors = [
        pipeline.get_pipe("edu_segmenter")
        .encode([nlp.make_doc("It rains.")])[0]
        .vectors
        for pipeline in (nlp, loaded)
    ]
    assert vectors[0].equal(vectors[1])


def test_segmenter_whose_embedded_encoder_is_nowhere_says_so(tmp_path):
    spacy.load(STORED / "format-3" / "trained").to_disk(tmp_path)
    shutil.rmtree(tmp_path / "discourse_parser")
    with pytest.raises(ValueError, match="Load that parser too"):
        spacy.load(tmp_path, exclude=["discourse_parser"])


def test_segmenter_of_format_3_finds_the_encoder_that_its_default_had(root, tmp_path):
    """That release left the encoder to the parser, even if the segmenter was saved alone."""
    earlier = root / "spacy_discodep/weights/earlier/general-0.2.safetensors"
    file = WeightsFile.read(str(earlier))
    file.tensors = WeightsFile.read("general").tensors
    file.architecture = WeightsFile.read("general", tensors=False).architecture
    file.write(weights := tmp_path / "weights.safetensors")
    original = spacy.blank("en")
    segmenter = original.add_pipe("edu_segmenter", config={"pretrained": str(weights)})
    text = "The mayor said that the bridge will close unless it is repaired."
    expected = [edu.text for edu in original(text)._.edus]
    saved = srsly.msgpack_loads(segmenter.to_bytes()) | {"encoder": None}
    del saved["is_embedded"], saved["lang"]

    nlp = spacy.blank("en")
    loaded = nlp.add_pipe("edu_segmenter").from_bytes(srsly.msgpack_dumps(saved))
    assert [edu.text for edu in nlp(text)._.edus] == expected
    vectors = [
        pipe.encode([nlp.make_doc(text)])[0].vectors for pipe in (segmenter, loaded)
    ]
    assert vectors[0].equal(vectors[1])


def test_config_that_names_minilm_starts_from_any_embedded_encoder():
    """Configs name MiniLM to start from the default, whose encoder may be replaced."""
    folder = STORED / "format-3"
    model = srsly.read_json(folder / "pipeline/discourse_parser/cfg")["architecture"]
    model["tok2vec"]["name"] = "sentence-transformers/all-MiniLM-L6-v2"
    nlp = spacy.blank("xx")
    nlp.add_pipe("discourse_parser", config={"model": model})
    start = {"pretrained": str(folder / "weights.safetensors")}
    nlp.config["initialize"]["components"]["discourse_parser"] = start
    nlp.initialize()
    for record in srsly.read_jsonl(folder / "trees.jsonl"):
        assert nlp(record["text"])._.disc_heads == [e["head"] for e in record["edus"]]


def public_names():
    def line(name, parts):
        return " ".join([f"{name}:", *parts])

    nlp = spacy.blank("en")
    for suffix in ("", ".corpus", ".decoding", ".formats", ".trees"):
        module = import_module(f"spacy_discodep{suffix}")
        for name in module.__all__:
            value = getattr(module, name)
            has_arguments = callable(value) and name != "TreeError"
            arguments = inspect.signature(value).parameters if has_arguments else ()
            yield line(f"{module.__name__}.{name}", arguments)
    for point in distribution("spacy-discodep").entry_points:
        if point.group == "spacy_factories":
            settings = nlp.get_factory_meta(point.name).default_config
        else:
            settings = inspect.signature(point.load()).parameters
        yield line(f"{point.group} {point.name}", settings)
    for owner, registry in (Doc, "doc"), (Span, "span"), (Token, "token"):
        names = getattr(spacy.tokens.underscore.Underscore, f"{registry}_extensions")
        yield line(
            f"{owner.__name__}._", (n for n in names if n.startswith(("edu", "disc_")))
        )
    for name, command in typer.main.get_command(app).commands.items():
        flags = [flag for p in command.params for flag in p.opts if flag[0] == "-"]
        yield line(f"discodep {name}", flags)


def test_public_names_are_those_listed():
    """Names may be added to the list, but none may leave it."""
    assert (
        sorted(public_names()) == (STORED / "public-names.txt").read_text().splitlines()
    )


@pytest.mark.parametrize(
    "name",
    [
        *("general", "general-base", "general-large", "general-open", "multilingual"),
        *("science", "science-base", "science-fast"),
    ],
)
def test_model_is_shipped(name):
    assert is_weights(name)


def test_weights_keep_to_their_budget():
    sizes = [path.stat().st_size for path in shipped_files()]
    assert max(sizes) <= 27e6
    assert sum(sizes) <= 90e6
