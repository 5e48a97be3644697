"""How the components of one pipeline share one pass of an encoder."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from thinc.api import Model, get_torch_default_device, xp2torch

from ..annotation.normalized import NormalizedText, read_normalized, read_tokens
from ..layers.words import WordVectors

# Vectors are kept for a whole batch, so `batch_size` alone would not bound memory.
_TOKENS_PER_BATCH = 20_000

_handed_on: WeakKeyDictionary[Doc, tuple[int, WordVectors]] = WeakKeyDictionary()


def listens(tok2vec: Model) -> bool:
    return any(hasattr(node, "upstream_name") for node in tok2vec.walk())


def read(tok2vec: Model, doc: Doc, *, line_paragraphs: bool) -> NormalizedText:
    if listens(tok2vec):
        return read_tokens(doc)
    return read_normalized(doc, line_paragraphs=line_paragraphs)


def encode(
    tok2vec: Model, docs: Sequence[Doc], *, line_paragraphs: bool
) -> list[WordVectors]:
    """Encode the Docs, except those that an earlier component has handed on."""
    new = [doc for doc in docs if _handed_on.get(doc, (None,))[0] != tok2vec.id]
    readings = [read(tok2vec, doc, line_paragraphs=line_paragraphs) for doc in new]
    arrays = tok2vec.predict([reading.doc for reading in readings]) if new else []
    for doc, reading, array in zip(new, readings, arrays, strict=True):
        vectors = xp2torch(array, device=get_torch_default_device())
        _handed_on[doc] = tok2vec.id, WordVectors.of(reading, vectors)
    return [_handed_on[doc][1] for doc in docs]


def release(pipe: Any, docs: Iterable[Doc]) -> None:
    """Drop the vectors of these Docs, unless a later component reads the same ones."""
    later = list(dropwhile(lambda p: p is not pipe, (p for _, p in pipe.nlp.pipeline)))[
        1:
    ]
    if pipe.host is None or all(
        getattr(p, "host", None) is not pipe.host for p in later
    ):
        for doc in docs:
            _handed_on.pop(doc, None)


def annotate(pipe: Any, stream: Iterable[Doc], batch_size: int) -> Iterator[Doc]:
    """`Pipe.pipe`, in batches that are the same for each of our components."""
    for docs in batches(stream, batch_size):
        try:
            pipe.set_annotations(docs, pipe.predict(docs))
        except Exception as error:
            pipe.get_error_handler()(pipe.name, pipe, docs, error)
        else:
            yield from docs


def batches(stream: Iterable[Doc], size: int = 128) -> Iterator[list[Doc]]:
    batch: list[Doc] = []
    tokens = 0
    for doc in stream:
        batch.append(doc)
        tokens += len(doc)
        if len(batch) == size or tokens >= _TOKENS_PER_BATCH:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch
