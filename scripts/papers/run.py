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
from typing import TextIO

import spacy
import srsly
import torch
from experiments import EXPERIMENTS, MODEL, Experiment
from mixing import mix
from options import find_result, read_options, read_split, write_result
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from spacy_discodep.annotation.convert import parse_trees, tree_to_doc
from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.training.callbacks import make_cache_vectors_v1
from spacy_discodep.training.scoring import score_trees
from spacy_discodep.trees import Tree
from spacy_discodep.trees.measures import describe
from spacy_discodep.trees.tree import hide_arcs


def distinct_abstracts(trees: list[Tree]) -> list[Tree]:
    """Keep the first annotation of each abstract, since SciDTB has several of some."""
    return [tree for tree in trees if not re.search("_anno[2-9]", str(tree.id))]


def choose_documents(experiment: Experiment, seed: int, output: Path) -> list[Tree]:
    """Give the training set. A seed sees the same trees in every experiment of one share."""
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
            guessed = read_trees([output / "guesses-train.spacy"])
            by_id = {tree.id: tree for tree in guessed}
            return mix(seen, [by_id[tree.id] for tree in others], experiment.mixed)
    return seen


def make_config(experiment: Experiment, seed: int, args: argparse.Namespace) -> Config:
    """Give a run's config, but for its training set."""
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
    for key, value in overrides.items():
        set_setting(config, key, value)
    # The EDUs are gold, so no checkpoint needs a copy of the segmenter.
    for section, key in ("nlp", "pipeline"), ("training", "annotating_components"):
        names = config[section].get(key, [])
        config[section][key] = [name for name in names if name != "edu_segmenter"]
    return config


def set_setting(config: Config, key: str, value: object) -> None:
    """Set a dotted key, adding any sections that are missing.

    spaCy's dot_to_dict would lower the case of keys, and its set_dot_to_object adds no section.
    """
    *section_names, name = key.split(".")
    section = config
    for section_name in section_names:
        section = section.setdefault(section_name, {})
    section[name] = value


def take_best_candidate(experiment: Experiment, output: Path) -> Experiment:
    """Give the experiment the overrides of its best candidate on dev, if it has any."""

    def dev_uas(name: str) -> float:
        scores = srsly.read_json(find_result(output, name, seed=0))
        return scores["dev"]["hierarchical"]["disc_uas"]

    if not experiment.candidates:
        return experiment
    best = max(experiment.candidates, key=dev_uas)
    return replace(experiment, overrides=EXPERIMENTS[best].overrides)


def score_like_fu(pairs: list[tuple[Tree, Tree]]) -> dict[str, float]:
    """Score two other readings of Fu's LAS: without the root's arc, and whatever the head."""
    labelled_arcs, relations = [], []
    for parsed, gold in pairs:
        for edu, head in enumerate(gold.heads):
            if head is None:
                continue
            has_relation = parsed.relations[edu] == gold.relations[edu]
            relations.append(has_relation)
            if head != edu:
                labelled_arcs.append(has_relation and parsed.heads[edu] == head)
    return {
        "disc_las_no_root": fmean(labelled_arcs),
        "disc_relations": fmean(relations),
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
                # The last row is for the root.
                counts[-1 if head == edu else clusters[head], clusters[edu]] += 1
    table.data.copy_(counts.log())
    # A weight without a gradient is skipped by the optimiser, but is still saved.
    table.register_post_accumulate_grad_hook(
        lambda weight: setattr(weight, "grad", None)
    )


def fit(
    experiment: Experiment, seed: int, args: argparse.Namespace, log: TextIO
) -> tuple[Language, list[float]]:
    """Train a model, and give it with the dev UAS of each of its checkpoints."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_trees(
            choose_documents(experiment, seed, args.output), folder / "train.spacy"
        )
        config = make_config(experiment, seed, args)
        config["paths"]["train"] = str(folder / "train.spacy")
        config["training"]["logger"] = {
            "@loggers": "spacy.ConsoleLogger.v3",
            "output_file": str(folder / "curve.jsonl"),
        }
        # `init_nlp` and `train` are all that `spacy train` calls.
        nlp = init_nlp(config)
        if experiment.gold_counts:
            count_clusters(nlp, distinct_abstracts(read_split("scidtb", "train")))
        train(nlp, folder, stdout=log)
        # Guesses stand in for a treebank, so no dev label may choose the checkpoint.
        only_guesses = experiment.others == "guesses" and not experiment.trees
        nlp = spacy.load(folder / ("model-last" if only_guesses else "model-best"))
        rows = srsly.read_jsonl(folder / "curve.jsonl")
        return nlp, [row["scores"]["disc_uas"] for row in rows]


def score(nlp: Language, gold: list[Tree], decoder: str) -> dict:
    nlp.get_pipe("discourse_parser").decoder = decoder
    parsed = list(parse_trees(gold, nlp))
    pairs = list(zip(parsed, gold, strict=True))
    return score_trees(pairs) | score_like_fu(pairs) | describe(parsed)


def run(name: str, seed: int, args: argparse.Namespace) -> str:
    """Train and score one experiment with one seed. Save its scores, and give a summary."""
    started = time.process_time()
    experiment = take_best_candidate(EXPERIMENTS[name], args.output)
    result = find_result(args.output, name, seed)
    with result.with_suffix(".log").open("w", buffering=1) as log:
        nlp, curve = fit(experiment, seed, args, log)
    make_cache_vectors_v1(str(args.output / "vectors"))(nlp)
    scores: dict = {"curve": curve}
    for split in args.splits if experiment.scores_test else ["dev"]:
        gold = read_split(experiment.corpus, split)
        scores[split] = {
            decoder: score(nlp, gold, decoder) for decoder in experiment.decoders
        }
    scores["seconds"] = time.process_time() - started
    write_result(result, scores)
    uas = scores["dev"][experiment.decoders[0]]["disc_uas"]
    return f"{name}, seed {seed}: dev UAS {100 * uas:.1f} in {scores['seconds']:.0f} s"


def start_worker() -> None:
    torch.set_num_threads(1)
    # srsly searches all entry points each time that it packs or unpacks a span group.
    for registry in srsly.msgpack.msgpack_encoders, srsly.msgpack.msgpack_decoders:
        registry.get_all = cache(registry.get_all)


def run_missing(names: list[str], args: argparse.Namespace) -> None:
    """Do these experiments' runs that have no result yet, the first seeds first."""
    runs = [
        (name, seed)
        for seed in range(args.seeds)
        for name in names
        if seed < EXPERIMENTS[name].seeds
        and not find_result(args.output, name, seed).exists()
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
    candidates = [trial for name in args.only for trial in EXPERIMENTS[name].candidates]
    run_missing(candidates, args)
    run_missing(args.only, args)


if __name__ == "__main__":
    main()
