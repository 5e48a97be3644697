"""Keeping what the frozen layers of an encoder give, so that training reads each text once."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy
import torch


class VectorCache:
    """A folder with a file of vectors for each window or document."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    def __call__(self, key: bytes, compute: Callable[[], torch.Tensor]) -> torch.Tensor:
        """Give the vectors for a key, which are computed only if no file has them.

        key: everything that the vectors depend on.
        """
        path = self.folder / f"{hashlib.sha256(key).hexdigest()}.npy"
        if not path.exists():
            # Under another name until it is whole, since runs may share the folder.
            with NamedTemporaryFile(dir=self.folder, delete=False) as file:
                numpy.save(file, compute().numpy())
            Path(file.name).replace(path)
        return torch.from_numpy(numpy.load(path))
