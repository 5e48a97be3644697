"""Drop an encoder's upper layers, and train the rest to give the vectors that all gave.

The config's tok2vec is the smaller encoder, and its [shrinking] names the model to imitate.
That model's parser is kept as it is. The result is a file for `pretrained`, which
`spacy train` can go on from. Of the training set, only the texts are read.
"""

import random
from copy import deepcopy
from pathlib import Path
from statistics import fmean
from typing import Any

import spacy
from settings import make_parser, read_config
from spacy.tokens import Doc
from thinc.api import Adam, Model, warmup_linear
from thinc.types import Floats2d

from spacy_discodep.corpus import read_trees
from spacy_discodep.layers.encoder import find_encoder_shim
from spacy_discodep.layers.inputs import docs_to_encode, normalize
from spacy_discodep.layers.options import ReadingOptions
from spacy_discodep.pretrained.file import WeightsFile


def encode_with_teacher(teacher: str, treebank: Path) -> list[tuple[Doc, Floats2d]]:
    """Give each distinct text of a treebank, with the teacher's word vectors for it."""
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("discourse_parser", config={"pretrained": teacher})
    texts = dict.fromkeys(tree.text for tree in read_trees([treebank]))
    originals = [nlp.make_doc(text) for text in texts]
    normalized = normalize(parser.tok2vec, originals, ReadingOptions())
    docs = docs_to_encode(parser.tok2vec, originals, normalized)
    return list(zip(docs, parser.tok2vec.predict(docs), strict=True))


def build_student(tok2vec: dict[str, Any]) -> Model:
    """Build the smaller encoder, without dropout and at the optimiser's full rate."""
    settings = deepcopy(tok2vec)
    settings["transformer_config"]["hidden_dropout_prob"] = 0.0
    settings["learn_rate_scale"] = 1.0
    return spacy.registry.resolve({"model": settings})["model"].initialize()


def imitate(
    student: Model,
    examples: list[tuple[Doc, Floats2d]],
    *,
    epochs: int,
    batch_size: int,
    learn_rate: float,
) -> None:
    """Train the student towards the examples' vectors, by their squared error."""
    steps = epochs * len(examples) // batch_size
    optimizer = Adam(warmup_linear(learn_rate, steps // 20, steps), use_averages=False)
    for epoch in range(1, epochs + 1):
        random.shuffle(examples)
        losses = []
        for batch in spacy.util.minibatch(examples, batch_size):
            docs, targets = zip(*batch, strict=True)
            guesses, backprop = student.begin_update(list(docs))
            errors = [
                guess - target for guess, target in zip(guesses, targets, strict=True)
            ]
            backprop([error / len(error) for error in errors])
            student.finish_update(optimizer)
            optimizer.step_schedules()
            losses += [(error**2).mean() for error in errors]
        print(f"Epoch {epoch}: mean squared error {fmean(losses):.4f}")


def swap_encoder(
    teacher: WeightsFile, student: Model, architecture: dict[str, Any]
) -> WeightsFile:
    """Give the teacher's weights, with the student in the place of its encoder."""
    encoder = find_encoder_shim(student)
    tensors = {
        name: tensor
        for name, tensor in teacher.tensors.items()
        if not name.startswith("encoder.")
    }
    for name, tensor in encoder.get_trained().items():
        tensors[f"encoder.{name}"] = tensor
    return WeightsFile(
        architecture, teacher.labels, *encoder.hashes(), teacher.license, tensors
    )


def main() -> None:
    config, args = read_config(
        make_parser(__doc__, output="The weights file to write.")
    )
    spacy.util.fix_random_seed(config["system"]["seed"])
    settings = dict(config["shrinking"])
    teacher = settings.pop("teacher")
    architecture = config["components"]["discourse_parser"]["model"]
    examples = encode_with_teacher(teacher, Path(config["paths"]["train"]))
    student = build_student(architecture["tok2vec"])
    imitate(student, examples, **settings)
    args.output.parent.mkdir(parents=True, exist_ok=True)
    swap_encoder(WeightsFile.read(teacher), student, architecture).write(args.output)


if __name__ == "__main__":
    main()
