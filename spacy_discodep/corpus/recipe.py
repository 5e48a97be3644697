"""Which pipeline to parse with, in a form that any process can load it from."""

import hashlib
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from .files import digest_files, visible_files

if TYPE_CHECKING:
    from spacy.language import Language

    from ..pipeline.parser import DiscourseParser


@dataclass(frozen=True)
class Recipe:
    """settings: those of the parser to change."""

    pretrained: str | None = None
    pipeline: str | None = None
    gpu_id: int = -1
    settings: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.pretrained is not None and self.pipeline is not None:
            raise ValueError("Pass --pretrained or --pipeline, not both.")

    @classmethod
    def named(cls, name: str, *others: Any) -> Self:
        """From a name that is for `pretrained` if it can be, or else for `pipeline`."""
        from ..pretrained.shipped import is_weights

        return (
            cls(name, None, *others) if is_weights(name) else cls(None, name, *others)
        )

    def load(self) -> "Language":
        import spacy

        if self.gpu_id >= 0:
            spacy.require_gpu(self.gpu_id)
        if self.pipeline is None:
            nlp = spacy.blank("en")
            nlp.add_pipe("discourse_parser", config={"pretrained": self.pretrained})
        else:
            nlp = spacy.load(self.pipeline)
        parser = self.find_parser(nlp)
        for key, value in self.settings.items():
            setattr(parser, key, value)
        # A fault of the pipeline shows now, where it can't be taken for a document's.
        parser.check_settings()
        parser.encode([])
        return nlp

    def find_parser(self, nlp: "Language") -> "DiscourseParser":
        from ..pipeline.parser import DiscourseParser

        for _, pipe in nlp.pipeline:
            if isinstance(pipe, DiscourseParser):
                return pipe
        raise ValueError(
            f"{self.pipeline} has no discourse_parser. Add one with nlp.add_pipe, and save it."
        )

    def fingerprint(self) -> str:
        """A digest of the weights, the settings and this package's version."""
        from spacy import util

        from ..pretrained import shipped

        if self.pipeline is None:
            files = [shipped.locate(self.pretrained or shipped.DEFAULT)]
        else:
            installed = util.is_package(self.pipeline)
            folder = (
                util.get_package_path(self.pipeline)
                if installed
                else Path(self.pipeline)
            )
            files = [file for file in visible_files(folder) if file.suffix != ".pyc"]
            if not files:
                raise ValueError(f"{self.pipeline}: there is no such pipeline.")
        parts = (
            digest_files(files),
            sorted(self.settings.items()),
            version("spacy-discodep"),
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()
