"""The command line that these scripts share: a config, an output, and overrides."""

import argparse
from pathlib import Path

import spacy
from spacy.cli._util import parse_config_overrides
from thinc.api import Config


def read_command_line(description: str | None, output: str) -> tuple[Config, Path]:
    """Give the script's config, with any overrides applied, and the path to write to.

    output: the help for that path.
    """
    parser = argparse.ArgumentParser(
        description=description,
        epilog="Override a setting of the config as for `spacy train`: --paths.dev FILE.",
        allow_abbrev=False,
    )
    parser.add_argument("config", type=Path, help="The model's config.")
    parser.add_argument("output", type=Path, help=output)
    args, others = parser.parse_known_args()
    overrides = parse_config_overrides(others, env_var=None)
    return spacy.util.load_config(args.config, overrides, interpolate=True), args.output
