"""Have the parser of a model in OUTPUT learn from the mean of itself and another model.

The two label raw passages together, and the parser trains on those and on the treebank.
Its encoder stays as it is, and so reads each text only once. If this is interrupted, run it
again: the passages that are labelled are kept. The result is OUTPUT/finished.safetensors.
"""

import random
from pathlib import Path
from typing import Any

import torch
from batches import batch_by_words
from dev_scores import print_scores
from label import (
    describe_labelling,
    label_file,
    labelled_file,
    labelled_folder,
    plan_files,
)
from loss import imitation_loss
from settings import claim_folder, make_parser, read_config
from targets import NLP, Targets, read_targets
from torch import nn
from trainer import schedule

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.pipeline.parser import DiscourseParser
from spacy_discodep.pretrained.weights import extract
from spacy_discodep.training.calibration import calibrate
from spacy_discodep.training.frozen import freeze_encoder


def train_parser(
    student: DiscourseParser, texts: list[Targets], settings: dict[str, Any], seed: int
) -> None:
    """Train the layers above the encoder, with the settings of the config's [distil]."""
    vectors = {
        targets.text: student.encode([NLP.make_doc(targets.text)])[0].vectors.half()
        for targets in texts
    }
    module = student.module.train()
    for layer in module.modules():
        if isinstance(layer, nn.Dropout):
            layer.p = min(layer.p, settings["dropout"])
    rng, shuffled = random.Random(seed), []
    for _ in range(settings["passes"]):
        shuffled += rng.sample(texts, len(texts))
    batches = batch_by_words(shuffled, settings["words_per_step"])
    optimizer = torch.optim.AdamW(module.parameters(), betas=(0.9, 0.98), fused=True)
    for step, batch in enumerate(batches):
        rate_share = schedule((step + 0.5) / len(batches), settings["warm_up"])
        optimizer.param_groups[0]["lr"] = settings["learn_rate"] * rate_share
        words = [vectors[targets.text].float() for targets in batch]
        imitation_loss(module, words, batch).backward()
        nn.utils.clip_grad_norm_(module.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
    module.eval()


def main() -> None:
    config, args = read_config(make_parser(__doc__, output="The run's folder."))
    settings, seed, run = config["distil"], config["system"]["seed"], args.output
    train, dev, passages = (
        Path(config["paths"][key]) for key in ("train", "dev", "texts")
    )
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)

    recipes = [
        Recipe.named(name, settings={"precision": settings["precision"]})
        for name in (str(run / settings["start"]), settings["other_teacher"])
    ]
    files = plan_files(passages, settings["files"])
    claim_folder(labelled_folder(run), describe_labelling(recipes, passages))
    nlp, other_nlp = (
        freeze_encoder(recipe.load(), run / "vectors") for recipe in recipes
    )
    student, other = (
        nlp.get_pipe("discourse_parser"),
        other_nlp.get_pipe("discourse_parser"),
    )
    # The two count equally only if both are calibrated, as a shipped model already is.
    calibrate(nlp, student, list(read_trees([dev])))

    texts = [Targets.from_tree(tree, student.labels) for tree in read_trees([train])]
    for number, raw_texts in files:
        path = labelled_file(run, number)
        label_file([student, other], raw_texts, path, leave_out=("states", "vectors"))
        texts += read_targets(path)
    train_parser(student, texts, settings, seed)

    file = extract(student.model, student.labels, student.cfg.get("license"))
    # The encoder was frozen only for this run. Whoever trains on expects it to learn.
    tok2vec = config["components"]["discourse_parser"]["model"]["tok2vec"]
    file.architecture["tok2vec"]["learn_rate_scale"] = tok2vec["learn_rate_scale"]
    file.write(run / "finished.safetensors")
    print_scores(nlp, dev)


if __name__ == "__main__":
    main()
