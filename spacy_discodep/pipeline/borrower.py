"""The segmenter and the cluster tagger, as components that borrow a parser's model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc

from ..layers.options import ReadingOptions
from ..layers.words import WordVectors
from ..pretrained.saved import SavedModel, restore_excluded_parser, restore_spare_parser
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
        self._linked = (
            SharedModel(ReadingOptions(), pretrained=pretrained)
            if needs_model
            else None
        )
        self._lender: str | None = None  # The name of the parser that owns `_linked`.
        self._keeps = False  # Whether it came with its model, and takes no other.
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
        # It follows its pipeline's parser, also when that is added later, or replaced.
        at_home = other.origin == self.origin
        if is_parser:
            is_free = self._lender is None or (at_home and self._lender == other.name)
        else:
            is_free = self._lender is None and is_earlier and at_home
        if suits and is_free and self.shared is self._linked and not self._keeps:
            self._linked, self._lender = offered, other.name if is_parser else None

    def keep_model(self) -> None:
        self._keeps = True

    def model_to_bytes(self) -> bytes:
        if self.shared is None or not self.shared.is_built:
            return srsly.msgpack_dumps({})
        return SavedModel.of(self.shared, with_encoder=not self.is_followed).to_bytes()

    def model_from_bytes(self, data: bytes, pipeline: Path | None = None) -> None:
        """pipeline: the folder of the saved pipeline, if that is where these came from."""
        if self._linked is None:
            return
        self._saved = self._other = None
        state = srsly.msgpack_loads(data) if data else None
        if state == {}:
            return
        self._keeps = self._lender is None
        if state is not None and "digest" in state:
            self._saved = SavedModel(**state)
        if self._lender is None:
            self._restore_alone(self._linked, state, pipeline)

    def _restore_alone(
        self, shared: SharedModel, state: dict | None, pipeline: Path | None
    ) -> None:
        saved = self._saved
        if saved is not None and saved.encoder is not None:
            saved.restore(shared)
        elif shared.digest is not None:
            pass  # An earlier component has restored the model that they share.
        elif saved is None and state is not None:
            restore_spare_parser(shared, state)
        elif not restore_excluded_parser(shared, pipeline, self.pretrained):
            # Release 0.1 saved nothing beside a parser, and then only a name can help.
            if (self.pretrained if saved is None else saved.description) is None:
                raise self._lost()
            shared.options.precision = "float32"

    def _compare_with_saved(self) -> None:
        saved = self._saved
        if saved is not None and self._linked and saved.digest != self._linked.digest:
            if saved.description is None:
                raise self._lost()
            is_unclaimed = self._lender is None and self._linked.digest is None
            self._other = saved.restore(
                self._linked if is_unclaimed else self._linked.blank()
            )
        self._saved = None

    def _lost(self) -> ValueError:
        return ValueError(
            f"{self.name} was saved with the model of a discourse_parser that is not in "
            "this pipeline. Load that parser too: you can disable it, but not exclude it."
        )
