"""Training on a user's own trees: the config for that, and its run."""

import random
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar, cast

import spacy
from spacy.cli._util import parse_config_overrides
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from ..models.parsers.biaffine import BiaffineParser
from ..pipeline.parser import DiscourseParser
from ..trees import Tree
from .calibration import calibrate

Text = TypeVar("Text", Tree, Doc)

_PARSER = "discourse_parser"
_PASSES, _WORDS_PER_STEP, _FEWEST_STEPS, _MOST_STEPS = 10, 500, 60, 5000


def hold_out(trees: Sequence[Text]) -> tuple[list[Text], list[Text]]:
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
    """Enough for ten passes over the trees."""
    # By its EDUs, for a script without spaces.
    words = sum(max(len(tree.text.split()), 5 * len(tree)) for tree in trees)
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
    """run: the folder that holds train.spacy and dev.spacy, and gets the checkpoints.

    overrides: arguments as for `spacy train`, which have the last word.
    """
    config = spacy.util.load_config(Path(__file__).with_name("custom.cfg"))
    config["paths"] |= {name: str(run / f"{name}.spacy") for name in ("train", "dev")}
    config["paths"] |= {"cache": str(run / "vectors"), "state": str(run)}
    config["nlp"]["lang"] = lang
    config["training"]["eval_frequency"] = max(1, steps // 4)
    config["training"]["optimizer"]["learn_rate"] |= {
        "warmup_steps": max(1, steps // 10),
        "total_steps": steps,
    }
    parser = config["components"][_PARSER]
    if encoder is None:
        del parser["model"]
        parser["pretrained"] = pretrained
    else:
        parser["model"] |= {"span_weight": 1.0, "signals": signals}
        parser["model"]["tok2vec"]["name"] = encoder
    changes = parse_config_overrides(shlex.split(overrides), env_var=None)
    return spacy.util.load_config_from_str(config.to_str(interpolate=False), changes)


def run_training(config: Config, dev: Sequence[Tree], gpu_id: int) -> Language:
    """Run what `spacy train` runs, and give the best checkpoint, calibrated on dev."""
    run = Path(config["paths"]["state"])
    train(init_nlp(config, use_gpu=gpu_id), run, use_gpu=gpu_id, stdout=sys.stdout)
    nlp = spacy.load(run / "model-best")
    parser = cast(DiscourseParser, nlp.get_pipe(_PARSER))
    if isinstance(parser.module, BiaffineParser) and any(t.has_arcs for t in dev):
        calibrate(nlp, parser, dev)
    return nlp


def save(nlp: Language, folder: Path, run: Path) -> None:
    """Put the pipeline in the folder, and drop the checkpoints of its run."""
    nlp.to_disk(finished := run / "model-last")
    # A folder loads only once it has a config, so that goes first and comes back last.
    (folder / "config.cfg").unlink(missing_ok=True)
    for part in sorted(finished.iterdir(), key=lambda path: path.name == "config.cfg"):
        shutil.rmtree(folder / part.name, ignore_errors=True)
        part.replace(folder / part.name)
    for name in ("model-best", "model-last", "checkpoints", "vectors"):
        shutil.rmtree(run / name, ignore_errors=True)
