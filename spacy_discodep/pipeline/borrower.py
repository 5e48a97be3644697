"""The segmenter and the cluster tagger, as components that borrow a parser's model."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.tokens import Doc
from spacy.util import load_config

from ..layers.options import ReadingOptions
from ..layers.words import WordVectors
from ..pretrained import weights
from ..pretrained.file import WeightsFile
from ..pretrained.names import DEFAULT
from ..pretrained.shared import LOADING, SharedModel
from .component import DiscourseComponent


class Borrower(DiscourseComponent):
    """Has a shipped model of its own, until it meets a component whose model suits it.

    It saves the model's trained weights and their digest, and leaves the encoder to any
    later component that has the same model. Once loaded, it goes on sharing a model only
    if that has this digest.

    pretrained: the only model that suits it, if any is named.
    overrides: the reading options that it doesn't take from that model.
    """

    def __init__(
        self, pretrained: str | None, *, needs_model: bool, **overrides: str | None
    ) -> None:
        self.pretrained = pretrained
        self.listener_map = {}
        self.overrides: dict[str, Any] = {k: v for k, v in overrides.items() if v}
        ReadingOptions(**self.overrides).check()
        self._shared = None
        if needs_model:
            self._shared = SharedModel(ReadingOptions(), pretrained=pretrained)
        # The name of the parser that it follows, "" if it keeps its model, or None if free.
        self._lender: str | None = None
        self._saved: dict[str, Any] | None = None

    def suits(self, shared: SharedModel) -> bool:
        raise NotImplementedError

    @property
    def shared(self) -> SharedModel | None:
        # Only now, since the parser is usually loaded after this component.
        if self._saved is not None:
            with LOADING:
                if self._saved and self._shared:
                    self._shared = self._settle(self._shared, self._saved)
                self._saved = None
        return self._shared

    @property
    def options(self) -> ReadingOptions:
        shared = self.shared
        return replace(shared.options if shared else ReadingOptions(), **self.overrides)

    def encode(self, docs: Sequence[Doc]) -> list[WordVectors]:
        assert self.shared is not None
        return self.shared.encode(docs, self.options, hand_on=self.is_followed)

    def meet(self, other: DiscourseComponent, *, is_earlier: bool) -> None:
        offered, is_parser = other._shared, not isinstance(other, Borrower)
        if self._shared is None or offered is None or offered is self._shared:
            return
        if self.pretrained is None:
            suits = self.suits(offered)
        else:
            suits = offered.pretrained == self.pretrained
        # It follows its pipeline's parser, also when that is added later, or replaced.
        at_home = other.origin == self.origin
        if is_parser:
            is_free = self._lender is None or (at_home and self._lender == other.name)
        else:
            is_free = self._lender is None and is_earlier and at_home
        # What it was loaded with may turn out not to be its lender's model.
        if suits and is_free and self.shared and self._lender != "":
            self._shared, self._lender = offered, other.name if is_parser else None

    def keep_model(self) -> None:
        self._lender = self._lender or ""

    def restore(self, data: bytes, exclude: Iterable[str], folder: Path | None) -> None:
        """folder: that of the saved pipeline, if that is where the data came from."""
        raise NotImplementedError

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.restore(bytes_data, exclude, None)
        return self

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        # The segmenter of format 2 wrote no file if its model was excluded.
        if "model" not in exclude or Path(path, "model").exists():
            self.restore(Path(path, "model").read_bytes(), exclude, Path(path).parent)
        return self

    def to_disk(self: Any, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        Path(path, "model").write_bytes(self.to_bytes(exclude=exclude))

    def model_to_bytes(self) -> bytes:
        if (shared := self.shared) is None or not shared.is_built:
            return srsly.msgpack_dumps({})
        model, licence = shared.model, shared.cfg.get("license")
        saved = {"digest": weights.digest(model), "options": asdict(shared.options)}
        try:
            file = weights.extract(model, shared.labels, licence)
        except ValueError:  # Only the parser can save this architecture.
            return srsly.msgpack_dumps(saved)
        if self.is_followed or not weights.encoder_shim(model).saves_encoder:
            file.base = None
        return srsly.msgpack_dumps(saved | file.to_dict())

    def model_from_bytes(self, data: bytes, pipeline: Path | None) -> None:
        # Format 1 has nothing beside a parser, and elsewhere a whole parser's cfg and model.
        saved: dict[str, Any] = srsly.msgpack_loads(data) if data else {"model": None}
        if (shared := self._shared) is None or not saved:
            return
        self._saved = saved if "digest" in saved else None
        if self._lender:
            return
        self._lender = ""
        if saved.get("encoder"):
            shared.restore_file(WeightsFile.from_dict(saved), saved["options"])
        elif shared.digest is not None:
            pass  # An earlier component has restored the model that they share.
        elif saved.get("model"):
            shared.restore_cfg(srsly.json_loads(saved["cfg"]))
            shared.restore(saved["model"])
            shared.options.precision = "float32"
        elif not (pipeline and self._restore_excluded_parser(shared, pipeline)):
            if not (saved.get("description") if self._saved else self.pretrained):
                raise self._lost()
            shared.options.precision = "float32"

    def _restore_excluded_parser(self, shared: SharedModel, pipeline: Path) -> bool:
        """Read the shipped model of a saved pipeline's parser, if its folder has that."""
        if not (config := pipeline / "config.cfg").exists():
            return False
        components = load_config(config, interpolate=True)["components"]
        for name, own in components.items():
            suits = self.pretrained in (None, own.get("pretrained") or DEFAULT)
            if own.get("factory") == "discourse_parser" and suits:
                if own["model"] is not None or not (pipeline / name).exists():
                    return False
                shared.restore_cfg(srsly.read_json(pipeline / name / "cfg"))
                shared.restore((pipeline / name / "model").read_bytes())
                options = vars(shared.options)
                options.update({key: own[key] for key in options.keys() & own})
                return True
        return False

    def _settle(self, shared: SharedModel, saved: dict[str, Any]) -> SharedModel:
        if saved["digest"] == shared.digest:
            return shared
        if not saved.get("description"):
            raise self._lost()
        if self._lender or shared.digest is not None:
            shared, self._lender = shared.blank(), ""
        shared.restore_file(WeightsFile.from_dict(saved), saved["options"])
        return shared

    def _lost(self) -> ValueError:
        return ValueError(
            f"{self.name} was saved with the model of a discourse_parser that is not in "
            "this pipeline. Load that parser too: you can disable it, but not exclude it."
        )
