"""Finding an encoder's files: in a folder, in the cache, or on the Hugging Face hub."""

import fnmatch
import os
from pathlib import Path

from huggingface_hub import HfApi, hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    RevisionNotFoundError,
)

# The commits that our models and configs use. A name alone stands for its commit here.
PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
# Without a timeout, the hub's client would wait for good.
_TIMEOUT_SECONDS = 10
# The patterns of the files that an encoder needs.
_WEIGHTS = "model*.safetensors"
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
_SETTINGS = ("*token*.json", "merges.txt", "model.safetensors.index.json")


def find_encoder(name: str, revision: str | None = None) -> Path:
    """Give the folder of an encoder's files, downloading them only if there is none.

    It looks in DISCODEP_ENCODERS, then takes the name as a folder, then looks in the cache.
    """
    if copies := os.environ.get("DISCODEP_ENCODERS"):
        copy = Path(copies, Path(name).name)
        if copy.is_dir():
            return copy
    if Path(name).is_dir():
        return Path(name)
    wanted = revision or PINNED.get(name, "main")
    # Another program may have cached "main". A model's hashes tell if that will do.
    acceptable = [wanted, "main"] if wanted == PINNED.get(name) else [wanted]
    try:
        for commit in acceptable:
            config = try_to_load_from_cache(name, "config.json", revision=commit)
            if isinstance(config, str) and not list_missing(Path(config).parent):
                return Path(config).parent
    except HFValidationError:
        raise OSError(f"There is no folder {name}. {_offline_advice(name)}") from None
    return _download(name, wanted)


def revision_of(folder: Path) -> str | None:
    """Give the commit that a folder of the cache holds, or None for any other folder."""
    return folder.name if folder.parent.name == "snapshots" else None


def list_missing(folder: Path) -> list[str]:
    """Name the parts of an encoder that a folder lacks."""
    return _list_missing([path.name for path in folder.iterdir() if path.exists()])


def _list_missing(files: list[str]) -> list[str]:
    needed = {
        "config.json": ["config.json"],
        "safetensors weights": [_WEIGHTS],
        "tokeniser files": _VOCABULARIES,
    }
    return [
        part
        for part, patterns in needed.items()
        if not any(fnmatch.filter(files, pattern) for pattern in patterns)
    ]


def _download(name: str, revision: str) -> Path:
    """Download an encoder's files into the cache, and give their folder."""
    # transformers is only ever given a folder. Given a name, it would ask the hub to
    # convert a repository that has no safetensors.
    try:
        info = HfApi().model_info(name, revision=revision, timeout=_TIMEOUT_SECONDS)
        files = [sibling.rfilename for sibling in info.siblings or ()]
        files = [file for file in files if "/" not in file]
        missing = _list_missing(files)
        if not missing:
            # The config comes last, since it is what marks the encoder as cached.
            for pattern in (_WEIGHTS, *_VOCABULARIES, *_SETTINGS, "config.json"):
                for file in fnmatch.filter(files, pattern):
                    path = hf_hub_download(name, file, revision=revision)
    except Exception as error:
        raise OSError(_explain(error, name, revision)) from error
    if missing:
        raise OSError(
            f"The repository {name} has no {' and no '.join(missing)}. Load it once with "
            "transformers, write it with save_pretrained(), and use that folder."
        )
    return Path(path).parent


def _explain(error: Exception, name: str, revision: str) -> str:
    """Say why a download failed, and what to do about it."""
    if isinstance(error, RevisionNotFoundError):
        return f"The encoder {name} has no revision {revision}. Check `revision`."
    status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
    if status in (401, 403, 404):
        return (
            f"There is no encoder named {name}, as a folder or on huggingface.co. Check "
            "the name or, if the repository is private, set HF_TOKEN."
        )
    if isinstance(error, OSError) and error.filename:
        return f"Can't write the encoder {name} to the Hugging Face cache: {error}"
    return (
        f"The encoder {name} is not in the cache, and huggingface.co can't be reached "
        f"({type(error).__name__}). Connect to the network once. {_offline_advice(name)}"
    )


def _offline_advice(name: str) -> str:
    return (
        f"Or copy the encoder's files into a folder named {Path(name).name}, and set "
        "DISCODEP_ENCODERS to the folder above that."
    )
