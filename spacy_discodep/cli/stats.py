"""discodep stats"""

import json
from typing import Annotated

from typer import Option

from ..corpus.treebanks import read_trees
from ..trees.measures import describe
from ..view.tables import print_stats
from .options import SkipInvalid, TreebankFormat, Treebanks, report_skipped


def stats(
    inputs: Treebanks,
    source: TreebankFormat = None,
    skip_invalid: SkipInvalid = False,
    as_json: Annotated[
        bool, Option("--json", help="Print the figures as JSON.")
    ] = False,
) -> None:
    """Count the relations of a treebank or a parsed corpus, and measure its trees."""
    on_invalid = report_skipped if skip_invalid else None
    figures = describe(read_trees(inputs, format=source, on_invalid=on_invalid))
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        print_stats(figures)
