"""Drop an encoder's upper layers, and train the rest to give the vectors that all gave.

The parser's heads stay as they are. The result is a file for `pretrained`, which
`spacy train` can go on from. Only the texts of the treebanks are read.
"""

import argparse
import random
from copy import deepcopy
from pathlib import Path

import spacy
from thinc.api import Adam, warmup_linear

from spacy_discodep.annotation.normalized import read_normalized
from spacy_discodep.corpus import read_trees
from spacy_discodep.layers.encoder import find_encoder_shim
from spacy_discodep.pretrained.file import WeightsFile

BATCH, RATE = 2, 2e-3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", help="A value for `pretrained`.")
    parser.add_argument("config", type=Path, help="Its tok2vec is the student's.")
    parser.add_argument("texts", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--epochs", type=int, default=6)
    args = parser.parse_args()
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    teacher = nlp.add_pipe("discourse_parser", config={"pretrained": args.teacher})
    texts = dict.fromkeys(tree.text for tree in read_trees([args.texts]))
    docs = [read_normalized(nlp.make_doc(t), line_paragraphs=False).doc for t in texts]
    examples = list(zip(docs, teacher.tok2vec.predict(docs), strict=True))

    config = spacy.util.load_config(args.config)["components"]["discourse_parser"]
    architecture = config["model"]
    steady = deepcopy(architecture["tok2vec"])
    steady["transformer_config"]["hidden_dropout_prob"] = 0.0
    student = spacy.registry.resolve({"model": steady | {"learn_rate_scale": 1.0}})[
        "model"
    ]
    student.initialize()
    steps = args.epochs * len(examples) // BATCH
    optimizer = Adam(warmup_linear(RATE, steps // 20, steps), use_averages=False)
    for epoch in range(args.epochs):
        random.shuffle(examples)
        losses = []
        for batch in spacy.util.minibatch(examples, BATCH):
            vectors, backprop = student.begin_update([doc for doc, _ in batch])
            errors = [
                ours - theirs for ours, (_, theirs) in zip(vectors, batch, strict=True)
            ]
            backprop([error / len(error) for error in errors])
            student.finish_update(optimizer)
            optimizer.step_schedules()
            losses += [(error**2).mean() for error in errors]
        print(f"Epoch {epoch + 1}: mean squared error {sum(losses) / len(losses):.4f}")

    source, encoder = WeightsFile.read(args.teacher), find_encoder_shim(student)
    tensors = {k: v for k, v in source.tensors.items() if not k.startswith("encoder.")}
    tensors |= {f"encoder.{k}": v for k, v in encoder.get_trained().items()}
    args.output.parent.mkdir(parents=True, exist_ok=True)
    hashes = encoder.hashes()
    file = WeightsFile(architecture, source.labels, *hashes, source.license, tensors)
    file.write(args.output)


if __name__ == "__main__":
    main()
