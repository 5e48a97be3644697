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
    """settings: those of the parser to change.

    lang: the language of the tokeniser and the stop words, for a `pretrained` model.
    """

    pretrained: str | None = None
    pipeline: str | None = None
    gpu_id: int = -1
    settings: dict[str, Any] = field(default_factory=dict)
    lang: str | None = None

    def __post_init__(self) -> None:
        if self.pretrained is not None and self.pipeline is not None:
            raise ValueError("Pass --pretrained or --pipeline, not both.")

    @classmethod
    def named(cls, name: str, *others: Any) -> Self:
        """From a name that is for `pretrained` if it can be, or else for `pipeline`."""
        from ..pretrained.names import is_weights

        source = (name, None) if is_weights(name) else (None, name)
        return cls(*source, *others)

    def load(self) -> "Language":
        import spacy

        if self.gpu_id >= 0:
            spacy.require_gpu(self.gpu_id)
        if self.pipeline is None:
            nlp = blank(self.lang or "en")
            nlp.add_pipe("discourse_parser", config={"pretrained": self.pretrained})
        else:
            nlp = spacy.load(self.pipeline)
        if self.pipeline and self.lang not in (None, nlp.lang):
            raise ValueError(f"{self.pipeline} has its own language. Leave out --lang.")
        parser = self.find_parser(nlp)
        for key, value in self.settings.items():
            setattr(parser, key, value)
        # A fault of the pipeline shows now, where it can't be taken for a document's.
        parser.check_settings()
        parser.encode([])
        return nlp

    def precision(self) -> str:
        """The precision that the setting stands for on this machine. No model is loaded."""
        import torch

        from ..models.encoders.precision import resolve_precision

        config = self._saved_parser()
        setting = self.settings.get("precision") or config.get("precision") or "auto"
        encoder = (config.get("model") or {}).get("tok2vec")
        is_ours = encoder is None or "AdaptedTransformer" in encoder["@architectures"]
        # Every card has the same half precision.
        if self.gpu_id >= 0 or not is_ours:
            return setting
        return resolve_precision(setting, torch.device("cpu"))

    def is_english(self) -> bool:
        """Whether the model is a shipped one that knows only English."""
        from ..pretrained.names import DEFAULT, is_english

        config = self._saved_parser()
        name = self.pretrained or config.get("pretrained") or DEFAULT
        return not config.get("model") and is_english(name)

    def _saved_parser(self) -> dict[str, Any]:
        from spacy.util import load_config

        for file in (file for file in self.files() if file.name == "config.cfg"):
            for config in load_config(file, interpolate=True)["components"].values():
                if config.get("factory") == "discourse_parser":
                    return config
        return {}

    def find_parser(self, nlp: "Language") -> "DiscourseParser":
        from ..pipeline.parser import DiscourseParser

        for _, pipe in nlp.pipeline:
            if isinstance(pipe, DiscourseParser):
                return pipe
        raise ValueError(f"{self.pipeline} has no discourse_parser. Add one to it.")

    def fingerprint(self) -> str:
        """A digest of the weights, the settings and this package's version."""
        settings = sorted(self.settings.items()), self.lang or "en"
        parts = digest_files(self.files()), settings, version("spacy-discodep")
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def files(self) -> list[Path]:
        from spacy import util

        from ..pretrained import names

        if self.pipeline is None:
            return [names.locate(self.pretrained or names.DEFAULT)]
        name = self.pipeline
        folder = util.get_package_path(name) if util.is_package(name) else Path(name)
        if files := [file for file in visible_files(folder) if file.suffix != ".pyc"]:
            return files
        raise ValueError(f"{self.pipeline}: there is no such pipeline.")


def blank(lang: str) -> "Language":
    import spacy

    try:
        return spacy.blank(lang)
    except ImportError as error:
        problem = f"spaCy has no tokenizer ready for --lang {lang}"
        raise ValueError(f"{problem}; xx suits most languages. {error}") from None
