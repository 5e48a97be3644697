"""DISRPT's three kinds of file, and CoNLL-U that has no EDUs."""

import gzip
import json
import re
from pathlib import Path

import pytest
import spacy

from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.formats import read
from spacy_discodep.trees import TreeError, detokenize

HEADER = "doc\tunit1_toks\tunit2_toks\tunit1_txt\tdir\torig_label\tlabel\n"
BROKEN_UNIT = "rain 2-3,6-7 4-5 1<2 elaboration"
# Words that open an EDU have a star, and "du" is a token of two words.
SENTENCES = ["*Title", "*The bus *( late) *was n't *du jour"]


def words_file(*, sentences):
    """Give two documents as .conllu or, without sentences, as .tok."""
    lines, index = ["# newdoc_id = rain"], 0

    def add(id, form, misc):
        lines.append("\t".join([str(id), form, *"_" * 7, misc]))

    for sentence in SENTENCES:
        for token in sentence.split():
            form, parts = token.lstrip("*"), [token]
            if form == "du":
                add(f"{index + 1}-{index + 2}", form, "_")
                parts = ["*de", "le"]
            for part in parts:
                misc = "Seg=B-seg" if part[0] == "*" else "Seg=O"
                if form == "was":
                    misc += "|SpaceAfter=No"
                index += 1
                add(index, part.lstrip("*"), misc)
        if sentences:
            lines.append("")
            index = 0
    return "\n".join(
        [*lines, "", "# newdoc_id = sun", "1\tHot" + "\t_" * 7 + "\tSeg=B-seg\n"]
    )


def write_rels(rows):
    """Write rows like "DOCUMENT UNIT1 UNIT2 DIRECTION LABEL" as bank/a.rels."""
    lines = ('{}\t{}\t{}\t"\t{}\tx\t{}\n'.format(*row.split()) for row in rows)
    Path("bank/a.rels").write_text(HEADER + "".join(lines))


def scored(path):
    """Give what DISRPT's scorer compares: each word, and whether it opens an EDU."""
    rows = (line.split("\t") for line in Path(path).read_text("utf-8").split("\n"))
    return [(row[1], "Seg=B-seg" in row[-1]) for row in rows if row[0].isdigit()]


@pytest.fixture(autouse=True)
def bank(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bank").mkdir()
    Path("bank/a.conllu").write_text(words_file(sentences=True))
    Path("bank/a.tok").write_text(words_file(sentences=False))
    write_rels([BROKEN_UNIT, "rain 2-3,6-7 8-10 1>2 cause"])


def test_rels_give_trees_and_a_broken_unit_is_a_same_unit():
    rain, sun = read("bank/a.rels")
    assert rain.edu_texts == ["Title", "The bus", "( late)", "wasn't", "du jour"]
    assert rain.heads == [None, 4, 1, 1, 4]
    assert rain.relations == [None, "cause", "elaboration", "same-unit", "ROOT"]
    assert (rain.sentences, sun.id, sun.heads) == ([0, 1, 1, 1, 1], "sun", [0])


def test_a_later_part_of_a_unit_may_have_dependents():
    write_rels([BROKEN_UNIT, "rain 6-7 8-10 1<2 cause"])
    assert next(read("bank/a.rels")).heads == [None, 1, 1, 1, 3]


def test_rels_are_read_with_a_tok_and_as_a_spreadsheet_saves_them():
    expected = next(read("bank/a.rels"))
    Path("bank/a.conllu").unlink()
    Path("bank/a.tok").rename("bank/a.TOK")
    data = re.sub(r"[^\t\n]+", r'"\g<0>"', Path("bank/a.rels").read_text())
    data = data.replace("\n", "\r\n\r\n").encode("utf-8-sig")
    Path("bank/a.rels.gz").write_bytes(gzip.compress(data))
    tree = next(read("bank/a.rels.gz"))
    assert (tree.heads, tree.sentences) == (expected.heads, None)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("rain 1 8-9 1>2 x", "line 3 has the unit '8-9', whose words are not whole"),
        ("rain 1 8-99 1>2 x", "line 3 has the unit '8-99'"),
        ("rain 1 x 1>2 x", "line 3 has the unit 'x'"),
        ("rain 1 8-10 > x", "line 3 has the dir"),
        ("snow 1 2 1>2 x", "snow is not in a.conllu"),
    ],
)
def test_a_bad_row_spoils_only_its_document(row, message):
    write_rels([BROKEN_UNIT, row])
    with pytest.raises(TreeError, match=rf"a\.rels.*{message}"):
        list(read("bank/a.rels"))
    assert [t.id for t in read("bank/a.rels", on_invalid=lambda _: None)][-1] == "sun"


@pytest.mark.parametrize(
    ("text", "message"),
    [("doc,dir\n", "lacks the column doc"), (HEADER + "rain\t1", "line 2 is cut off")],
)
def test_a_damaged_table_is_an_error(text, message):
    Path("bank/a.rels").write_text(text)
    with pytest.raises(TreeError, match=rf"a\.rels: .*{message}"):
        list(read("bank/a.rels"))


def test_rels_alone_say_what_they_need():
    Path("bank/a.rels").rename("a.rels")
    with pytest.raises(TreeError, match=r"a\.rels: .* needs the \.conllu or \.tok"):
        list(read("a.rels"))


def test_a_folder_gives_each_document_once_from_the_file_that_tells_most():
    def summary(**options):
        trees = list(read_trees(["bank"], **options))
        return len(trees), trees[0].has_arcs, trees[0].sentences is not None

    assert summary() == (2, True, True)
    assert summary(format="tok") == (2, False, False)
    Path("bank/a.rels").unlink()
    assert summary() == (2, False, True)


def test_the_words_of_rels_are_never_overwritten():
    with pytest.raises(ValueError, match="is also an input"):
        write_trees(read("bank/a.rels"), "bank/a.conllu", inputs=["bank/a.rels"])


@pytest.mark.parametrize("output", ["out.tok", "out.conllu"])
def test_written_segmentation_has_the_words_of_the_input(output):
    write_trees(read("bank/a.rels"), "between.jsonl")
    write_trees(read("between.jsonl"), output)
    assert scored(output) == scored("bank/a.tok")


def test_tokens_that_no_longer_fit_give_way_to_the_runs_between_spaces(dump):
    tree = detokenize(next(read("bank/a.tok")))
    for tokens in (["Other"], [[]], [""], 3, tree.fields["conllu_tokens"][:2]):
        tree.fields["conllu_tokens"] = tokens
        assert "\t(late)\t" in dump(tree, "tok")


def test_conllu_without_edus_gives_a_doc_its_tokens_and_sentences():
    Path("a.conllu").write_text(words_file(sentences=True).replace("B-seg", "O"))
    doc = tree_to_doc(next(read("a.conllu", require_edus=False)), spacy.blank("en"))
    assert [len(sentence) for sentence in doc.sents] == [1, 8]
    assert (doc[4].text, doc._.edus) == ("late)", [])


def test_parse_segments_unmarked_words_for_the_scorer(parse):
    Path("a.tok").write_text(words_file(sentences=False).replace("Seg=B-seg", "_"))
    parse("a.tok", "bank/a.rels", "-o", "out.tok")
    unmarked, marked = scored("out.tok")[:11], scored("out.tok")[11:]
    assert marked == scored("bank/a.tok")
    assert [word for word, _ in unmarked] == [word for word, _ in marked]
    assert unmarked[0][1]


def test_parse_takes_conllu_without_edus_and_evaluate_does_not(parse, discodep, root):
    path = root / "tests/cases/formats/no-edus.conllu"
    record = json.loads(parse(path, "--to", "jsonl"))
    assert (record["id"], record["text"]) == (
        "bell",
        "The bell rang because it was noon.",
    )
    assert {edu["sentence"] for edu in record["edus"]} == {0}
    with pytest.raises(SystemExit, match="opens an EDU"):
        discodep("evaluate", path)


@pytest.mark.parametrize(
    ("name", "size"), [("eus.rst.ert", 24), ("por.rst.cstn", 14), ("deu.rst.pcc", 17)]
)
def test_real_corpora_are_trees_and_keep_their_words(treebanks, name, size):
    path = treebanks / f"disrpt/data/{name}/{name}_dev.rels"
    if not path.exists():
        pytest.skip("needs disrpt/ in DISCODEP_TREEBANKS")
    trees = list(read(path))
    assert [tree.relations.count("ROOT") for tree in trees] == [1] * size
    write_trees(trees, "out.conllu")
    assert scored("out.conllu") == scored(path.with_suffix(".conllu"))
