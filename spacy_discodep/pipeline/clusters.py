"""The edu_cluster_tagger component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, cast

import numpy
import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotation import boundaries, storage
from ..layers.architectures import encode
from ..layers.inputs import listens
from ..layers.words import WordVectors
from ..models.pooling import pool_ends
from ..pretrained.shared import LOADING, SharedModel
from .borrower import Borrower
from .component import batches
from .segmenting import segment


class EduClusterTagger(Borrower, TrainablePipe):
    """Gives each EDU the nearest k-means centroid of its first and last vectors."""

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        pretrained: str | None = None,
        model: Model | None = None,
        precision: str | None = None,
    ) -> None:
        if model is not None and pretrained is not None:
            raise ValueError(f"{name} has both `pretrained` and `model`: set one.")
        TrainablePipe.__init__(self, vocab, cast(Model, model), name)
        Borrower.__init__(
            self, pretrained, needs_model=model is None, precision=precision
        )
        self.centroids: numpy.ndarray | None = None
        self._fitted_after = 0  # That many updates of the shared encoder.

    @property
    def is_trainable(self) -> bool:
        return False

    def suits(self, shared: SharedModel) -> bool:
        return shared.suits_clusters

    def encode(self, docs: Sequence[Doc]) -> list[WordVectors]:
        if self.shared is None:
            return encode(self.model, list(docs), self.options)
        return super().encode(docs)

    def predict(self, docs: Iterable[Doc]) -> list[tuple[list[Span], list[int]]]:
        """The EDUs of each Doc, predicted where it has none, and their clusters."""
        docs = list(docs)
        centroids = torch.tensor(self._get_centroids())
        predictions = []
        for doc, words in zip(docs, self.encode(docs), strict=True):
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
        shared = self.shared
        if shared is not None and shared.pretrained is not None:
            docs = [doc for doc in docs if doc.spans.get(storage.EDUS)]
            if not docs:
                return
        tok2vec = self.model if shared is None else shared.tok2vec
        tok2vec.initialize(X=docs[:1])
        pipes = [pipe for _, pipe in nlp.components] if nlp else []
        earlier = list(takewhile(lambda pipe: pipe is not self, pipes))

        def prepare(doc: Doc) -> Doc:
            """A copy as the earlier components leave it, with EDUs or a shared encoding."""
            doc = doc.copy()
            for pipe in earlier:
                doc = pipe(doc)
            return doc

        read = partial(encode, tok2vec, options=self.options)
        self.centroids = fit_centroids(map(prepare, docs), read, n_clusters)
        self._fitted_after = shared.updates if shared else 0

    def update(
        self, examples: Iterable[Example], *, losses: dict | None = None, **kwargs: Any
    ) -> dict[str, float]:
        examples = list(examples)
        docs = [example.predicted for example in examples]
        # Nothing is learned, but a shared encoder waits for its last listener's gradient.
        if self.model is not None and listens(self.model) and any(map(len, docs)):
            vectors, backprop = self.model.begin_update(docs)
            backprop(self.get_loss(examples, vectors)[1])
        return {} if losses is None else losses

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, Any]:
        """No loss and no gradient, since k-means is fitted once, by `initialize`."""
        return 0.0, [array * 0 for array in scores if hasattr(array, "shape")]

    def finish_update(self, sgd: Any) -> None:
        pass

    def use_params(self, params: dict) -> Iterator[None]:
        if self.model is None:
            yield
        else:
            yield from super().use_params(params)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        saved: dict[str, Any] = {}
        if "centroids" not in exclude:
            self._refit()
            saved["centroids"] = self.centroids
        if "model" not in exclude:
            saved["encoder"] = (
                self.model.to_bytes() if self.model else self.model_to_bytes()
            )
        return srsly.msgpack_dumps(saved)

    def restore(self, data: bytes, exclude: Iterable[str], folder: Path | None) -> None:
        saved = srsly.msgpack_loads(data)
        if "centroids" in saved and "centroids" not in exclude:
            self.centroids = saved["centroids"]
            self._fitted_after = self._shared.updates if self._shared else 0
        if "encoder" in saved and "model" not in exclude:
            if self.model is None:
                self.model_from_bytes(saved["encoder"], folder)
            else:
                self.model.from_bytes(saved["encoder"])

    def _refit(self) -> None:
        """Fit the centroids again if their encoder was trained since, or else drop them."""
        if (shared := self.shared) is None or shared.updates == self._fitted_after:
            return
        with LOADING:
            if shared.updates != self._fitted_after:
                size = 50 if self.centroids is None else len(self.centroids)
                docs = list(shared.sample.values())
                self.centroids = None
                if sum(len(storage.read_edus(doc)) for doc in docs) >= size:
                    read = partial(encode, shared.tok2vec, options=self.options)
                    self.centroids = fit_centroids(docs, read, size, seed=0)
                self._fitted_after = shared.updates

    def _get_centroids(self) -> numpy.ndarray:
        self._refit()
        centroids = self.centroids
        if centroids is None and self.shared is not None:
            centroids = self.shared.load().attrs.get("centroids")
        if centroids is None:
            raise ValueError(
                f"{self.name} has no centroids, or its encoder was trained since they were "
                "fitted. Fit them on examples that have EDUs, with this component's "
                "initialize() or with `discodep export`."
            )
        return centroids

    def _segment(self, doc: Doc, words: WordVectors) -> list[Span]:
        if self.shared is not None:
            return segment(doc, words, self.options)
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
    encode: Callable[[list[Doc]], list[WordVectors]],
    n_clusters: int,
    seed: int | None = None,
) -> numpy.ndarray:
    """seed: None uses NumPy's own generator, which `spacy train` seeds."""
    # Imported here, because it takes a second and parsing has no use for it.
    from sklearn.cluster import KMeans

    vectors = [
        edu_vectors(storage.read_edus(doc), words)
        for batch in batches(docs)
        for doc, words in zip(batch, encode(batch), strict=True)
    ]
    if (n_edus := sum(map(len, vectors))) < n_clusters:
        raise ValueError(
            f"Can't fit {n_clusters} clusters to {n_edus} EDUs. Give more documents "
            "that have EDUs, or ask for fewer clusters."
        )
    fitted = KMeans(n_clusters, random_state=seed).fit(torch.cat(vectors).numpy())
    return fitted.cluster_centers_
