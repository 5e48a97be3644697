"""What these scripts share: their command line, and the check before a run goes on."""

import argparse
import json
from pathlib import Path

import spacy
from spacy.cli._util import parse_config_overrides
from thinc.api import Config

from spacy_discodep.corpus.files import atomic_write


def make_parser(description: str | None, output: str) -> argparse.ArgumentParser:
    """Make a parser of the arguments `config` and `output`, given the help for the latter."""
    parser = argparse.ArgumentParser(
        description=description,
        epilog="Override a setting of the config as for `spacy train`: --paths.dev FILE.",
        allow_abbrev=False,
    )
    parser.add_argument("config", type=Path, help="The model's config.")
    parser.add_argument("output", type=Path, help=output)
    return parser


def read_config(parser: argparse.ArgumentParser) -> tuple[Config, argparse.Namespace]:
    """Give the config, with the command line's overrides applied, and the arguments."""
    args, others = parser.parse_known_args()
    overrides = parse_config_overrides(others, env_var=None)
    return spacy.util.load_config(args.config, overrides, interpolate=True), args


def claim_folder(folder: Path, inputs: dict[str, object]) -> None:
    """Note what a folder's files are made from, and refuse to go on from anything else.

    inputs: the settings and the digests that decide the files, each under a plain name.
    """
    note = folder / "inputs.json"
    if not note.exists():
        with atomic_write(note) as temporary:
            temporary.write_text(json.dumps(inputs, indent=2))
    noted = json.loads(note.read_text())
    if changed := [name for name, value in inputs.items() if noted.get(name) != value]:
        raise SystemExit(
            f"Error: {folder} holds work that was begun with other inputs "
            f"({', '.join(changed)}). Delete it to start anew, or use another folder."
        )
