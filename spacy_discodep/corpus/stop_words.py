"""spaCy's lists of stop words, without the wait for the rest of spaCy."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path


@cache
def read_stop_words(lang: str) -> frozenset[str]:
    """Give the stop words of a language that comes with spaCy.

    Importing the list would import torch, and compile the language's tokeniser rules.
    Each of those takes seconds.
    """
    spacy = find_spec("spacy")
    assert spacy is not None and spacy.origin is not None
    path = Path(spacy.origin).parent / "lang" / lang / "stop_words.py"
    return frozenset(run_path(str(path))["STOP_WORDS"])
