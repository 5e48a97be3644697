"""Give a model a link head, and leave the rest of it as it is.

The head learns from what the model really makes of the training texts, with its own EDUs,
arcs and signals, and from the invented sentences of link_examples.py. It can also learn a
teacher's links. It is then calibrated on the dev set.
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch
from link_examples import invent_examples
from spacy.language import Language
from spacy.training import Example

from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.layers.inputs import make_training_input
from spacy_discodep.layers.shims import flush_denormals
from spacy_discodep.models.parsers.links import LinkFinder, LinkInput
from spacy_discodep.pipeline.parser import DiscourseParser
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.training.calibration import calibrate_links
from spacy_discodep.training.frozen import freeze_encoder
from spacy_discodep.trees import Tree

# More passes overfit.
PASSES = 5
PEAK_RATE = 2e-3
# The share of the run in which the rate rises.
WARM_UP = 0.05
WEIGHT_DECAY = 0.05
DROPOUT = 0.3
EDUS_PER_STEP = 100
# Each pass takes this many of the invented texts, so that they don't outweigh the treebank.
INVENTED_PER_PASS = 400
# About a million words, whose vectors are all held in memory.
LABELLED_PASSAGES = 1600


@torch.no_grad()
def parse_for_head(nlp: Language, parser: DiscourseParser, gold: Tree) -> LinkInput:
    """Give what the head will be shown of a raw text, with the gold links to find."""
    doc = nlp.make_doc(gold.text)
    [words] = parser.encode([doc])
    [predicted] = parser.parse([doc], [words])
    reference = tree_to_doc(replace(predicted, links=gold.links), nlp)
    document = make_training_input(
        Example(doc, reference),
        words,
        labels=parser.labels,
        n_clusters=0,
        options=parser.shared.options,
    )
    module = parser.module
    states = module.edus(document)
    relations = module.relations(states, document.positions, document.heads)
    relations = relations / module.relation_temperature
    return LinkInput(document, states, document.heads, relations, document.signals)


def plan_passes(
    treebank: Sequence[LinkInput],
    invented: Sequence[LinkInput],
    labelled: Sequence[LinkInput],
    passes: int,
) -> list[LinkInput]:
    """Give the texts in the order of training. A teacher's passages come once each."""
    rng, texts = random.Random(0), []
    for number in range(passes):
        chosen = rng.sample(invented, min(INVENTED_PER_PASS, len(invented)))
        mixed = [*treebank, *chosen, *labelled[number::passes]]
        texts += rng.sample(mixed, len(mixed))
    return texts


def fit_head(texts: Sequence[LinkInput]) -> LinkFinder:
    """Train a new head on parsed texts, in their order."""
    torch.manual_seed(0)
    first = texts[0]
    sizes = (
        part.shape[1] for part in (first.document.words, first.states, first.relations)
    )
    head = LinkFinder(*sizes, DROPOUT).train()
    optimizer = torch.optim.AdamW(
        head.parameters(), weight_decay=WEIGHT_DECAY, fused=True
    )
    total, done, last_step = sum(len(text.document) for text in texts), 0, 0
    for text in texts:
        (head.loss(text, text.document.links) / EDUS_PER_STEP).backward()
        done += len(text.document)
        if done - last_step >= EDUS_PER_STEP:
            progress, last_step = done / total, done
            optimizer.param_groups[0]["lr"] = PEAK_RATE * min(
                progress / WARM_UP, 1 - progress
            )
            torch.nn.utils.clip_grad_norm_(head.parameters(), 2.0)
            optimizer.step()
            optimizer.zero_grad()
    return head.eval()


def write_with_head(model: str, head: LinkFinder, output: Path) -> None:
    """Write a model's file again, with this head in place of any that it had."""
    file = WeightsFile.read(model)
    file.allow_links()
    for name, weight in head.named_parameters():
        file.tensors[f"parser.links.{name}"] = weight.detach()
    file.write(output, quantize=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument(
        "model", help="A shipped model, or a file from `discodep export`."
    )
    options.add_argument("train", type=Path, help="Trees with links to learn from.")
    options.add_argument("dev", type=Path, help="Trees with links to calibrate on.")
    options.add_argument("output", type=Path, help="The weights file to write.")
    options.add_argument("--labelled", type=Path, help="A folder from distil/label.py.")
    options.add_argument("--passes", type=int, default=PASSES)
    options.add_argument("--invented", type=int, default=1200, help="Texts to invent.")
    options.add_argument("--precision", default="auto", help="That of the encoder.")
    options.add_argument(
        "--cache", type=Path, help="A folder for the encoder's vectors."
    )
    args = options.parse_args()

    train = [tree for tree in read_trees([args.train]) if tree.links is not None]
    if not any(tree.links for tree in train):
        raise SystemExit(
            f"Error: the trees of {args.train} have no links to learn from."
        )
    recipe = Recipe(args.model, settings={"precision": args.precision})
    nlp = recipe.load()
    if args.cache:
        freeze_encoder(nlp, args.cache)
    parser = recipe.find_parser(nlp)
    treebank = [parse_for_head(nlp, parser, tree) for tree in train]
    invented = invent_examples(train, args.invented)
    invented = [parse_for_head(nlp, parser, tree) for tree in invented]
    files = sorted(args.labelled.glob("*.jsonl")) if args.labelled else []
    if args.labelled and not files:
        raise SystemExit(
            f"Error: {args.labelled} has no links. Its teacher needs a link head."
        )
    passages = islice(read_trees(files), LABELLED_PASSAGES) if files else ()
    labelled = [parse_for_head(nlp, parser, tree) for tree in passages]
    with flush_denormals():
        texts = plan_passes(treebank, invented, labelled, args.passes)
        parser.module.links = fit_head(texts)
    calibrate_links(nlp, parser, list(read_trees([args.dev])))
    write_with_head(args.model, parser.module.links, args.output)


if __name__ == "__main__":
    main()
