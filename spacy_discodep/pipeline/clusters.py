"""The edu_cluster_tagger component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, Self, cast

import numpy
import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model

from ..annotation import boundaries, storage
from ..layers.words import WordVectors
from ..models.pooling import pool_ends
from . import sharing
from .hosts import Host
from .parser import DiscourseParser


class EduClusterTagger(TrainablePipe):
    """Gives each EDU the nearest k-means centroid of its first and last vectors."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        pretrained: str | None = None,
        model: Model | None = None,
    ) -> None:
        if model is not None and pretrained is not None:
            raise ValueError(f"{name} has both `pretrained` and `model`: set one.")
        super().__init__(nlp.vocab, cast(Model, model), name)
        self.nlp = nlp
        self.centroids: numpy.ndarray | None = None
        self.borrowed = (
            Host(nlp, pretrained, needs="lends_vectors") if model is None else None
        )

    @property
    def host(self) -> DiscourseParser | None:
        """The parser whose encoder this component reads."""
        return self.borrowed.parser if self.borrowed else None

    @property
    def is_trainable(self) -> bool:
        return False

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return sharing.annotate(self, stream, batch_size)

    def predict(self, docs: Iterable[Doc]) -> list[tuple[list[Span], list[int]]]:
        """The EDUs of each Doc, predicted where it has none, and their clusters."""
        docs = list(docs)
        centroids = torch.tensor(self._get_centroids())
        predictions = []
        for doc, words in zip(docs, self._encode(docs), strict=True):
            edus = storage.read_edus(doc) or self._segment(doc, words)
            distances = torch.cdist(edu_vectors(edus, words), centroids)
            predictions.append((edus, distances.argmin(1).tolist()))
        return predictions

    def set_annotations(
        self, docs: Iterable[Doc], scores: Iterable[tuple[list[Span], list[int]]]
    ) -> None:
        for doc, (edus, clusters) in zip(docs, scores, strict=True):
            if not doc.spans.get(storage.EDUS):
                storage.write_edus(doc, [(edu.start, edu.end) for edu in edus])
            storage.write_values(doc, storage.CLUSTERS, clusters)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        n_clusters: int = 50,
    ) -> None:
        """Fit the centroids to the examples' EDUs. Without any, keep the shipped ones."""
        docs = [example.reference for example in get_examples()]
        if self.host is not None and self.host.pretrained is not None:
            docs = [doc for doc in docs if doc.spans.get(storage.EDUS)]
            if not docs:
                return
        else:
            self._tok2vec().initialize(X=docs[:1])
        self.centroids = fit_centroids(
            map(self._prepare, docs), self._encode, n_clusters
        )

    def update(
        self, examples: Iterable[Example], *, losses: dict | None = None, **kwargs: Any
    ) -> dict[str, float]:
        # Nothing is learned, but a shared encoder waits for its last listener's gradient.
        docs = [example.predicted for example in examples]
        if (
            self.model is not None
            and sharing.listens(self.model)
            and any(map(len, docs))
        ):
            vectors, backprop = self.model.begin_update(docs)
            backprop([self.model.ops.alloc(array.shape) for array in vectors])
        return {} if losses is None else losses

    def use_params(self, params: dict) -> Iterator[None]:
        if self.model is None:
            yield
        else:
            yield from super().use_params(params)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        encoder = self.borrowed or self.model
        return srsly.msgpack_dumps(
            {"centroids": self.centroids, "encoder": encoder.to_bytes()}
        )

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        saved = srsly.msgpack_loads(bytes_data)
        self.centroids = saved["centroids"]
        (self.borrowed or self.model).from_bytes(saved["encoder"])
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        Path(path, "model").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, "model").read_bytes())

    def _get_centroids(self) -> numpy.ndarray:
        centroids = self.centroids
        if centroids is None and self.host is not None:
            centroids = self.host.centroids
        if centroids is None:
            raise ValueError(
                f"{self.name} has no centroids. Fit them "
                "with nlp.initialize() or `spacy train`, on examples that have EDUs."
            )
        return centroids

    def _tok2vec(self) -> Model:
        return self.model if self.host is None else self.host.tok2vec

    def _encode(self, docs: Sequence[Doc]) -> list[WordVectors]:
        lines = self.host is not None and self.host.line_paragraphs
        encoded = sharing.encode(self._tok2vec(), docs, line_paragraphs=lines)
        sharing.release(self, docs)
        return encoded

    def _prepare(self, doc: Doc) -> Doc:
        """A copy as the earlier components leave it, with EDUs or a shared encoding."""
        doc = doc.copy()
        for _, pipe in takewhile(
            lambda named: named[1] is not self, self.nlp.components
        ):
            doc = pipe(doc)
        return doc

    def _segment(self, doc: Doc, words: WordVectors) -> list[Span]:
        if self.host is not None:
            return self.host.segment(doc, words)
        if boundaries.cut(doc, []):
            raise ValueError(
                f"{self.name} needs EDUs. Put it after edu_segmenter or discourse_parser."
            )
        return []


def edu_vectors(edus: Sequence[Span], words: WordVectors) -> torch.Tensor:
    ranges = words.overlapping([(edu.start_char, edu.end_char) for edu in edus])
    return pool_ends(words.vectors, ranges).cpu()


def fit_centroids(
    docs: Iterable[Doc],
    encode: Callable[[Sequence[Doc]], list[WordVectors]],
    n_clusters: int,
    seed: int | None = None,
) -> numpy.ndarray:
    """seed: None uses NumPy's own generator, which `spacy train` seeds."""
    # Imported here, because it takes a second and parsing has no use for it.
    from sklearn.cluster import KMeans

    vectors = [
        edu_vectors(storage.read_edus(doc), words)
        for batch in sharing.batches(docs)
        for doc, words in zip(batch, encode(batch), strict=True)
    ]
    if (n_edus := sum(map(len, vectors))) < n_clusters:
        raise ValueError(
            f"Can't fit {n_clusters} clusters to {n_edus} EDUs. Give more documents "
            "that have EDUs, or ask for fewer clusters."
        )
    return (
        KMeans(n_clusters, random_state=seed)
        .fit(torch.cat(vectors).numpy())
        .cluster_centers_
    )
