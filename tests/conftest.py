import io
import os
import re
import sys
from pathlib import Path
from string import ascii_lowercase

import pytest
from hypothesis import settings

# Tests run side by side, and tiny models gain nothing from threads.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="Run the slow tests too.")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if "slow" in item.keywords and not config.getoption("--slow"):
            item.add_marker(pytest.mark.skip(reason="slow: pass --slow"))


@pytest.fixture(autouse=True)
def offline(request, monkeypatch):
    """Only a slow test may use an encoder of the hub, cached or not."""
    if "slow" not in request.keywords and (
        hub := sys.modules.get("huggingface_hub.constants")
    ):
        monkeypatch.setattr(hub, "HF_HUB_OFFLINE", True)
        monkeypatch.setattr(hub, "HF_HUB_CACHE", os.devnull)


@pytest.fixture(scope="session")
def treebanks():
    """The folder that holds scidtb/ and gum/."""
    folder = os.environ.get("DISCODEP_TREEBANKS")
    if not folder:
        pytest.skip("needs SciDTB and GUM: set DISCODEP_TREEBANKS to their folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def trees(root):
    from spacy_discodep.corpus import read_trees

    return list(read_trees([root / "assets" / "treebank"]))


@pytest.fixture(scope="session")
def default_model():
    """Parses a text with the default model, as a user would."""
    import spacy

    pipelines = {}

    def parse(text, markup="text"):
        if markup not in pipelines:
            pipelines[markup] = spacy.blank("en")
            pipelines[markup].add_pipe("discourse_parser", config={"markup": markup})
        return pipelines[markup](text)

    return parse


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory, trees):
    """Makes the folder of a tiny random BERT, which knows the sample trees' words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    def make(seed):
        folder = tmp_path_factory.mktemp("encoders") / "tiny-bert"
        words = {w for tree in trees for w in re.findall(r"\w+|\S", tree.text.lower())}
        letters = [prefix + c for c in ascii_lowercase for prefix in ("", "##")]
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        pieces += sorted(words | set(letters))
        BertTokenizer({piece: i for i, piece in enumerate(pieces)}).save_pretrained(
            folder
        )
        torch.manual_seed(seed)
        config = BertConfig(
            vocab_size=len(pieces),
            hidden_size=32,
            num_hidden_layers=1,
            num_attention_heads=2,
            intermediate_size=32,
        )
        BertModel(config).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def tiny_encoder(make_encoder):
    return make_encoder(0)


@pytest.fixture(scope="session")
def tiny_model(tiny_encoder):
    """The config of a parser's model that trains in seconds."""
    return {
        "@architectures": "spacy-discodep.BiaffineParser.v1",
        "width": 32,
        "depth": 1,
        "dropout": 0.0,
        "tok2vec": {
            "@architectures": "spacy-discodep.AdaptedTransformer.v1",
            "name": str(tiny_encoder),
            "rank": 2,
            "window": 64,
        },
    }


@pytest.fixture(scope="session")
def train(trees):
    """Initialises a pipeline, and trains it on some trees."""
    from spacy.training import Example
    from spacy.util import fix_random_seed
    from thinc.api import Adam

    from spacy_discodep.annotation.convert import tree_to_doc

    def train(nlp, trees=trees, steps=60):
        fix_random_seed(0)
        examples = [Example(nlp.make_doc(t.text), tree_to_doc(t, nlp)) for t in trees]
        optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.01, use_averages=False))
        for _ in range(steps):
            nlp.update(examples, sgd=optimizer)
        return examples

    return train


@pytest.fixture(scope="session")
def tiny_pipeline(tmp_path_factory, tiny_model, train):
    """The folder of a saved pipeline that knows the sample trees by heart."""
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"model": tiny_model})
    train(nlp)
    folder = tmp_path_factory.mktemp("pipeline")
    nlp.to_disk(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_weights(tmp_path_factory, tiny_pipeline, trees):
    """The tiny pipeline as a file for `pretrained`."""
    import spacy

    from spacy_discodep.training.export import export_parser

    path = tmp_path_factory.mktemp("weights") / "tiny.safetensors"
    nlp = spacy.load(tiny_pipeline)
    file = export_parser(nlp, nlp.get_pipe("discourse_parser"), trees, n_clusters=4)
    # It was trained without, but any dropout while predicting is to show.
    file.architecture["dropout"] = 0.3
    file.license = "CC0 1.0"
    file.write(path)
    return str(path)


@pytest.fixture(scope="session")
def pipeline(tiny_weights):
    """Makes a pipeline of components. Only the last is told the model and the settings."""
    import spacy

    def make(*names, **settings):
        *others, last = names or ["discourse_parser"]
        nlp = spacy.blank("en")
        for name in others:
            nlp.add_pipe(name)
        nlp.add_pipe(last, config={"pretrained": tiny_weights, **settings})
        return nlp

    return make


@pytest.fixture(scope="session")
def analysis():
    """Gives all that the components say of a Doc, in a form that compares."""

    def analysis(doc):
        edus = [edu.text for edu in doc._.edus]
        return (
            edus,
            doc._.disc_heads,
            doc._.disc_rels,
            doc._.disc_probs,
            doc._.edu_clusters,
        )

    return analysis


@pytest.fixture
def english():
    import spacy

    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("needs en_core_web_sm: python -m spacy download en_core_web_sm")
    return spacy.load("en_core_web_sm")


@pytest.fixture
def discodep(monkeypatch, capsys):
    """Runs the command, and gives its output. A failure raises SystemExit."""
    from spacy_discodep.cli import main

    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.argv", ["discodep", *map(str, arguments)])
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise
        return capsys.readouterr().out

    return run


@pytest.fixture
def parse(discodep, tiny_weights, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **stdin: discodep(
        "parse", "--pretrained", tiny_weights, *arguments, **stdin
    )


@pytest.fixture(scope="session")
def commonmark(treebanks):
    """The Markdown and the HTML of each example in the CommonMark specification."""
    path = treebanks / "commonmark" / "spec.txt"
    if not path.exists():
        pytest.skip("needs commonmark/spec.txt beside the treebanks")
    spec = path.read_text("utf-8").replace("→", "\t")
    return re.findall(r"(?ms)^`{32} example\n(.*?)^\.\n(.*?)^`{32}$", spec)


@pytest.fixture(scope="session")
def marked():
    """Makes a Tree of a text in which "¦" starts an EDU, as each block of markup does.

    Unless heads are given, each EDU depends on the one before.
    """
    from itertools import accumulate, pairwise

    from spacy_discodep.trees import ROOT, Tree
    from spacy_discodep.trees.tree import number_units

    def marked(text, heads=None, relations=None, read=None, **fields):
        cuts = {0, *accumulate(map(len, text.split("¦")))}
        text = text.replace("¦", "")
        blocks = tuple(read(text).blocks) if read else ()
        breaks = {match.end() for match in re.finditer("\n\n", text)}
        paragraphs = {block.start for block in blocks} or breaks
        edus = [
            (b - len(text[a:b].lstrip()), a + len(text[a:b].rstrip()))
            for a, b in pairwise(sorted(cuts | paragraphs))
            if text[a:b].strip()
        ]
        heads = heads or [max(0, edu - 1) for edu in range(len(edus))]
        relations = relations or ["elaboration-additional"] * len(edus)
        return Tree(
            text,
            edus,
            heads,
            [ROOT if head == i else relations[i] for i, head in enumerate(heads)],
            paragraphs=number_units(start in paragraphs for start, _ in edus),
            blocks=blocks,
            **fields,
        )

    return marked
