"""A saved pipeline's folder, and the encoder that its components share there.

The last component that uses an encoder saves it. spaCy doesn't tell the earlier ones if
that one is excluded, so they write a spare copy, which the last one removes.
"""

from pathlib import Path
from typing import Any

import safetensors.torch
import srsly
from spacy.util import load_config

from ..layers.base_encoder import encoder_to_bytes
from . import weights
from .shared import SharedModel

# A spare copy's name is this, and the digest of the weights that go with it.
_SPARE = "encoder-"


def pipeline_of(component_folder: str | Path) -> Path | None:
    """Give the saved pipeline that a component's folder is in, or None if it is alone."""
    folder = Path(component_folder).absolute().parent
    # spaCy writes a pipeline's config before its components.
    return folder if (folder / "config.cfg").exists() else None


def read_components(folder: Path | None) -> dict[Path, dict[str, Any]]:
    """Give the folder and the config of each component of a saved pipeline."""
    if folder is None or not (folder / "config.cfg").exists():
        return {}
    components = load_config(folder / "config.cfg", interpolate=True)["components"]
    return {
        folder / name: settings
        for name, settings in components.items()
        if (folder / name / "model").exists()
    }


def write_spare_encoder(folder: Path, shared: SharedModel) -> None:
    """Save a model's encoder, in case the component that should do so is excluded."""
    shim = weights.encoder_shim(shared.model)
    if shim.saves_encoder:
        _spare_path(folder, shared).write_bytes(encoder_to_bytes(shim.base))


def remove_spare_encoder(folder: Path | None, shared: SharedModel) -> None:
    """Remove any spare copy of a model's encoder, once a component has saved its own."""
    if folder is not None and any(folder.glob(f"{_SPARE}*")) and shared.is_built:
        _spare_path(folder, shared).unlink(missing_ok=True)


def read_encoder(folder: Path | None, digest: str) -> bytes | None:
    """Find the encoder that a component of a saved pipeline saved with these weights.

    That component may have been excluded from loading, so this reads its file.
    """
    if folder is not None and (spare := folder / f"{_SPARE}{digest}").exists():
        return spare.read_bytes()
    for component, settings in read_components(folder).items():
        factory = settings.get("factory")
        if factory not in ("discourse_parser", "edu_segmenter", "edu_cluster_tagger"):
            continue
        saved = _unpack((component / "model").read_bytes())
        if factory == "discourse_parser":
            saved = _summarize_parser(saved)
        elif factory == "edu_cluster_tagger":
            saved = _unpack(saved.get("encoder"))
        if saved.get("digest") == digest and saved.get("encoder"):
            return saved["encoder"]
    return None


def _summarize_parser(thinc_model: dict[str, Any]) -> dict[str, Any]:
    """Give the "digest" and the "encoder" of a parser's saved Thinc model."""
    shims = [_unpack(shim) for layer in thinc_model["shims"] for shim in layer]
    if len(shims) != 2 or "base" not in shims[1]:
        return {}  # Its tok2vec is not one of our transformer layers.
    parser, encoder = shims
    tensors = weights.join_parts(
        encoder=safetensors.torch.load(encoder["weights"]),
        parser=safetensors.torch.load(parser["weights"]),
    )
    return {"digest": weights.digest(tensors), "encoder": encoder["base"]}


def _spare_path(folder: Path, shared: SharedModel) -> Path:
    return folder / f"{_SPARE}{weights.digest(weights.trained_tensors(shared.model))}"


def _unpack(data: bytes | None) -> dict[str, Any]:
    return srsly.msgpack_loads(data) if data else {}
