"""The time of a training step, beside that of an earlier release in the same run.

    python benchmarks/training.py peers/release corpus/gum/train.spacy

docs/speed.md says how to install that release. Both sides train its `general` and
`general-base` from random weights, on the same documents.
"""

import argparse
import json
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

from release import environment

RELEASE = "d97286d"
# The documents that each config is timed on, after one to warm up.
DOCUMENTS = {"general": 10, "general-base": 4}


def time_steps(config_text: str, corpus: str, documents: int, overrides: dict) -> float:
    """Seconds a step. This runs on both sides, so it uses only what both have."""
    from spacy import util
    from spacy.training import Corpus
    from thinc.api import Adam

    config = util.load_config_from_str(config_text, overrides)
    nlp = util.load_model_from_config(config, auto_fill=True)
    examples = list(islice(Corpus(corpus)(nlp), 0, 15 * documents + 1, 15))
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(1e-4, use_averages=False))
    nlp.update(examples[:1], sgd=optimizer)
    start = time.process_time()
    for example in examples[1:]:
        nlp.update([example], sgd=optimizer, drop=0.1)
    return (time.process_time() - start) / documents


def measure(release: Path | None, *arguments: object) -> float:
    command = [sys.executable, __file__, "--side", json.dumps(arguments)]
    return float(subprocess.check_output(command, env=environment(release)))


def main() -> None:
    if sys.argv[1:2] == ["--side"]:
        print(time_steps(*json.loads(sys.argv[2])))
        return
    import torch

    from spacy_discodep.models.precision import training_precision

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("corpus")
    parser.add_argument("--only", nargs="+", choices=DOCUMENTS, default=list(DOCUMENTS))
    args = parser.parse_args()
    dtype = "components.discourse_parser.model.tok2vec.train_dtype"
    # The release has no "auto", and emulating its bfloat16 would flatter us.
    fastest = training_precision("auto", torch.device("cpu"))
    for name in args.only:
        file = f"{RELEASE}:configs/{name}.cfg"
        config = subprocess.check_output(["git", "show", file], text=True)
        arguments = config, args.corpus, DOCUMENTS[name]
        theirs = {dtype: fastest} if "bfloat16" in config else {}
        old = measure(args.release, *arguments, theirs)
        for setting in ("auto", "int8"):
            new = measure(None, *arguments, {dtype: setting})
            print(
                f"{name}, {setting}: {new:.2f} s a step, against {old:.2f}: "
                f"{old / new:.2f} times as fast"
            )


if __name__ == "__main__":
    main()
