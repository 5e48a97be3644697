"""The base of the segmenter and the cluster tagger, which can use a parser's model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import srsly
from spacy.tokens import Doc

from ..layers.options import ReadingOptions
from ..layers.words import WordVectors
from ..pretrained.folder import pipeline_of, remove_spare_encoder, write_spare_encoder
from ..pretrained.migration import read_saved_model
from ..pretrained.saved import ModelNotSaved, SavedModel
from ..pretrained.shared import LOADING, SharedModel
from .component import DiscourseComponent, discourse_components
from .sharing import Choice, State, choose_model


class Borrower(DiscourseComponent):
    """A component that uses whichever model `choose_model` gives it, and saves a copy.

    pretrained: the only model that it may use, if any is named.
    needs_model: False if it has a source of EDUs, or a tok2vec layer, instead.
    precision, markup: its own options, or None to take those of the model.
    """

    def __init__(
        self,
        pretrained: str | None,
        *,
        needs_model: bool,
        precision: str | None = None,
        markup: str | None = None,
    ) -> None:
        self.pretrained = pretrained
        self.precision = precision
        self.markup = markup
        self.listener_map = {}
        self.choice = None
        if needs_model:
            model = SharedModel(ReadingOptions(), pretrained=pretrained)
            self.choice = Choice(model, State.FREE)
        self.options.check()

    @property
    def shared(self) -> SharedModel | None:
        """The model that it uses, which other components may use too."""
        if self.choice is not None and self.choice.state is State.JUST_LOADED:
            self.update_choice()
        return super().shared

    @property
    def options(self) -> ReadingOptions:
        """The model's options, with any that this component sets in their place."""
        options = ReadingOptions() if self.shared is None else self.shared.options
        return replace(
            options,
            precision=self.precision or options.precision,
            markup=self.markup or options.markup,
        )

    def can_use(self, model: SharedModel) -> bool:
        """Whether this is the model that it names or, if it names none, one that will do."""
        if self.pretrained is not None:
            return model.pretrained == self.pretrained
        return self._can_work_with(model)

    def update_choice(self, pipeline: list[DiscourseComponent] | None = None) -> None:
        """Choose the model again, among these components or else those at its home."""
        if self.choice is None:
            return
        if pipeline is None:
            pipeline = discourse_components(self.home())
        try:
            with LOADING:
                self.choice = choose_model(self, pipeline)
        except ModelNotSaved:
            raise ValueError(
                f"{self.name} was saved with the model of a discourse_parser that is not "
                "in this pipeline. Load that parser too: you can disable it, but not "
                "exclude it."
            ) from None

    def encode(self, docs: Sequence[Doc]) -> list[WordVectors]:
        """Give the word vectors of each Doc."""
        assert self.shared is not None
        return self.shared.encode(docs, self.options, hand_on=self.has_later_reader)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialise the component. `exclude` may have "model"."""
        return self._serialize(exclude, None)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` gave."""
        self._deserialize(bytes_data, exclude, None)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the component to a folder. `exclude` may have "model"."""
        Path(path).mkdir(exist_ok=True)
        folder = pipeline_of(path)
        Path(path, "model").write_bytes(self._serialize(exclude, folder))
        if self.shared and not self.has_later_reader and "model" not in exclude:
            remove_spare_encoder(folder, self.shared)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` saved."""
        file = Path(path, "model")
        if "model" not in exclude or file.exists():
            self._deserialize(file.read_bytes(), exclude, pipeline_of(path))
        return self

    def _can_work_with(self, model: SharedModel) -> bool:
        raise NotImplementedError

    def _serialize(self, exclude: Iterable[str], folder: Path | None) -> bytes:
        """Give the bytes of the model.

        folder: the pipeline's folder that they are written to, if any.
        """
        shared = self.shared
        if "model" in exclude or shared is None or not shared.is_built:
            return srsly.msgpack_dumps({})
        saved = SavedModel.of(shared)
        # The last component that uses an encoder saves it, but that one may be excluded.
        # Then the encoder comes from the hub or, if the hub lacks it, from the folder.
        if not self.has_later_reader or (saved.is_embedded and folder is None):
            saved = saved.with_encoder_of(shared)
        elif saved.is_embedded and folder is not None:
            write_spare_encoder(folder, shared)
        return saved.to_bytes()

    def _deserialize(
        self, data: bytes, exclude: Iterable[str], folder: Path | None
    ) -> None:
        """Load what `_serialize` gave.

        folder: the pipeline's folder that it was read from, if any.
        """
        if "model" in exclude or self.choice is None:
            return
        model = self.choice.model
        has_parser = self.choice.state is State.FOLLOWS_PARSER
        saved = read_saved_model(
            data, folder=folder, pretrained=self.pretrained, has_parser=has_parser
        )
        if saved is None:
            return
        # spaCy loads components in order, so a later one may yet bring these weights.
        must_wait = has_parser or self.has_later_reader
        self.choice = Choice(model, State.JUST_LOADED, saved, folder)
        if not must_wait:
            self.update_choice()
