import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def treebanks():
    """The folder that holds scidtb/ and gum/."""
    folder = os.environ.get("DISCODEP_TREEBANKS")
    if not folder:
        pytest.skip("needs SciDTB and GUM: set DISCODEP_TREEBANKS to their folder")
    return Path(folder).resolve()
