"""The folder that `discodep train` writes, and the hidden one in which its run is kept."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..corpus.files import visible_files
from ..corpus.guard import Guard
from ..corpus.outputs import WORKSPACE, workspace_beside
from ..formats.registry import format_of

_CONFIG = "config.cfg"
# In the run's folder: a digest of its trees and settings, and the state to resume from.
_IDENTITY = "identity"
_CHECKPOINT = "checkpoints/last"


class PipelineFolder:
    """A folder for a trained pipeline, which is to hold no training text.

    `spacy package` ships all that is in such a folder. So the run, with its copy of the
    trees, is in a hidden folder that is deleted at the end. That lies in the output
    folder or, if a pipeline is there already, beside it.
    """

    def __init__(self, path: Path, guard: Guard) -> None:
        self.path = path.resolve()
        self.guard = guard
        inside = self.path / f".training{WORKSPACE}"
        beside = workspace_beside(self.path)
        goes_beside = (beside / _IDENTITY).exists() or (self.path / _CONFIG).exists()
        self.run = beside if goes_beside and not inside.exists() else inside

    def check(self) -> None:
        """Refuse a folder that holds anything or, with --overwrite, an input or trees."""
        self.guard.check_folder(self.path)
        entries = self.path.iterdir() if self.path.exists() else ()
        if not self.guard.overwrite and any(entry != self.run for entry in entries):
            raise FileExistsError(
                f"{self.path} holds something else. Give a new or empty folder, or pass "
                "--overwrite to replace the pipeline that is there."
            )
        files = visible_files(self.path)
        self.guard.protect_inputs(*files)
        if treebanks := [file for file in files if format_of(file)]:
            raise ValueError(
                f"{treebanks[0]} holds trees, which `spacy package` would ship with the "
                "pipeline. Move it, or choose another output."
            )

    @contextmanager
    def running(self, identity: str) -> Iterator[None]:
        """Begin or resume the run. If it fails with nothing to resume, leave nothing.

        identity: a digest of the trees and the settings.
        """
        identity_file = self.run / _IDENTITY
        if identity_file.exists() and identity_file.read_text() != identity:
            if not self.guard.overwrite:
                raise FileExistsError(
                    f"A run on other trees or settings was begun for {self.path}. Run "
                    "that command again, choose another output, or pass --overwrite."
                )
            shutil.rmtree(self.run)
        is_new_folder = not self.path.exists()
        self.run.mkdir(parents=True, exist_ok=True)
        identity_file.write_text(identity)
        try:
            yield
        except BaseException:
            if not (self.run / _CHECKPOINT).exists():
                shutil.rmtree(self.run)
                if is_new_folder:
                    with suppress(OSError):
                        self.path.rmdir()
            raise
        shutil.rmtree(self.run)

    def install(self, pipeline: Path) -> None:
        """Move the parts of a saved pipeline into the folder, in place of any there."""
        self.check()
        self.path.mkdir(exist_ok=True)
        # A folder loads only once it has a config, so that goes first and comes back last.
        (self.path / _CONFIG).unlink(missing_ok=True)
        for part in sorted(pipeline.iterdir(), key=lambda part: part.name == _CONFIG):
            target = self.path / part.name
            if target.is_dir() and not target.is_symlink():
                shutil.rmtree(target)
            else:
                target.unlink(missing_ok=True)
            shutil.move(part, target)
