"""Train and score each experiment with each seed. Runs that are done are skipped."""

import argparse
import json
import random
import re
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import spacy
import srsly
import torch
from experiments import EXPERIMENTS, MODEL, Experiment
from mixing import mix
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from spacy_discodep.annotation.convert import parse_trees, tree_to_doc
from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.corpus.files import atomic_write
from spacy_discodep.training.callbacks import make_cache_vectors_v1
from spacy_discodep.training.scoring import score_trees
from spacy_discodep.trees import Tree
from spacy_discodep.trees.measures import describe
from spacy_discodep.trees.tree import hide_arcs


def read_split(corpus: str, split: str) -> list[Tree]:
    return list(read_trees([Path("corpus", corpus, f"{split}.spacy")]))


def distinct_abstracts(trees: list[Tree]) -> list[Tree]:
    """SciDTB has several annotations of some abstracts. Keep the first of each."""
    return [tree for tree in trees if not re.search("_anno[2-9]", str(tree.id))]


def choose_documents(experiment: Experiment, seed: int, output: Path) -> list[Tree]:
    """The training set. A seed sees the same trees in every experiment of one share."""
    trees = read_split(experiment.corpus, "train")
    if experiment.trees == 1:
        return trees
    distinct = distinct_abstracts(trees)
    random.Random(seed).shuffle(distinct)
    size = round(experiment.trees * len(distinct))
    seen, others = distinct[:size], distinct[size:]
    match experiment.others:
        case "edus":
            return mix(seen, list(map(hide_arcs, others)), experiment.mixed)
        case "guesses":
            guesses = {t.id: t for t in read_trees([output / "guesses-train.spacy"])}
            return mix(seen, [guesses[tree.id] for tree in others], experiment.mixed)
    return seen


def make_config(experiment: Experiment, seed: int, args: argparse.Namespace) -> Config:
    config = spacy.util.load_config(f"configs/{experiment.config}.cfg")
    overrides = {
        "system.seed": seed,
        "paths.dev": f"corpus/{experiment.corpus}/dev.spacy",
        "training.optimizer.learn_rate.total_steps": experiment.steps,
        "training.eval_frequency": experiment.steps // experiment.checkpoints,
        "training.patience": 0,
        "training.score_weights.disc_uas": 1.0,
        "training.score_weights.disc_las": float(experiment.trees == 1),
        "training.score_weights.disc_likelihood": None,
    }
    if "vectors" in config["paths"]:
        overrides["paths.vectors"] = args.vectors
    else:
        overrides["paths.cache"] = str(args.output / "vectors")
        overrides[f"{MODEL}.tok2vec.dtype"] = args.dtype
        overrides[f"{MODEL}.tok2vec.save_encoder"] = False
    overrides |= experiment.overrides | json.loads(args.overrides)
    # spaCy's dot_to_dict lowers the case of keys, and set_dot_to_object adds no section.
    for key, value in overrides.items():
        *parts, name = key.split(".")
        own = config
        for part in parts:
            own = own.setdefault(part, {})
        own[name] = value
    # The EDUs are gold, so no checkpoint needs a copy of the segmenter.
    for section, key in ("nlp", "pipeline"), ("training", "annotating_components"):
        names = config[section].get(key, [])
        config[section][key] = [name for name in names if name != "edu_segmenter"]
    return config


def find_result(name: str, seed: int, args: argparse.Namespace) -> Path:
    return args.output / "runs" / f"{name}.{seed}.json"


def settle(experiment: Experiment, args: argparse.Namespace) -> Experiment:
    """Take the overrides of its best candidate, if it has any."""

    def dev_uas(name: str) -> float:
        scores = srsly.read_json(find_result(name, 0, args))
        return scores["dev"]["hierarchical"]["disc_uas"]

    if not experiment.candidates:
        return experiment
    best = max(experiment.candidates, key=dev_uas)
    return replace(experiment, overrides=EXPERIMENTS[best].overrides)


def score_like_fu(pairs: list[tuple[Tree, Tree]]) -> dict[str, float]:
    """Other readings of Fu's LAS: without the root's arc, and whatever the head."""
    arcs = [
        (ours.heads[i] == head, ours.relations[i] == gold.relations[i], head == i)
        for ours, gold in pairs
        for i, head in enumerate(gold.heads)
        if head is not None
    ]
    return {
        "disc_las_no_root": fmean(h and r for h, r, is_root in arcs if not is_root),
        "disc_relations": fmean(relation for _, relation, _ in arcs),
    }


def count_clusters(nlp: Language, gold: list[Tree]) -> None:
    """Fix P(the dependent's cluster | the head's) at the trees' counts, plus one."""
    table = nlp.get_pipe("discourse_parser").module.decoder
    counts = torch.ones_like(table)
    docs = (tree_to_doc(tree, nlp) for tree in gold)
    for doc in nlp.get_pipe("edu_cluster_tagger").pipe(docs):
        clusters = doc._.edu_clusters
        for edu, head in enumerate(doc._.disc_heads):
            if head is not None:
                counts[-1 if head == edu else clusters[head], clusters[edu]] += 1
    table.data.copy_(counts.log())
    # A weight without a gradient is skipped by the optimiser, but is still saved.
    table.register_post_accumulate_grad_hook(lambda own: setattr(own, "grad", None))


def run(name: str, seed: int, args: argparse.Namespace) -> str:
    experiment, start = settle(EXPERIMENTS[name], args), time.process_time()
    result = find_result(name, seed, args)
    config = make_config(experiment, seed, args)
    with (
        TemporaryDirectory() as folder,
        result.with_suffix(".log").open("w", buffering=1) as log,
    ):
        config["paths"]["train"] = f"{folder}/train.spacy"
        config["training"]["logger"] = {
            "@loggers": "spacy.ConsoleLogger.v3",
            "output_file": f"{folder}/curve.jsonl",
        }
        write_trees(
            choose_documents(experiment, seed, args.output), Path(folder, "train.spacy")
        )
        # `init_nlp` and `train` are all that `spacy train` calls.
        nlp = init_nlp(config)
        if experiment.counted:
            count_clusters(nlp, distinct_abstracts(read_split("scidtb", "train")))
        train(nlp, Path(folder), stdout=log)
        # Guesses stand in for a treebank, so no dev label may choose the checkpoint.
        unseen = experiment.others == "guesses" and not experiment.trees
        nlp = spacy.load(Path(folder, "model-last" if unseen else "model-best"))
        curve = srsly.read_jsonl(Path(folder, "curve.jsonl"))
        scores: dict = {"curve": [row["scores"]["disc_uas"] for row in curve]}
    make_cache_vectors_v1(str(args.output / "vectors"))(nlp)
    for split in args.splits if experiment.final else ["dev"]:
        gold = read_split(experiment.corpus, split)
        for decoder in experiment.decoders:
            nlp.get_pipe("discourse_parser").decoder = decoder
            parsed = list(parse_trees(gold, nlp))
            pairs = list(zip(parsed, gold, strict=True))
            figures = score_trees(pairs) | score_like_fu(pairs) | describe(parsed)
            scores.setdefault(split, {})[decoder] = figures
    scores["seconds"] = time.process_time() - start
    with atomic_write(result) as temporary:
        temporary.write_text(json.dumps(scores))
    uas = scores["dev"][experiment.decoders[0]]["disc_uas"]
    return f"{name}, seed {seed}: dev UAS {100 * uas:.1f} in {scores['seconds']:.0f} s"


def read_options(description: str | None) -> argparse.Namespace:
    """The workflow gives the same ones to each of its scripts."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("output", type=Path)
    parser.add_argument("--dtype", default="float32", help="The frozen encoder's.")
    parser.add_argument("--vectors", default="en_core_web_md", help="Static vectors.")
    parser.add_argument("--overrides", default="{}", help="Config overrides, as JSON.")
    parser.add_argument(
        "--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS)
    )
    parser.add_argument("--seeds", type=int, default=10, help="The most seeds to run.")
    parser.add_argument("--splits", nargs="+", default=["dev", "test"])
    parser.add_argument(
        "--jobs", type=int, default=1, help="Runs at a time, on a thread each."
    )
    args = parser.parse_args()
    (args.output / "runs").mkdir(parents=True, exist_ok=True)
    return args


def start_worker() -> None:
    torch.set_num_threads(1)
    # srsly searches all entry points each time that it packs or unpacks a span group.
    for registry in srsly.msgpack.msgpack_encoders, srsly.msgpack.msgpack_decoders:
        registry.get_all = cache(registry.get_all)


def run_missing(names: list[str], args: argparse.Namespace) -> None:
    runs = [
        (name, seed)
        for seed in range(args.seeds)
        for name in names
        if seed < EXPERIMENTS[name].seeds and not find_result(name, seed, args).exists()
    ]
    if args.jobs == 1:
        for name, seed in runs:
            print(run(name, seed, args), flush=True)
        return
    with ProcessPoolExecutor(args.jobs, get_context("spawn"), start_worker) as pool:
        for future in [pool.submit(run, name, seed, args) for name, seed in runs]:
            print(future.result(), flush=True)


def main() -> None:
    args = read_options(__doc__)
    run_missing([c for name in args.only for c in EXPERIMENTS[name].candidates], args)
    run_missing(args.only, args)


if __name__ == "__main__":
    main()
