import json

import pytest

from spacy_discodep.corpus import write_trees
from spacy_discodep.markup.markdown import read_markdown
from spacy_discodep.trees import Tree


@pytest.fixture
def parsed(marked, tmp_path):
    text = "# Bread\n\nIt rises. ¦It bakes.\n\n## Crust\n\nIt is dark."
    path = tmp_path / "bread.jsonl"
    write_trees([marked(text, read=read_markdown, id="b", fields={"url": "u"})], path)
    return path


def test_a_chunk_has_its_place_its_headings_and_its_documents_fields(discodep, parsed):
    first, second = discodep("chunk", parsed, "--max-size", 7).splitlines()
    assert json.loads(first)["text"] == "# Bread\n\nIt rises. It bakes."
    assert json.loads(second) == {
        "id": "b",
        "chunk": 1,
        "start": 30,
        "end": 51,
        "size": 5,
        "headings": ["Bread", "Crust"],
        "speaker": None,
        "time": None,
        "text": "## Crust\n\nIt is dark.",
        "fields": {"url": "u"},
        "path": parsed.as_posix(),
    }


def test_a_tokeniser_counts_with_its_special_tokens(discodep, parsed, tiny_encoder):
    from transformers import AutoTokenizer

    output = parsed.with_name("chunks.jsonl")
    discodep(
        "chunk", parsed, "--max-size", 12, "--tokenizer", tiny_encoder, "-o", output
    )
    encode = AutoTokenizer.from_pretrained(tiny_encoder).encode
    chunks = list(map(json.loads, output.read_text().splitlines()))
    assert len(chunks) > 2
    assert all(len(encode(chunk["text"])) == chunk["size"] <= 12 for chunk in chunks)


def test_no_chunk_is_over_the_limit_even_inside_a_token(
    discodep, root, tiny_weights, tiny_encoder
):
    path = root / "tests/cases/files/data-uri.md"
    options = ["--pretrained", tiny_weights, "--tokenizer", tiny_encoder]
    lines = discodep("chunk", path, "--max-size", 64, *options).splitlines()
    chunks = list(map(json.loads, lines))
    assert max(chunk["size"] for chunk in chunks) <= 64
    texts = "".join(chunk["text"] for chunk in chunks), path.read_text()
    assert len({"".join(text.split()) for text in texts}) == 1


def test_each_chunk_of_a_table_names_its_columns(discodep, root, tiny_weights):
    path = root / "tests/cases/files/long-table.md"
    lines = discodep("chunk", path, "--max-size", 30, "--pretrained", tiny_weights)
    rows = [json.loads(line) for line in lines.splitlines() if "Bolt" in line]
    assert len(rows) > 1
    assert all(row["columns"] == ["Part", "Price", "Stock"] for row in rows)


def test_a_bad_tokeniser_or_output_is_refused(discodep, parsed):
    with pytest.raises(SystemExit, match="Can't load the tokeniser"):
        discodep("chunk", parsed, "--max-size", 9, "--tokenizer", parsed.parent)
    with pytest.raises(SystemExit, match="is also an input"):
        discodep("chunk", parsed, "--max-size", 9, "-o", parsed)


def test_summarize_keeps_whole_sentences_if_asked(discodep, marked, tmp_path):
    write_trees([marked("It rises, ¦and it bakes.")], path := tmp_path / "a.jsonl")
    assert discodep("summarize", path, "--max-words", 3) == "It rises, […]\n"
    assert discodep("summarize", path, "--max-words", 3, "--sentences") == "\n"


def test_the_words_beside_a_rels_file_are_not_overwritten(discodep, tmp_path):
    (tmp_path / "a.rels").touch()
    (words := tmp_path / "a.tok").write_text("1\tYes\n")
    with pytest.raises(SystemExit, match="is also an input"):
        discodep("chunk", tmp_path / "a.rels", "--max-size", 9, "-o", words)


def test_whitespace_at_the_ends_of_an_edu_is_in_no_chunk(discodep, tmp_path):
    path, text = tmp_path / "padded.spacy", "  It rises.\n\nIt bakes.\n\n"
    write_trees([Tree(text, [(0, 13), (13, 24)], [0, 0], ["ROOT", "joint"])], path)
    lines = discodep("chunk", path, "--max-size", 2).splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["It rises.", "It bakes."]
