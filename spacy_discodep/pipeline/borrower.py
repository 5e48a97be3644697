"""The segmenter and the cluster tagger, as components that borrow a parser's model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc
from spacy.util import load_config

from ..layers.options import ReadingOptions
from ..layers.words import WordVectors
from ..pretrained.names import DEFAULT
from ..pretrained.saved import SavedModel
from ..pretrained.shared import LOADING, SharedModel
from .component import DiscourseComponent


class Borrower(DiscourseComponent):
    """Has a shipped model of its own, until it meets a component whose model suits it.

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
        self._linked = self._own_model() if needs_model else None
        self._lender: str | None = None  # The name of the parser that owns `_linked`.
        self._is_new = True
        self._saved: SavedModel | None = None
        self._other: SharedModel | None = None

    def suits(self, shared: SharedModel) -> bool:
        raise NotImplementedError

    @property
    def shared(self) -> SharedModel | None:
        # Only now, since the parser is usually loaded after this component.
        if self._saved is not None:
            with LOADING:
                self._compare_with_saved()
        return self._other or self._linked

    @property
    def options(self) -> ReadingOptions:
        shared = self.shared
        return replace(shared.options if shared else ReadingOptions(), **self.overrides)

    def encode(self, docs: Sequence[Doc]) -> list[WordVectors]:
        assert self.shared is not None
        return self.shared.encode(docs, self.options, keep=self.is_followed)

    def meet(self, other: DiscourseComponent, *, is_earlier: bool) -> None:
        is_parser = not isinstance(other, Borrower)
        offered = other._linked if isinstance(other, Borrower) else other.shared
        if self._linked is None or offered is None or offered is self._linked:
            return
        if self.pretrained is None:
            suits = self.suits(offered)
        else:
            suits = offered.pretrained == self.pretrained
        # A component that was sourced keeps its model. One that wasn't follows its
        # pipeline's parser, also when that is added later, or replaced.
        at_home = other.origin == self.origin
        if is_parser:
            is_free = self._lender in (None, other.name) if at_home else self._is_new
        else:
            is_free = is_earlier and at_home and self._is_new
        if suits and is_free:
            self._linked, self._saved, self._other = offered, None, None
            self._lender = other.name if is_parser else None
            self._is_new = not is_parser

    def keep_model(self) -> None:
        self._is_new = False

    def model_to_bytes(self) -> bytes:
        if self.shared is None or not self.shared.is_built:
            return srsly.msgpack_dumps({})
        return SavedModel.of(self.shared, with_encoder=not self.is_followed).to_bytes()

    def model_from_bytes(self, data: bytes, pipeline: Path | None = None) -> None:
        """pipeline: the folder of the saved pipeline, if that is where these came from."""
        if self._linked is None:
            return
        self._is_new, self._saved, self._other = False, None, None
        state = srsly.msgpack_loads(data) if data else None
        if state is None or "model" in state:
            self._restore_first_format(state, pipeline)
        elif state:
            self._saved = saved = SavedModel(**state)
            if self._lender is None and saved.description is None:
                raise self._lost()
            if self._lender is None and saved.encoder is not None:
                saved.restore(self._linked)

    def _own_model(self) -> SharedModel:
        return SharedModel(ReadingOptions(), pretrained=self.pretrained)

    def _compare_with_saved(self) -> None:
        saved = self._saved
        if saved is not None and self._linked and saved.digest != self._linked.digest:
            if saved.description is None:
                raise self._lost()
            is_unclaimed = self._lender is None and self._linked.digest is None
            self._other = saved.restore(
                self._linked if is_unclaimed else self._own_model()
            )
        self._saved = None

    def _restore_first_format(self, state: dict | None, pipeline: Path | None) -> None:
        """Release 0.1 saved a whole parser here, or nothing if the pipeline had its own."""
        shared = self._linked
        if shared is None or self._lender is not None or shared.digest is not None:
            return
        shared.options.precision = "float32"
        if state is not None:
            shared.cfg.update(srsly.json_loads(state["cfg"]))
            shared.restore(state["model"])
        elif folder := pipeline and _find_excluded_parser(
            pipeline, shared, self.pretrained
        ):
            shared.cfg.update(srsly.read_json(folder / "cfg"))
            shared.restore((folder / "model").read_bytes())
        elif self.pretrained is None:
            raise self._lost()

    def _lost(self) -> ValueError:
        return ValueError(
            f"{self.name} was saved with the model of a discourse_parser that is not in "
            "this pipeline. Load that parser too: you can disable it, but not exclude it."
        )


def _find_excluded_parser(
    pipeline: Path, shared: SharedModel, pretrained: str | None
) -> Path | None:
    """The folder of the saved parser that lent its model. Its options go to `shared`."""
    if not (pipeline / "config.cfg").exists():
        return None
    config = load_config(pipeline / "config.cfg", interpolate=True)
    for name, settings in config["components"].items():
        is_parser = settings.get("factory") == "discourse_parser"
        if is_parser and pretrained in (None, settings["pretrained"] or DEFAULT):
            if settings["model"] is not None or not (pipeline / name).exists():
                return None
            shared.options.precision = settings["precision"]
            shared.options.line_paragraphs = settings["line_paragraphs"]
            return pipeline / name
    return None
