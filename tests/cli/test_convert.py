from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_discodep.cli import app
from spacy_discodep.formats import read

DIS = """( Root (span 1 3)
( Nucleus (leaf 1) (rel2par List) (text _!Owls hunt ,_!) )
( Nucleus (leaf 2) (rel2par List) (text _!mice hide ,_!) )
( Nucleus (leaf 3) (rel2par List) (text _!and cats do n't care ._!) )
)"""


@pytest.fixture(autouse=True)
def treebank(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bank").mkdir()
    Path("bank/owls.out.dis").write_text(DIS)


def convert(arguments, **options):
    command = ["convert", *arguments.split()]
    result = CliRunner().invoke(app, command, catch_exceptions=False, **options)
    assert result.exit_code == 0, result.output
    return result


def test_a_folder_converts_to_a_folder():
    convert("bank -o out --to rsd")
    [tree] = read("out/owls.rsd")
    assert (tree.heads, tree.relations) == ([0, 0, 0], ["ROOT", "List", "List"])


def test_options_change_the_heads_the_text_and_the_labels():
    convert("bank -o a.jsonl --convention chain --detokenize --relations rst-dt")
    [tree] = read("a.jsonl")
    assert tree.text == "Owls hunt, mice hide, and cats don't care."
    assert (tree.heads, tree.relations) == ([0, 0, 1], ["ROOT", "Joint", "Joint"])


def test_labels_outside_the_mapping_are_kept_and_listed():
    Path("bank/owls.out.dis").write_text(DIS.replace("List", "Liste"))
    assert "kept: Liste." in convert("bank -o a.jsonl --relations rst-dt").stderr
    assert next(read("a.jsonl")).relations == ["ROOT", "Liste", "Liste"]


def test_it_works_in_a_pipe():
    result = convert("- --from edus -o - --to rsd", input="It rained.\n")
    assert result.stdout == "1\tIt rained.\t0\t_\t_\t_\t_\t_\t_\t_\n"


def test_a_bad_file_stops_it_unless_skipped():
    Path("bank/short.dis").write_text(DIS[:-1])
    with pytest.raises(ValueError, match=r"short\.dis: line 1 .*--skip-invalid"):
        convert("bank -o a.jsonl")
    assert not Path("a.jsonl").exists()
    assert "short.dis: line 1" in convert("bank -o a.jsonl --skip-invalid").stderr
    assert [tree.id for tree in read("a.jsonl")] == ["owls"]


def test_a_file_in_an_input_folder_is_not_overwritten():
    convert("bank -o bank/all.jsonl")
    with pytest.raises(ValueError, match="is also an input"):
        convert("bank -o bank/all.jsonl")
