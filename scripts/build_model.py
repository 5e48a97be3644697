"""Train, score or ship one of the package's models. project.yml calls this.

Arguments that it doesn't know go to `spacy train`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

MODEL = "components.discourse_parser.model"
ENCODER = f"{MODEL}.tok2vec"
RATE = "training.optimizer.learn_rate"
STEPS = f"{RATE}.total_steps"
OPEN = "CC BY-SA 4.0"
MEAN = "model-mean"
# What scripts/distil writes.
DISTILLED = "finished.safetensors"


class Stage(NamedTuple):
    """A run of `spacy train`, which starts from the parser of the stage before it."""

    config: str
    overrides: dict[str, object] = {}  # noqa: RUF012


class Model(NamedTuple):
    """mean_after: the checkpoints after this step are averaged, into MEAN."""

    corpus: str
    stages: list[Stage]
    checkpoint: str = "model-last"
    license: str = "CC BY-NC-SA 4.0"
    mean_after: int | None = None


LARGE = {
    "paths.start": None,
    f"{MODEL}.dropout": 0.3,
    f"{MODEL}.boundary_lstm": True,
    f"{ENCODER}.name": "FacebookAI/roberta-large",
    f"{ENCODER}.transformer_config": {
        "attention_probs_dropout_prob": 0.0,
        "num_hidden_layers": 18,
    },
    f"{ENCODER}.bands": 3,
    f"{ENCODER}.learn_rate_scale": 0.5,
    f"{RATE}.initial_rate": 0.0012,
    "training.eval_frequency": 236,
    STEPS: 1416,
}
# A parser on a frozen encoder, and then adapters on its upper layers too.
FROZEN = {
    f"{ENCODER}.name": "FacebookAI/xlm-roberta-base",
    "nlp.lang": "xx",
    "training.eval_frequency": 3231,
    STEPS: 3231,
}
ADAPTED = FROZEN | {
    f"{ENCODER}.adapted_layers": 4,
    f"{ENCODER}.learn_rate_scale": 1.0,
    f"{ENCODER}.train_dtype": "int8",
    f"{RATE}.initial_rate": 0.0008,
    f"{RATE}.warmup_steps": 40,
    "training.eval_frequency": 539,
    STEPS: 1617,
}
BASE: dict[str, object] = {f"{MODEL}.span_weight": 0.5}
TEACHER = {
    "paths.start": None,
    f"{MODEL}.dropout": 0.3,
    f"{ENCODER}.learn_rate_scale": 0.5,
    f"{RATE}.initial_rate": 0.0014,
    "training.eval_frequency": 300,
    STEPS: 1200,
}
MODELS = {
    # scripts/distil trains it, and so it has no stages.
    "general": Model("gum-open", [], DISTILLED, OPEN),
    "general-base": Model("gum", [Stage("general-base", BASE)], MEAN, mean_after=0),
    "general-large": Model(
        "gum", [Stage("general-base", LARGE)], DISTILLED, mean_after=472
    ),
    "general-open": Model("gum-open", [Stage("general-base", TEACHER)], license=OPEN),
    "multilingual": Model(
        "languages", [Stage("frozen-encoder", own) for own in (FROZEN, ADAPTED)]
    ),
    "science": Model("scidtb", [Stage("science")], "model-best"),
    "science-base": Model("scidtb", [Stage("science-base")], MEAN, mean_after=0),
    "science-fast": Model("scidtb", [Stage("science-fast")]),
}


def python(*arguments: object) -> None:
    if code := subprocess.run([sys.executable, *map(str, arguments)]).returncode:
        sys.exit(code)


def find_split(model: Model, split: str) -> Path:
    """One DocBin, or a folder with one for each treebank."""
    folder = Path("corpus", model.corpus, split)
    return folder if folder.is_dir() else folder.with_suffix(".spacy")


def fit(model: Model, run: Path, args: argparse.Namespace) -> None:
    """The last stage is saved in `run`, and each other in a folder of its own there."""
    paths = {split: find_split(model, split) for split in ("train", "dev")}
    run.mkdir(parents=True, exist_ok=True)
    if args.name == "science-fast":
        config = f"configs/{model.stages[0].config}.cfg"
        start = paths["start"] = run / "start.safetensors"
        python("scripts/shrink_encoder.py", "science", config, paths["train"], start)
    for number, stage in enumerate(model.stages, 1):
        config = f"configs/{stage.config}.cfg"
        folder = run if number == len(model.stages) else run / f"stage-{number}"
        settings = [f"--paths.{k}={v}" for k, v in {**paths, "state": folder}.items()]
        settings += [f"--{k}={json.dumps(v)}" for k, v in stage.overrides.items()]
        settings += ["--gpu-id", str(args.gpu_id), *args.others]
        python("-m", "spacy", "train", config, "-o", folder, *settings)
        if folder != run:
            paths["start"] = folder.with_suffix(".safetensors")
            write_start(folder / "model-last", paths["start"])
    if model.mean_after is not None:
        write_mean(run, model.mean_after)


def write_mean(run: Path, after: int) -> None:
    import spacy

    from spacy_discodep.training.resuming import average_checkpoints

    nlp = spacy.load(run / "model-last")
    average_checkpoints(nlp, run, after)
    nlp.to_disk(run / MEAN)


def write_start(pipeline: Path, output: Path) -> None:
    import spacy

    from spacy_discodep.pretrained.weights import extract

    parser = spacy.load(pipeline).get_pipe("discourse_parser")
    extract(parser.model, parser.labels, None).write(output)


def evaluate(model: Model, run: Path, args: argparse.Namespace) -> None:
    test = find_split(model._replace(corpus=model.corpus.removesuffix("-open")), "test")
    option = "--pretrained" if model.checkpoint == DISTILLED else "--pipeline"
    settings = (
        option,
        run / model.checkpoint,
        "-o",
        run / "test.json",
        "--gpu-id",
        args.gpu_id,
    )
    python("-m", "spacy_discodep", "evaluate", test, *settings)


def ship(model: Model, run: Path, args: argparse.Namespace) -> None:
    """What `discodep export --quantize` does, on the vectors that training cached."""
    from spacy_discodep.corpus import read_trees
    from spacy_discodep.corpus.recipe import Recipe
    from spacy_discodep.training.callbacks import make_cache_vectors_v1
    from spacy_discodep.training.export import export_parser

    nlp = Recipe.named(str(run / model.checkpoint)).load()
    if cache := nlp.config["paths"].get("cache"):
        make_cache_vectors_v1(cache)(nlp)
    train, dev = (
        list(read_trees([find_split(model, split)])) for split in ("train", "dev")
    )
    parser = nlp.get_pipe("discourse_parser")
    file = export_parser(nlp, parser, train, n_clusters=50, dev=dev)
    file.license = model.license
    # Whoever trains on from it expects its adapters to learn.
    encoder = file.architecture["tok2vec"]
    encoder["learn_rate_scale"] = encoder["learn_rate_scale"] or 0.4
    file.write(
        Path("spacy_discodep", "weights", f"{args.name}.safetensors"), quantize=True
    )


def main() -> None:
    steps = {step.__name__: step for step in (fit, evaluate, ship)}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("step", choices=steps)
    parser.add_argument("name", choices=MODELS)
    parser.add_argument("runs", type=Path, help="The folder of all runs.")
    parser.add_argument("--gpu-id", type=int, default=-1)
    args, others = parser.parse_known_args()
    args.others = others
    steps[args.step](MODELS[args.name], args.runs / args.name, args)


if __name__ == "__main__":
    main()
