"""The parser that the segmenter and the cluster tagger borrow an encoder from."""

from typing import Any

from spacy.language import Language

from .parser import DiscourseParser


class Host:
    """Finds the pipeline's own parser, or else keeps a shipped one outside it.

    The search waits until each use, because the parser is usually added last.
    """

    def __init__(self, nlp: Language, pretrained: str | None, *, needs: str) -> None:
        """needs: the property that a parser must have, where `pretrained` names none."""
        self.nlp = nlp
        self.pretrained = pretrained
        self.needs = needs
        self.spare = DiscourseParser(nlp, "discourse_parser", pretrained=pretrained)

    @property
    def parser(self) -> DiscourseParser:
        pipes: list[Any] = [pipe for _, pipe in self.nlp.components]
        hosts = [getattr(pipe, "borrowed", None) for pipe in pipes]
        spares = [host.spare for host in hosts if isinstance(host, Host)]
        return next(filter(self._suits, pipes + spares), self.spare)

    def to_bytes(self) -> bytes:
        return self.parser.to_bytes(exclude=["vocab"]) if self._is_outside() else b""

    def from_bytes(self, data: bytes) -> None:
        if data:
            self.parser.from_bytes(data, exclude=["vocab"])

    def _is_outside(self) -> bool:
        return all(pipe is not self.parser for _, pipe in self.nlp.components)

    def _suits(self, pipe: object) -> bool:
        if not isinstance(pipe, DiscourseParser):
            return False
        if self.pretrained is not None:
            return pipe.pretrained == self.pretrained
        return getattr(pipe, self.needs)
