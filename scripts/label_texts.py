"""Have a teacher label raw texts, and write a corpus that a student can train on.

The teacher is a discourse parser, whose confident arcs are kept, or else a pipeline
with a syntactic parser, from which rules guess a tree. Given trees, a discourse parser
first learns from those.
"""

import argparse
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from papers.guessing import guess_tree
from papers.mixing import mix
from spacy.cli.train import train
from spacy.language import Language

from spacy_discodep.annotation.convert import parse_trees, tree_to_doc
from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.corpus.reader import Reader
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.trees import Tree
from spacy_discodep.trees.tree import hide_arcs

# The teacher's passes over the trees, in the steps of configs/custom.cfg.
PASSES, WORDS_PER_STEP, FEWEST_STEPS = 8, 500, 60


def fit_teacher(trees: list[Tree], args: argparse.Namespace) -> Language:
    """Train for a set time, since a few trees leave none to spare for a dev set."""
    words = sum(len(tree.text.split()) for tree in trees)
    steps = args.steps or max(FEWEST_STEPS, PASSES * words // WORDS_PER_STEP)
    with TemporaryDirectory() as folder:
        write_trees(trees, Path(folder, "train.spacy"), lang=args.lang)
        write_trees(trees[:1], Path(folder, "dev.spacy"), lang=args.lang)
        overrides = {
            "paths.train": f"{folder}/train.spacy",
            "paths.dev": f"{folder}/dev.spacy",
            "nlp.lang": args.lang,
            "components.discourse_parser.model.tok2vec.name": args.encoder,
            "initialize.components.discourse_parser.pretrained": args.pretrained,
            "training.eval_frequency": steps,
            "training.optimizer.learn_rate.total_steps": steps,
            "training.optimizer.learn_rate.warmup_steps": steps // 10,
        }
        train(
            "configs/custom.cfg", args.teacher, use_gpu=args.gpu_id, overrides=overrides
        )
    return spacy.load(args.teacher / "model-last")


def label(texts: list[Tree], trees: list[Tree], args: argparse.Namespace) -> list[Tree]:
    if trees:
        teacher = fit_teacher(trees, args)
    elif args.pretrained:
        teacher = Recipe(args.pretrained, gpu_id=args.gpu_id).load()
    elif args.syntax:
        nlp = spacy.load(args.syntax)
        docs = nlp.pipe(tree_to_doc(text, nlp) for text in texts)
        return list(map(guess_tree, docs))
    else:
        raise ValueError("There is no teacher. Set `trees`, `pretrained` or `syntax`.")
    parsed = parse_trees(texts, teacher)
    return [hide_arcs(tree, below=args.confidence) for tree in parsed]


def main() -> None:
    def optional(value: str) -> str | None:
        return None if value in ("", "null") else value

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path)
    parser.add_argument("output", type=Path, help="Gets train.spacy and dev.spacy.")
    parser.add_argument("--trees", type=optional)
    parser.add_argument("--pretrained", type=optional)
    parser.add_argument("--syntax", type=optional)
    parser.add_argument("--encoder", required=True)
    parser.add_argument("--lang", default="en")
    parser.add_argument("--confidence", type=float, default=0.8)
    parser.add_argument("--teacher", type=Path, default=Path("training/teacher"))
    parser.add_argument("--steps", type=int, default=0, help="The teacher's.")
    parser.add_argument("--gpu-id", type=int, default=-1)
    args = parser.parse_args()
    if args.syntax and (args.trees or args.pretrained):
        raise ValueError(
            "`syntax` is for when there are no trees and no model. Unset it."
        )

    trees = list(read_trees([Path(args.trees)])) if args.trees else []
    reader = Reader()
    documents = (tree for tree, _ in reader.trees(reader.find([args.texts])))
    # Each text once, so that none is both trained on and held out.
    distinct = {d.text: d for d in documents if d.text.strip()}
    for tree in trees:
        distinct.pop(tree.text, None)
    if len(distinct) < 2:
        raise ValueError(
            f"{args.texts} needs two texts: one to train on, one to hold out."
        )
    labelled = label(list(distinct.values()), trees, args)
    random.Random(0).shuffle(labelled)
    size = max(1, len(labelled) // 10)
    write_trees(labelled[:size], args.output / "dev.spacy", lang=args.lang)
    write_trees(
        mix(trees, labelled[size:]), args.output / "train.spacy", lang=args.lang
    )
    heads = [head for tree in labelled for head in tree.heads]
    print(f"Kept {len(heads) - heads.count(None)} of {len(heads)} model-labelled arcs.")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"Error: {error}")
