"""Running a benchmark's other side: an earlier release of this package."""

import os
from pathlib import Path


def environment(release: Path | None) -> dict[str, str]:
    """For a process of one thread, which imports the release in that folder if given."""
    paths = [str(release.resolve())] if release else []
    paths += filter(None, [os.environ.get("PYTHONPATH")])
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(paths),
        "OMP_NUM_THREADS": "1",
        "TOKENIZERS_PARALLELISM": "false",
    }
