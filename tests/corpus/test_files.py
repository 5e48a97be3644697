import os

import pytest

from spacy_discodep.corpus.files import atomic_write


@pytest.mark.parametrize("umask", [0o022, 0o007])
def test_output_gets_the_usual_permissions_even_from_a_private_writer(tmp_path, umask):
    before = os.umask(umask)
    try:
        with atomic_write(tmp_path / "out") as temporary:
            assert temporary.parent.stat().st_mode & 0o777 == 0o777 & ~umask
            temporary.touch(0o600)
    finally:
        os.umask(before)
    [output] = tmp_path.iterdir()
    assert output.stat().st_mode & 0o777 == 0o666 & ~umask
