"""Turning what earlier releases saved into today's format. No other module knows of them.

Only the segmenter's and the cluster tagger's files have changed. Weights files and saved
parsers need nothing, because each format only added optional keys to them.

| Format | What such a component saved of its model |
|---|---|
| 1 | Nothing if it used a parser's model, and otherwise a whole parser of its own |
| 2, 3 | A SavedModel without `is_embedded` and `lang` |

tests/stored has files of each format.
"""

from pathlib import Path
from typing import Any

import srsly

from ..layers.options import ReadingOptions
from .folder import read_components
from .names import DEFAULT
from .saved import SavedModel
from .shared import SharedModel

# The only embedded encoder that shipped with format 3: that of its default model. A
# component may have left it unsaved, so weights/earlier keeps it.
_FORMAT_3_ENCODER = "955c5a78a2879be2c70e787d95fe4b0a2bf6498bed682c19f60a48c79b2d50c9"
# Format 1 saved no options with a model, and its default precision was this one.
_FORMAT_1_PRECISION = "float32"


def read_saved_model(
    data: bytes, *, folder: Path | None, pretrained: str | None, has_parser: bool
) -> SavedModel | None:
    """Read a component's model in any format. None means that there is nothing to load.

    folder: the saved pipeline that the data came from, if any.
    pretrained: the component's setting.
    has_parser: whether the component now uses the model of a parser.
    """
    if not data:
        return None if has_parser else _find_format_1_parser(folder, pretrained)
    saved = srsly.msgpack_loads(data)
    if not saved:
        return None
    if "cfg" in saved:
        options = ReadingOptions(precision=_FORMAT_1_PRECISION)
        return _from_parser(srsly.json_loads(saved["cfg"]), saved["model"], options)
    if "is_embedded" not in saved and saved.get("description"):
        saved["is_embedded"] = saved["description"]["encoder_hash"] == _FORMAT_3_ENCODER
    return SavedModel(**saved)


def _find_format_1_parser(folder: Path | None, pretrained: str | None) -> SavedModel:
    """Recover the model of a component that saved nothing, and whose parser is excluded."""
    for parser, settings in read_components(folder).items():
        if settings.get("factory") != "discourse_parser" or settings["model"]:
            continue
        if pretrained in (None, settings["pretrained"] or DEFAULT):
            options = ReadingOptions(settings["precision"], settings["line_paragraphs"])
            cfg = srsly.read_json(parser / "cfg")
            return _from_parser(cfg, (parser / "model").read_bytes(), options)
    if pretrained is None:
        # No model has this digest, so the component will say that it needs its parser.
        return SavedModel(digest="")
    options = ReadingOptions(precision=_FORMAT_1_PRECISION)
    return _from_shared(SharedModel(options, pretrained=pretrained))


def _from_parser(
    cfg: dict[str, Any], model: bytes, options: ReadingOptions
) -> SavedModel:
    shared = SharedModel(options)
    shared.restore_cfg(cfg)
    shared.restore_weights(model)
    return _from_shared(shared)


def _from_shared(shared: SharedModel) -> SavedModel:
    return SavedModel.of(shared).with_encoder_of(shared)
