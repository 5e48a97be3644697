"""The discourse_parser component: saving and loading."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

import srsly
from spacy import util

from ..pretrained.folder import pipeline_of, remove_spare_encoder
from ..pretrained.shared import SharedModel
from .component import DiscourseComponent


class ParserSaving(DiscourseComponent):
    """The methods of DiscourseParser that save and load it.

    They write what TrainablePipe's do. Those would use the Thinc model that the component
    was made with, but a pretrained parser builds another from the architecture in `cfg`.
    Each takes `exclude`, which may have "cfg", "vocab" and "model".
    """

    shared: SharedModel

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialise the parser, with its encoder."""
        model = self.shared.load()
        getters: dict[str, Callable] = {
            "cfg": lambda: srsly.json_dumps(self.shared.cfg),
            "vocab": lambda: self.vocab.to_bytes(exclude=exclude),
            "model": model.to_bytes,
        }
        return util.to_bytes(getters, exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_bytes` gave."""
        setters: dict[str, Callable] = {
            "cfg": lambda data: self.shared.restore_cfg(srsly.json_loads(data)),
            "vocab": lambda data: self.vocab.from_bytes(data, exclude=exclude),
            "model": self.shared.restore_weights,
        }
        util.from_bytes(bytes_data, setters, exclude)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the parser to a folder, with its encoder."""
        writers: dict[str, Callable] = {
            "model": self.shared.load().to_disk,
            "cfg": lambda file: srsly.write_json(file, self.shared.cfg),
            "vocab": lambda folder: self.vocab.to_disk(folder, exclude=exclude),
        }
        util.to_disk(path, writers, exclude)
        if "model" not in exclude:
            remove_spare_encoder(pipeline_of(path), self.shared)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Load what `to_disk` saved."""
        readers: dict[str, Callable] = {
            "cfg": lambda file: self.shared.restore_cfg(srsly.read_json(file)),
            "vocab": lambda folder: self.vocab.from_disk(folder, exclude=exclude),
            "model": lambda file: self.shared.restore_weights(file.read_bytes()),
        }
        util.from_disk(path, readers, exclude)
        return self
