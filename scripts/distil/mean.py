"""Have a model's parser learn from the mean of that model and another, on raw text.

Its encoder stays as it is, and so reads each text once. Run it again to go on labelling.
"""

import argparse
import random
from itertools import islice
from pathlib import Path

import torch
from label import label, read_files
from loss import imitation_loss
from spacy.language import Language
from targets import NLP, Targets, read_targets
from torch import nn
from train import batch_by_words, score

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.pipeline.parser import DiscourseParser
from spacy_discodep.pretrained.weights import extract
from spacy_discodep.training.calibration import calibrate
from spacy_discodep.training.frozen import freeze_encoder

RATE, WARM_UP, DROPOUT, WORDS_PER_STEP = 4e-4, 0.03, 0.15, 1500


def load_frozen(name: str, cache: Path) -> tuple[Language, DiscourseParser]:
    recipe = Recipe.named(name)
    nlp = freeze_encoder(recipe.load(), cache)
    return nlp, recipe.find_parser(nlp)


def learn(student: DiscourseParser, texts: list[Targets], passes: int) -> None:
    vectors = {
        own.text: student.encode([NLP.make_doc(own.text)])[0].vectors.half()
        for own in texts
    }
    rng, module = random.Random(0), student.module.train()
    for layer in module.modules():
        if isinstance(layer, nn.Dropout):
            layer.p = min(layer.p, DROPOUT)
    shuffled = (own for _ in range(passes) for own in rng.sample(texts, len(texts)))
    batches = batch_by_words(shuffled, WORDS_PER_STEP)
    optimizer = torch.optim.AdamW(module.parameters(), betas=(0.9, 0.98), fused=True)
    for i, batch in enumerate(batches):
        progress = (i + 0.5) / len(batches)
        optimizer.param_groups[0]["lr"] = RATE * min(progress / WARM_UP, 1 - progress)
        encoded = [vectors[own.text].float() for own in batch]
        imitation_loss(module, encoded, batch).backward()
        nn.utils.clip_grad_norm_(module.parameters(), 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("student", help="A pipeline, or a value for `pretrained`.")
    parser.add_argument("other", help="The same, already calibrated.")
    parser.add_argument("passages", type=Path, help="From get_texts.py.")
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("output", type=Path, help="A folder.")
    parser.add_argument("--files", type=int, default=12, help="Of 100 passages each.")
    parser.add_argument("--passes", type=int, default=3)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    nlp, student = load_frozen(args.student, args.output / "vectors")
    _, other = load_frozen(args.other, args.output / "vectors")
    calibrate(nlp, student, list(read_trees([args.dev])))
    texts = [Targets.of_tree(tree, student.labels) for tree in read_trees([args.train])]
    for number, own in islice(read_files(args.passages), args.files):
        path = label([student, other], own, args.output / "labelled", number)
        texts += read_targets(path)
    learn(student, texts, args.passes)
    file = extract(student.model, student.labels, student.cfg.get("license"))
    file.architecture["tok2vec"]["learn_rate_scale"] = 0.4
    file.write(weights := args.output / "finished.safetensors")
    print(score(weights, args.dev))


if __name__ == "__main__":
    main()
