"""The values of `pretrained`: the names of the shipped models, and paths."""

from pathlib import Path

DEFAULT = "general"
MULTILINGUAL = "multilingual"
SUFFIX = ".safetensors"
# A config that names this encoder may start from any weights that hold their own. So a
# config that starts from the default still trains when the default gets another encoder.
DEFAULT_ENCODER = "all-MiniLM-L6-v2"

_FOLDER = Path(__file__).parents[1] / "weights"


def shipped_names() -> list[str]:
    """List the names of the models in the package."""
    return sorted(path.stem for path in _FOLDER.glob(f"*{SUFFIX}"))


def shipped_files() -> list[Path]:
    """List the package's weights files: its models, and the encoders of earlier defaults."""
    return sorted(_FOLDER.rglob(f"*{SUFFIX}"))


def is_english(name: str | None) -> bool:
    """Whether this names a shipped model that knows only English."""
    return name != MULTILINGUAL and name in shipped_names()


def is_weights(name: str) -> bool:
    """Whether this is a value for `pretrained`."""
    return name.endswith(SUFFIX) or name in shipped_names()


def locate(pretrained: str) -> Path:
    """Give the file that a value of `pretrained` stands for. It may not exist."""
    if pretrained.endswith(SUFFIX):
        return Path(pretrained)
    if pretrained not in (names := shipped_names()):
        raise ValueError(
            f"There is no shipped model named {pretrained!r}. Choose from {names}, "
            f"or give the path of a {SUFFIX} file from `discodep export`."
        )
    return _FOLDER / f"{pretrained}{SUFFIX}"
