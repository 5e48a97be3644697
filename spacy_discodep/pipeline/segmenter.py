"""The edu_segmenter component."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from ..annotation import attributes, boundaries, storage
from . import sharing
from .hosts import Host
from .parser import DiscourseParser


class EduSegmenter(Pipe):
    """Sets EDUs from a source, or else from the boundary head of a parser."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        pretrained: str | None = None,
        source: Callable[[Doc], Iterable[Span]] | None = None,
        overwrite: bool = False,
        scorer: Callable | None = None,
    ) -> None:
        if source is not None and pretrained is not None:
            raise ValueError(f"{name} has both `pretrained` and `source`: set one.")
        self.nlp = nlp
        self.name = name
        self.source = source
        self.overwrite = overwrite
        self.scorer = scorer
        self.borrowed = (
            Host(nlp, pretrained, needs="lends_boundaries") if source is None else None
        )

    @property
    def host(self) -> DiscourseParser | None:
        """The parser whose encoder this component reads."""
        return self.borrowed.parser if self.borrowed else None

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return sharing.annotate(self, stream, batch_size)

    def predict(self, docs: list[Doc]) -> list[list[Span] | None]:
        """The EDUs of each Doc, or None where it keeps those that it has."""
        new = [doc for doc in docs if self.overwrite or not storage.read_edus(doc)]
        if (parser := self.host) is None:
            edus = {doc: self._from_source(doc) for doc in new}
        else:
            encoded = zip(new, parser.encode(new) if new else [], strict=True)
            edus = {doc: parser.segment(doc, words) for doc, words in encoded}
            sharing.release(self, docs)
        return [edus.get(doc) for doc in docs]

    def set_annotations(self, docs: list[Doc], edus: list[list[Span] | None]) -> None:
        for doc, spans in zip(docs, edus, strict=True):
            if spans is not None:
                attributes.set_edus(doc, spans)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.borrowed.to_bytes() if self.borrowed else b""

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if self.borrowed:
            self.borrowed.from_bytes(bytes_data)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        Path(path, "model").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, "model").read_bytes())

    def _from_source(self, doc: Doc) -> list[Span]:
        """Each span is an EDU, and so is each stretch of text that the source left out."""
        assert self.source is not None
        spans = list(self.source(doc))
        for span in spans:
            if not isinstance(span, Span) or span.doc is not doc:
                raise ValueError(
                    f"The source of {self.name} gave {span!r}. It must give Spans of the Doc."
                )
        edges = [edge for span in spans for edge in (span.start, span.end)]
        return boundaries.cut(doc, edges)
