"""Which pipeline to parse with, in a form that any process can load it from."""

import hashlib
import json
import sys
from dataclasses import dataclass, field
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..pretrained import names
from .files import digest_files, visible_files

if TYPE_CHECKING:
    from spacy.language import Language

    from ..pipeline.parser import DiscourseParser

# Where a clause may end inside what spaCy takes for one token.
_CLAUSE_INFIXES = [
    r"""(?<=\w\w)[.!?]+["”’)]*(?=[A-Z][a-z]|[AI]\b)""",  # "it?The" or "2004.It"
    r"(?<=\])(?=[A-Z])",  # "streams.[1]It"
    r"""(?<=["”’'.,!?)\]])(?:—|–|--)|(?:—|–|--)(?=["“‘'(\[])""",  # "our”—she"
]


@dataclass(frozen=True)
class Recipe:
    """The options of a command that say which pipeline to load, and how.

    pretrained: a shipped model, or an exported file.
    pipeline: a spaCy pipeline's name or folder. With neither, the default model is used.
    gpu_id: the GPU, or -1 for the CPU.
    settings: the parser's settings to change.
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
    def named(
        cls,
        name: str,
        gpu_id: int = -1,
        settings: dict[str, Any] | None = None,
        lang: str | None = None,
    ) -> Self:
        """Make a recipe from a name: a model's if it can be one, or else a pipeline's."""
        if names.is_weights(name):
            return cls(name, None, gpu_id, settings or {}, lang)
        return cls(None, name, gpu_id, settings or {}, lang)

    def load(self) -> "Language":
        """Load the pipeline with its weights, and apply the settings."""
        import spacy

        if self.gpu_id >= 0:
            require_gpu(self.gpu_id)
        if self.pipeline is None:
            nlp = blank(self.lang or "en")
            _split_joined_clauses(nlp)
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

    def find_parser(self, nlp: "Language") -> "DiscourseParser":
        """Give the first discourse parser of the loaded pipeline."""
        from ..pipeline.parser import DiscourseParser

        for _, pipe in nlp.pipeline:
            if isinstance(pipe, DiscourseParser):
                return pipe
        raise ValueError(f"{self.pipeline} has no discourse_parser. Add one to it.")

    def precision(self) -> str:
        """Give the precision that the setting stands for here, without loading a model."""
        import torch

        from ..layers.encoder import choose_arithmetic

        config = self._saved_parser_config()
        setting = self.settings.get("precision") or config.get("precision") or "auto"
        encoder = self._encoder_config()
        is_ours = "AdaptedTransformer" in encoder.get("@architectures", "")
        # Every card has the same half precision.
        if self.gpu_id >= 0 or not is_ours:
            return setting
        return choose_arithmetic(encoder, setting, torch.device("cpu"))

    def is_english(self) -> bool:
        """Tell whether the model is a shipped one that knows only English."""
        config = self._saved_parser_config()
        name = self.pretrained or config.get("pretrained") or names.DEFAULT
        return not config.get("model") and names.is_english(name)

    def fingerprint(self) -> str:
        """Give a digest of the weights, the settings and this package's version."""
        settings = sorted(self.settings.items()), self.lang or "en"
        parts = digest_files(self.files()), settings, version("spacy-discodep")
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def files(self) -> list[Path]:
        """List the files of the model or pipeline. A name that `load` refuses has none."""
        if self.pipeline is None:
            name = self.pretrained or names.DEFAULT
            return [names.locate(name)] if names.is_weights(name) else []

        from spacy.util import get_package_path, is_package

        name = self.pipeline
        folder = get_package_path(name) if is_package(name) else Path(name)
        return [file for file in visible_files(folder) if file.suffix != ".pyc"]

    def _encoder_config(self) -> dict[str, Any]:
        """Give the config of the parser's tok2vec layer, or nothing if there is none."""
        from ..pretrained.file import WeightsFile

        if model := self._saved_parser_config().get("model"):
            return model.get("tok2vec", {})
        files = self.files()
        if self.pipeline is None and files:
            weights = WeightsFile.read(str(files[0]), tensors=False)
            return weights.architecture["tok2vec"]
        # A parser saves the architecture of its pretrained model.
        for cfg in (file.read_bytes() for file in files if file.name == "cfg"):
            if b'"architecture"' in cfg:
                return json.loads(cfg)["architecture"]["tok2vec"]
        return {}

    def _saved_parser_config(self) -> dict[str, Any]:
        """Give the parser's section of the pipeline's config, which a model doesn't have."""
        from spacy.util import load_config

        for file in self.files():
            if file.name != "config.cfg":
                continue
            for config in load_config(file, interpolate=True)["components"].values():
                if config.get("factory") == "discourse_parser":
                    return config
        return {}


def blank(lang: str) -> "Language":
    """Make an empty pipeline, or explain why --lang can't be had."""
    import spacy

    try:
        return spacy.blank(lang)
    except ImportError as error:
        problem = f"spaCy has no tokenizer ready for --lang {lang}"
        raise ValueError(f"{problem}; xx suits most languages. {error}") from None


def _split_joined_clauses(nlp: "Language") -> None:
    """Have a blank pipeline's tokeniser split two clauses that have no space between them.

    An EDU is made of whole tokens. We never change a user's, but these are the commands'.
    """
    from spacy.tokenizer import Tokenizer
    from spacy.util import compile_infix_regex

    if isinstance(nlp.tokenizer, Tokenizer):
        infixes = [*(nlp.Defaults.infixes or ()), *_CLAUSE_INFIXES]
        nlp.tokenizer.infix_finditer = compile_infix_regex(infixes).finditer


def require_gpu(gpu_id: int) -> None:
    """Call `spacy.require_gpu`, but first say what has to be installed, if anything."""
    import spacy

    # Apple's GPU needs neither CUDA nor CuPy.
    if sys.platform != "darwin" and (missing := missing_for_cuda()):
        raise ValueError(f"A GPU was asked for, but {missing} Or pass --gpu-id -1.")
    spacy.require_gpu(gpu_id)


def missing_for_cuda() -> str | None:
    """Say which package keeps this machine from using CUDA, and what to do about it."""
    import torch

    if not torch.backends.cuda.is_built():
        return (
            f"torch {torch.__version__} was built without CUDA. Install a build that "
            "has it, as https://pytorch.org/get-started/locally/ shows."
        )
    if torch.version.cuda and find_spec("cupy") is None:
        major = torch.version.cuda.split(".")[0]
        return f"spaCy needs CuPy for it: pip install cupy-cuda{major}x."
    return None
