"""Freezing a trained parser's encoder, so that it reads each text only once."""

from pathlib import Path

from spacy.language import Language

from ..pipeline.parser import DiscourseParser
from ..pretrained.weights import encoder_shim
from .callbacks import make_cache_vectors_v1


def freeze_encoder(nlp: Language, cache: Path) -> Language:
    """Stop the parser's encoder from learning, and have it cache its word vectors.

    The parser's `learn_rate_scale` becomes 0, in any weights that are exported from it too.

    cache: the folder for the vectors, which any number of models and runs may share.
    """
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, DiscourseParser):
            encoder_shim(pipe.model).architecture["learn_rate_scale"] = 0
    return make_cache_vectors_v1(str(cache))(nlp)
