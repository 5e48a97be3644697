"""Getting a base encoder: from a folder, from the cache, or from the hub."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy_transformers.data_classes import HFObjects
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging


def load_encoder(name: str, config: dict[str, Any]) -> HFObjects:
    """Load an encoder by its name or path. The network is used only if it must be."""
    folder = os.environ.get("DISCODEP_ENCODERS")
    source = name
    if folder and (local := Path(folder, Path(name).name)).is_dir():
        source = str(local)
    try:
        try:
            return _load(source, config, local_files_only=True)
        except OSError:
            return _load(source, config, local_files_only=False)
    except OSError as error:
        raise OSError(
            f"Can't load the encoder {source}. It is downloaded from huggingface.co the "
            "first time, so connect once, or copy its files into a folder named "
            f"{Path(name).name} and set DISCODEP_ENCODERS to the folder above that."
        ) from error


def _load(source: str, config: dict[str, Any], *, local_files_only: bool) -> HFObjects:
    with _quiet(progress=not local_files_only):
        transformer = AutoModel.from_pretrained(
            source,
            local_files_only=local_files_only,
            use_safetensors=True,
            **{"dtype": "float32", **config},
        )
        tokenizer = AutoTokenizer.from_pretrained(
            source, local_files_only=local_files_only
        )
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        # Without its files, a tokeniser loads all the same, and knows no word.
        raise OSError(f"{source} has no tokeniser files.")
    vocabulary = getattr(tokenizer, "vocab_file", None)
    contents = Path(vocabulary).read_bytes() if vocabulary else b""
    return HFObjects(tokenizer, transformer, contents)


@contextmanager
def _quiet(*, progress: bool) -> Iterator[None]:
    """Hide the report on unused layers that every load prints, and maybe the bars."""
    verbosity, had_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not progress:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bar:
            logging.enable_progress_bar()
