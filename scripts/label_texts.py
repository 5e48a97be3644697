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

# How long a teacher trains on the user's trees.
PASSES = 8
FEWEST_STEPS = 60
# The batch size of configs/custom.cfg.
WORDS_PER_STEP = 500


def fit_teacher(trees: list[Tree], args: argparse.Namespace) -> Language:
    """Train a teacher for a set number of steps, since a few trees can spare no dev set."""
    words = sum(len(tree.text.split()) for tree in trees)
    steps = args.steps or max(FEWEST_STEPS, PASSES * words // WORDS_PER_STEP)
    with TemporaryDirectory() as folder:
        write_trees(trees, Path(folder, "train.spacy"), lang=args.lang)
        # `spacy train` needs a dev set, but its scores choose nothing here.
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
    """Give each text a tree, from the teacher that the options name."""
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


def unless_null(value: str) -> str | None:
    """Read an option for which project.yml passes "null" if it is not set."""
    return None if value in ("", "null") else value


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("texts", type=Path, help="A file or folder of raw texts.")
    add("output", type=Path, help="The folder for train.spacy and dev.spacy.")
    add("--trees", type=unless_null, help="Trees for the teacher to learn from.")
    add("--pretrained", type=unless_null, help="The model that the teacher starts as.")
    add("--syntax", type=unless_null, help="A pipeline to guess trees by rule from.")
    add("--encoder", required=True, help="The encoder of a teacher that is trained.")
    add("--lang", default="en", help="The language of spaCy's tokeniser.")
    add(
        "--confidence",
        type=float,
        default=0.5,
        help="Drop arcs below this probability.",
    )
    add("--teacher", type=Path, default="training/teacher", help="Where it is saved.")
    add("--steps", type=int, default=0, help="The number of steps that it trains for.")
    add("--gpu-id", type=int, default=-1, help="A GPU's number, or -1 for the CPU.")
    return parser.parse_args()


def main() -> None:
    args = read_options()
    if args.syntax and (args.trees or args.pretrained):
        raise ValueError(
            "`syntax` is for when there are no trees and no model. Unset it."
        )

    trees = list(read_trees([Path(args.trees)])) if args.trees else []
    reader = Reader()
    documents = (tree for tree, _ in reader.trees(reader.find([args.texts])))
    # Each text once, so that none is both trained on and held out.
    distinct = {
        document.text: document for document in documents if document.text.strip()
    }
    for tree in trees:
        distinct.pop(tree.text, None)
    if len(distinct) < 2:
        raise ValueError(
            f"{args.texts} needs two texts: one to train on, one to hold out."
        )
    labelled = label(list(distinct.values()), trees, args)
    random.Random(0).shuffle(labelled)
    n_held_out = max(1, len(labelled) // 10)
    write_trees(labelled[:n_held_out], args.output / "dev.spacy", lang=args.lang)
    write_trees(
        mix(trees, labelled[n_held_out:]), args.output / "train.spacy", lang=args.lang
    )
    heads = [head for tree in labelled for head in tree.heads]
    print(f"Kept {len(heads) - heads.count(None)} of {len(heads)} model-labelled arcs.")


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"Error: {error}")
