"""The edu_segmenter component."""

from collections.abc import Callable, Iterable

from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..annotation import attributes, blocks, boundaries, storage
from ..pretrained.shared import SharedModel
from .borrower import Borrower
from .segmenting import segment


class EduSegmenter(Borrower, Pipe):
    """Sets EDUs from a source, or else from the boundary head of a parser's model.

    docs/api.md describes its settings.
    """

    # It has no Thinc model of its own, but spaCy's protocol for listeners asks for one.
    model = None

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        pretrained: str | None = None,
        source: Callable[[Doc], Iterable[Span]] | None = None,
        overwrite: bool = False,
        precision: str | None = None,
        markup: str | None = None,
        scorer: Callable | None = None,
    ) -> None:
        if source is not None and pretrained is not None:
            raise ValueError(f"{name} has both `pretrained` and `source`: set one.")
        super().__init__(
            pretrained, needs_model=source is None, precision=precision, markup=markup
        )
        self.vocab = vocab
        self.name = name
        self.source = source
        self.overwrite = overwrite
        self.scorer = scorer

    def __call__(self, doc: Doc) -> Doc:
        """Set the Doc's EDUs, and give it back."""
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def predict(self, docs: list[Doc]) -> list[list[Span] | None]:
        """Give the EDUs of each Doc, or None where it keeps those that it has."""
        to_cut = [doc for doc in docs if self.overwrite or not storage.read_edus(doc)]
        if (shared := self.shared) is None:
            edus = {doc: self._from_source(doc) for doc in to_cut}
        else:
            edus = {}
            if to_cut:
                encoded = self.encode(to_cut)
                found = segment(shared.module, to_cut, encoded, self.options)
                edus = dict(zip(to_cut, found, strict=True))
            if not self.has_later_reader:
                # An earlier component has handed on the vectors of the other Docs too.
                for doc in docs:
                    shared.waiting.discard(doc)
        return [edus.get(doc) for doc in docs]

    def set_annotations(self, docs: list[Doc], edus: list[list[Span] | None]) -> None:
        """Write what `predict` gave to the Docs, with the blocks of their markup."""
        for doc, spans in zip(docs, edus, strict=True):
            if spans is not None:
                attributes.set_edus(doc, spans)
                if outline := blocks.read_outline(doc, self.options.markup):
                    blocks.write_blocks(doc, outline.blocks)

    def _can_work_with(self, model: SharedModel) -> bool:
        return model.finds_edus

    def _from_source(self, doc: Doc) -> list[Span]:
        """Make an EDU of each span of the source, and of any text that it left out."""
        assert self.source is not None
        spans = list(self.source(doc))
        for span in spans:
            if not isinstance(span, Span) or span.doc is not doc:
                raise ValueError(
                    f"The source of {self.name} gave {span!r}. It must give Spans of the Doc."
                )
        edges = [edge for span in spans for edge in (span.start, span.end)]
        if outline := blocks.read_outline(doc, self.options.markup):
            characters = [doc[edge].idx for edge in edges if edge < len(doc)]
            edges = boundaries.fit_to_outline(doc, outline, characters)
        return boundaries.cut(doc, edges)
