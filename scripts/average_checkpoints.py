"""Average the checkpoints of a finished run of `spacy train`, and save that as model-mean.

The run must have saved its state in its output folder (`--paths.state`).
"""

import argparse
from pathlib import Path

import spacy

from spacy_discodep.training.resuming import average_checkpoints


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path, help="A config that has [averaging].")
    parser.add_argument("run", type=Path, help="The output folder of `spacy train`.")
    args = parser.parse_args()
    after_step = spacy.util.load_config(args.config)["averaging"]["after_step"]
    nlp = spacy.load(args.run / "model-last")
    average_checkpoints(nlp, args.run, after_step)
    nlp.to_disk(args.run / "model-mean")
    print(f"Wrote {args.run / 'model-mean'}.")


if __name__ == "__main__":
    main()
