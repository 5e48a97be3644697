"""The edu_cluster_tagger component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy
import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..annotation import boundaries, storage
from ..layers.architectures import encode
from ..layers.inputs import listens
from ..layers.words import WordVectors
from ..models.pooling import pool_ends
from ..pretrained.shared import LOADING, SharedModel
from .borrower import Borrower
from .component import batches
from .segmenting import segment

# As in Zhang et al. (2021), and in every shipped model.
_N_CLUSTERS = 50


class ClusteredEdus(NamedTuple):
    """A Doc's EDUs, and the cluster of each."""

    edus: list[Span]
    clusters: list[int]


class EduClusterTagger(Borrower, TrainablePipe):
    """Gives each EDU the k-means centroid that is nearest to its first and last vectors.

    docs/api.md describes its settings.
    """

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
        # While this is None, it uses the centroids that came with the shared model.
        self.centroids: numpy.ndarray | None = None
        # The shared model's `encoder_updates` when the centroids were fitted.
        self._fitted_at_update = 0

    @property
    def is_trainable(self) -> bool:
        """False, since k-means takes no gradient."""
        return False

    def encode(self, docs: Sequence[Doc]) -> list[WordVectors]:
        """Give the word vectors of each Doc, from its own layer if it has one."""
        if self.shared is None:
            return encode(self.model, list(docs), self.options)
        return super().encode(docs)

    def predict(self, docs: Iterable[Doc]) -> list[ClusteredEdus]:
        """Give the EDUs of each Doc, predicted where it has none, and their clusters."""
        docs = list(docs)
        centroids = torch.tensor(self._get_centroids())
        predictions = []
        for doc, words in zip(docs, self.encode(docs), strict=True):
            edus = storage.read_edus(doc) or self._segment(doc, words)
            distances = torch.cdist(edu_vectors(edus, words), centroids)
            predictions.append(ClusteredEdus(edus, distances.argmin(1).tolist()))
        return predictions

    def set_annotations(
        self, docs: Iterable[Doc], scores: Iterable[ClusteredEdus]
    ) -> None:
        """Write what `predict` gave to the Docs."""
        for doc, (edus, clusters) in zip(docs, scores, strict=True):
            if not doc.spans.get(storage.EDUS):
                storage.write_edus(doc, [(edu.start, edu.end) for edu in edus])
            storage.write_values(doc, storage.CLUSTERS, clusters)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        n_clusters: int = _N_CLUSTERS,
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
        earlier_pipes = list(takewhile(lambda pipe: pipe is not self, pipes))

        def annotate(doc: Doc) -> Doc:
            """Give a copy with the earlier components' EDUs, or their shared vectors."""
            doc = doc.copy()
            for pipe in earlier_pipes:
                doc = pipe(doc)
            return doc

        get_vectors = partial(encode, tok2vec, options=self.options)
        self.centroids = fit_centroids(map(annotate, docs), get_vectors, n_clusters)
        self._fitted_at_update = shared.encoder_updates if shared else 0

    def update(
        self, examples: Iterable[Example], *, losses: dict | None = None, **kwargs: Any
    ) -> dict[str, float]:
        """Learn nothing, but send a gradient of 0 to any component that it listens to.

        A shared `transformer` or `tok2vec` waits for the gradient of its last listener.
        """
        examples = list(examples)
        docs = [example.predicted for example in examples]
        if self.model is not None and listens(self.model) and any(map(len, docs)):
            vectors, backprop = self.model.begin_update(docs)
            _, gradients = self.get_loss(examples, vectors)
            backprop(gradients)
        return {} if losses is None else losses

    def get_loss(
        self, examples: Iterable[Example], scores: Iterable[Any]
    ) -> tuple[float, list]:
        """Give a loss and gradients of 0, since k-means is fitted by `initialize`."""
        return 0.0, [array * 0 for array in scores if hasattr(array, "shape")]

    def finish_update(self, sgd: Optimizer) -> None:
        """Do nothing, since it has no gradient."""

    def use_params(self, params: dict) -> Iterator[None]:
        """Use other parameters for a while, in its own layer if it has one."""
        if self.model is None:
            yield
        else:
            yield from super().use_params(params)

    def _can_work_with(self, model: SharedModel) -> bool:
        return model.can_be_clustered

    def _serialize(self, exclude: Iterable[str], folder: Path | None) -> bytes:
        saved: dict[str, Any] = {}
        if "centroids" not in exclude:
            self._refit_if_stale()
            saved["centroids"] = self.centroids
        if "model" not in exclude:
            if self.model is None:
                saved["encoder"] = super()._serialize(exclude, folder)
            else:
                saved["encoder"] = self.model.to_bytes()
        return srsly.msgpack_dumps(saved)

    def _deserialize(
        self, data: bytes, exclude: Iterable[str], folder: Path | None
    ) -> None:
        saved = srsly.msgpack_loads(data)
        if "encoder" in saved and "model" not in exclude:
            if self.model is None:
                super()._deserialize(saved["encoder"], exclude, folder)
            else:
                self.model.from_bytes(saved["encoder"])
        if "centroids" in saved and "centroids" not in exclude:
            self.centroids = saved["centroids"]
            if self.choice is not None:
                self._fitted_at_update = self.choice.model.encoder_updates

    def _refit_if_stale(self) -> None:
        """Fit the centroids again if their encoder was trained since they were fitted.

        They are dropped if that training had too few EDUs to fit them to.
        """
        shared = self.shared
        if shared is None or shared.encoder_updates == self._fitted_at_update:
            return
        with LOADING:
            if shared.encoder_updates == self._fitted_at_update:
                return  # Another thread has just done it.
            n_clusters = _N_CLUSTERS if self.centroids is None else len(self.centroids)
            docs = list(shared.training_sample.values())
            self.centroids = None
            if sum(len(storage.read_edus(doc)) for doc in docs) >= n_clusters:
                get_vectors = partial(encode, shared.tok2vec, options=self.options)
                self.centroids = fit_centroids(docs, get_vectors, n_clusters, seed=0)
            self._fitted_at_update = shared.encoder_updates

    def _get_centroids(self) -> numpy.ndarray:
        self._refit_if_stale()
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
        """Find the EDUs of a Doc that has none, which only a shared model can do."""
        if self.shared is not None:
            return segment(self.shared.module, [doc], [words], self.options)[0]
        has_words = bool(boundaries.cut(doc, []))
        if has_words:
            raise ValueError(
                f"{self.name} needs EDUs. Put it after edu_segmenter or discourse_parser."
            )
        return []


def edu_vectors(edus: Sequence[Span], words: WordVectors) -> torch.Tensor:
    """Give each EDU's first and last word vectors side by side: [EDUs, 2 * width]."""
    ranges = words.overlapping([(edu.start_char, edu.end_char) for edu in edus])
    return pool_ends(words.vectors, ranges).cpu()


def fit_centroids(
    docs: Iterable[Doc],
    get_vectors: Callable[[list[Doc]], list[WordVectors]],
    n_clusters: int,
    seed: int | None = None,
) -> numpy.ndarray:
    """Fit k-means to the Docs' EDUs, and give the centroids: [clusters, 2 * width].

    get_vectors: encodes a batch of Docs.
    seed: with None, k-means uses NumPy's own generator, which `spacy train` seeds.
    """
    # Imported here, because it takes a second and parsing has no use for it.
    from sklearn.cluster import KMeans

    vectors = [
        edu_vectors(storage.read_edus(doc), words)
        for batch in batches(docs)
        for doc, words in zip(batch, get_vectors(batch), strict=True)
    ]
    if (n_edus := sum(map(len, vectors))) < n_clusters:
        raise ValueError(
            f"Can't fit {n_clusters} clusters to {n_edus} EDUs. Give more documents "
            "that have EDUs, or ask for fewer clusters."
        )
    fitted = KMeans(n_clusters, random_state=seed).fit(torch.cat(vectors).numpy())
    return fitted.cluster_centers_
