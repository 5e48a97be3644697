"""The values of `pretrained`: the names of the shipped models, and paths."""

from pathlib import Path

DEFAULT = "general"
MULTILINGUAL = "multilingual"
SUFFIX = ".safetensors"

_FOLDER = Path(__file__).parents[1] / "weights"


def shipped_names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob(f"*{SUFFIX}"))


def is_english(name: str | None) -> bool:
    """Whether this names a shipped model that knows only English."""
    return name != MULTILINGUAL and name in shipped_names()


def is_weights(name: str) -> bool:
    """Whether this is a value for `pretrained`."""
    return name.endswith(SUFFIX) or name in shipped_names()


def locate(pretrained: str) -> Path:
    """The file of a shipped model's name, or of a path from `discodep export`."""
    if pretrained.endswith(SUFFIX):
        return Path(pretrained)
    if pretrained not in (names := shipped_names()):
        raise ValueError(
            f"There is no shipped model named {pretrained!r}. Choose from {names}, "
            f"or give the path of a {SUFFIX} file from `discodep export`."
        )
    return _FOLDER / f"{pretrained}{SUFFIX}"
