"""Train, score or ship one of the package's models. project.yml calls this.

Arguments that it doesn't know go to `spacy train`.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ENCODER = "--components.discourse_parser.model.tok2vec.name"
STEPS = "--training.optimizer.learn_rate.total_steps"
# Its `general` and `general-base` learned GUM's arcs, and today's start from them.
FIRST_RELEASE = "d97286d"


class Model(NamedTuple):
    """overrides: of its config. from_release: whether it starts from its namesake there."""

    config: str
    corpus: str
    overrides: tuple[str, ...] = ()
    checkpoint: str = "model-last"
    license: str = "CC BY-NC-SA 4.0"
    from_release: bool = False


MODELS = {
    "general": Model("general", "gum", from_release=True),
    "general-base": Model("general-base", "gum", from_release=True),
    "general-large": Model(
        "head", "gum", (ENCODER, "FacebookAI/roberta-large"), checkpoint="model-best"
    ),
    "general-open": Model("head", "gum-open", (STEPS, "1240"), license="CC BY-SA 4.0"),
    "science": Model("science", "scidtb", checkpoint="model-best"),
    "science-base": Model("science-base", "scidtb"),
    "science-fast": Model("science-fast", "scidtb"),
}


def python(*arguments: object) -> None:
    if code := subprocess.run([sys.executable, *map(str, arguments)]).returncode:
        sys.exit(code)


def fit(model: Model, run: Path, args: argparse.Namespace) -> None:
    config, corpus = f"configs/{model.config}.cfg", Path("corpus", model.corpus)
    paths = {"train": corpus / "train.spacy", "dev": corpus / "dev.spacy", "state": run}
    run.mkdir(parents=True, exist_ok=True)
    if model.from_release:
        file = f"{FIRST_RELEASE}:spacy_discodep/weights/{args.name}.safetensors"
        paths["start"] = run / "start.safetensors"
        paths["start"].write_bytes(subprocess.check_output(["git", "show", file]))
    if args.name == "general":
        # GUM, beside the texts that `teach-general` labelled.
        paths["train"] = Path("corpus", "taught")
        (paths["train"] / "gum.spacy").write_bytes(
            (corpus / "train.spacy").read_bytes()
        )
    if args.name == "science-fast":
        paths["start"] = run / "start.safetensors"
        python("scripts/distil.py", "science", config, paths["train"], paths["start"])
    settings = [f"--paths.{name}={path}" for name, path in paths.items()]
    settings += ["--gpu-id", str(args.gpu_id), *model.overrides, *args.others]
    python("-m", "spacy", "train", config, "-o", run, *settings)


def evaluate(model: Model, run: Path, args: argparse.Namespace) -> None:
    test, pipeline = f"corpus/{model.corpus}/test.spacy", run / model.checkpoint
    settings = "--pipeline", pipeline, "-o", run / "test.json", "--gpu-id", args.gpu_id
    python("-m", "spacy_discodep", "evaluate", test, *settings)


def ship(model: Model, run: Path, args: argparse.Namespace) -> None:
    """What `discodep export --quantize` does, on the vectors that training cached."""
    import spacy

    from spacy_discodep.corpus import read_trees
    from spacy_discodep.training.callbacks import make_cache_vectors_v1
    from spacy_discodep.training.export import export_parser

    nlp = spacy.load(run / model.checkpoint)
    if cache := nlp.config["paths"].get("cache"):
        make_cache_vectors_v1(cache)(nlp)
    train, dev = (
        list(read_trees([Path("corpus", model.corpus, f"{split}.spacy")]))
        for split in ("train", "dev")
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
