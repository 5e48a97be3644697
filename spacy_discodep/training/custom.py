"""Training on a user's trees: the config for that, its run, and the pipeline to keep."""

import hashlib
import random
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

import spacy
from spacy.cli._util import parse_config_overrides
from spacy.language import Language
from spacy.strings import StringStore
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from ..models.parsers.biaffine import BiaffineParser
from ..pipeline.parser import DiscourseParser
from ..trees import Tree
from .calibration import calibrate

Document = TypeVar("Document", Tree, Doc)

_PARSER = "discourse_parser"
# How often the default number of steps goes over the trees.
_PASSES = 10
# The batcher's size in custom.cfg.
_WORDS_PER_STEP = 500
# Ten passes over a handful of trees would be too few updates to learn from.
_FEWEST_STEPS = 60
# So that a large treebank still trains in reasonable time on a CPU.
_MOST_STEPS = 5000
# For a script without spaces, whose words can't be counted by splitting.
_WORDS_PER_EDU = 5


def hold_out(trees: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """Split off a tenth of the texts. Two annotations of one text stay together."""
    texts = sorted({tree.text for tree in trees})
    if len(texts) < 2:
        raise ValueError(
            "Training needs two documents: one to train on, and one to score on."
        )
    held_out = set(random.Random(0).sample(texts, max(1, len(texts) // 10)))
    return (
        [tree for tree in trees if tree.text not in held_out],
        [tree for tree in trees if tree.text in held_out],
    )


def count_steps(trees: Sequence[Tree]) -> int:
    """Give the default number of steps, which makes about ten passes over the trees."""
    words = sum(max(len(t.text.split()), _WORDS_PER_EDU * len(t)) for t in trees)
    return min(max(_FEWEST_STEPS, _PASSES * words // _WORDS_PER_STEP), _MOST_STEPS)


def make_config(
    run: Path,
    *,
    pretrained: str | None,
    encoder: str | None,
    lang: str,
    steps: int,
    signals: bool,
    overrides: str,
) -> Config:
    """Fill in custom.cfg for one run.

    run: the folder that holds train.spacy and dev.spacy, and gets the checkpoints.
    pretrained: the model to start from, unless there is an `encoder` to start anew on.
    signals: whether a new model learns the words that signal relations.
    overrides: arguments as for `spacy train`, which have the last word.
    """
    if "${" in str(run):
        raise ValueError(
            f'{run.parent}: spaCy\'s configs take "${{" for the start of a variable. '
            "Choose an output without it."
        )
    template = spacy.util.load_config(Path(__file__).with_name("custom.cfg"))
    settings: dict[str, Any] = {
        "paths.train": str(run / "train.spacy"),
        "paths.dev": str(run / "dev.spacy"),
        "paths.cache": str(run / "vectors"),
        "paths.state": str(run),
        "nlp.lang": lang,
        "training.eval_frequency": max(1, steps // 4),
        "training.optimizer.learn_rate.warmup_steps": max(1, steps // 10),
        "training.optimizer.learn_rate.total_steps": steps,
    }
    if encoder is None:
        del template["components"][_PARSER]["model"]
        settings[f"components.{_PARSER}.pretrained"] = pretrained
    else:
        settings[f"components.{_PARSER}.model.span_weight"] = 1.0
        settings[f"components.{_PARSER}.model.signals"] = signals
        settings[f"components.{_PARSER}.model.tok2vec.name"] = encoder
    settings |= parse_config_overrides(split_arguments(overrides), env_var=None)
    # As overrides, since a value that passes through `to_str` has each "$" doubled.
    return spacy.util.load_config_from_str(template.to_str(interpolate=False), settings)


def split_arguments(line: str) -> list[str]:
    """Split a line at spaces outside quotes, keeping the backslashes of Windows' paths."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    lexer.escape = ""
    try:
        return list(lexer)
    except ValueError:
        raise ValueError(
            "--overrides has a quotation mark that is not closed."
        ) from None


def identify_run(config: Config, trees: Sequence[Tree], dev: Sequence[Tree]) -> str:
    """Give a digest of a run's settings and trees, whatever their files are called."""
    digest = hashlib.sha256(config.to_bytes())
    for split in (trees, dev):
        digest.update(f"{len(split)} trees".encode())
        for tree in split:
            digest.update(ascii(replace(tree, id=None, fields={})).encode())
    return digest.hexdigest()


def run_training(
    config: Config, run: Path, dev: Sequence[Tree], gpu_id: int
) -> Language:
    """Run what `spacy train` runs, and give the best checkpoint, calibrated on `dev`."""
    train(init_nlp(config, use_gpu=gpu_id), run, use_gpu=gpu_id, stdout=sys.stdout)
    nlp = spacy.load(run / "model-best")
    parser = cast(DiscourseParser, nlp.get_pipe(_PARSER))
    if isinstance(parser.module, BiaffineParser) and any(t.has_arcs for t in dev):
        calibrate(nlp, parser, dev)
    return nlp


def save_without_text(nlp: Language, folder: Path) -> None:
    """Save a trained pipeline with no word of its corpus, and no path of its run."""
    for name in ("train", "dev", "cache", "state"):
        nlp.config["paths"][name] = None
    nlp.to_disk(folder)
    # spaCy keeps every word that it has seen. Only the labels have to be known.
    labels = [label for labels in nlp.pipe_labels.values() for label in labels]
    StringStore(labels).to_disk(folder / "vocab" / "strings.json")
