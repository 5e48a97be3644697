import subprocess
import sys

import pytest

from spacy_discodep.corpus import write_trees


@pytest.mark.parametrize(
    "command",
    ["links", "arcs", "summarize", "chunk --max-size 200", "show", "stats"],
)
def test_a_command_on_stored_trees_imports_neither_spacy_nor_torch(
    command, trees, tmp_path
):
    write_trees(trees, tmp_path / "trees.jsonl")
    program = [sys.executable, "-X", "importtime", "-m", "spacy_discodep"]
    arguments = [*program, *command.split(), "trees.jsonl"]
    run = subprocess.run(
        arguments, cwd=tmp_path, capture_output=True, check=True, encoding="utf-8"
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "spacy_discodep.cli" in imported
    assert not imported & {"spacy", "torch"}
