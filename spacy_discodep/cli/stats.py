"""discodep stats"""

import json
from typing import Annotated

from ..trees.measures import describe
from ..view.tables import print_stats
from . import options
from .treebanks import Treebank


def stats(
    inputs: options.Treebanks,
    source: options.TreebankFormat = None,
    skip_invalid: options.SkipInvalid = False,
    as_json: Annotated[
        bool, options.flag("--json", "Print the figures as JSON.")
    ] = False,
) -> None:
    """Count the relations of a treebank or a parsed corpus, and measure its trees."""
    figures = describe(Treebank(inputs, source, skip_invalid).trees())
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        print_stats(figures)
