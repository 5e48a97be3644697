"""Train a tiny pipeline for a few steps on a GPU, and parse with it there and on the CPU.

It downloads nothing: the encoder is a small random one.
"""

import argparse
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.training import Example
from thinc.api import Adam
from transformers import BertConfig, BertModel, BertTokenizer

from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.corpus import read_trees
from spacy_discodep.trees import Tree

# Enough to learn the sample trees by heart.
STEPS = 80


def save_encoder(folder: Path, text: str) -> None:
    """Save a tiny random BERT, whose pieces are the words of a text."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces += sorted(set(re.findall(r"\w+|\S", text.lower())))
    BertTokenizer({piece: i for i, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    BertModel(
        BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    ).save_pretrained(folder)


def check(nlp: spacy.Language, trees: list[Tree], where: str) -> None:
    """Exit with an error unless the pipeline gives these trees for their texts."""
    docs = nlp.pipe(tree.text for tree in trees)
    if [doc._.disc_heads for doc in docs] != [list(tree.heads) for tree in trees]:
        sys.exit(f"{where}, the parser doesn't give the trees that it was trained on.")
    print(f"{where}, the parser gives the trees that it was trained on.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu-id", type=int, default=0, help="-1 checks this script.")
    if (gpu_id := parser.parse_args().gpu_id) >= 0:
        spacy.require_gpu(gpu_id)
    spacy.util.fix_random_seed(0)
    trees = list(read_trees([Path(__file__).parents[1] / "assets" / "treebank"]))
    with TemporaryDirectory() as folder:
        save_encoder(Path(folder, "encoder"), " ".join(tree.text for tree in trees))
        encoder = {
            "@architectures": "spacy-discodep.AdaptedTransformer.v1",
            "name": str(Path(folder, "encoder")),
        }
        model = {
            "@architectures": "spacy-discodep.BiaffineParser.v1",
            "tok2vec": encoder,
            "width": 32,
            "dropout": 0.0,
        }
        nlp = spacy.blank("en")
        nlp.add_pipe("discourse_parser", config={"model": model})
        examples = [Example(nlp.make_doc(t.text), tree_to_doc(t, nlp)) for t in trees]
        optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.01, use_averages=False))
        for _ in range(STEPS):
            nlp.update(examples, sgd=optimizer)
        device = next(nlp.get_pipe("discourse_parser").module.parameters()).device
        check(nlp, trees, f"On {device}")
        nlp.to_disk(Path(folder, "pipeline"))
        spacy.require_cpu()
        check(spacy.load(Path(folder, "pipeline")), trees, "Loaded on the CPU")


if __name__ == "__main__":
    main()
