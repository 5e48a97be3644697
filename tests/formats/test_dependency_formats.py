"""The untidy corners of SciDTB, CoNLL-U and JSONL."""

import json
import re

import pytest

from spacy_discodep.formats import read
from spacy_discodep.trees import TreeError


def scidtb(*nodes):
    """Give a .dep file for nodes like (PARENT, TEXT, RELATION)."""
    keys = ("parent", "text", "relation")
    rows = enumerate([(-1, "ROOT", "null"), *nodes])
    root = [{"id": i, **dict(zip(keys, row, strict=True))} for i, row in rows]
    return json.dumps({"root": root})


def conllu(*lines):
    """Give CoNLL-U for comments, and for words like "ID FORM MISC"."""
    text = ""
    for line in lines:
        if not line.startswith("#"):
            id, form, misc = line.split()
            line = "\t".join([id, form, *["_"] * 7, misc])
        text += line + "\n"
    return text


def test_several_roots_missing_heads_and_upper_case_labels_load(load):
    nodes = [(0, "a", "ROOT"), (0, "b", "cause"), (-1, "c", "null"), (1, "d", "JOINT")]
    tree = load(scidtb(*nodes), "dep")
    assert tree.heads == [0, 1, None, 0]
    assert tree.relations == ["ROOT", "ROOT", None, "JOINT"]


def test_an_empty_segment_hands_its_place_to_its_first_dependent(load):
    nodes = [(0, "a", "ROOT"), (1, " <S>", "cause"), (2, "", "x"), (3, "b", "y")]
    tree = load(scidtb(*nodes, (2, "c", "z")), "dep")
    assert (tree.text, tree.sentences) == ("a b c", [0, 1, 1])
    assert (tree.heads, tree.relations) == ([0, 0, 1], ["ROOT", "cause", "z"])


def test_an_empty_root_hands_its_place_on(load):
    tree = load(scidtb((2, "a", "x"), (0, "", "ROOT"), (2, "b", "y")), "dep")
    assert (tree.heads, tree.relations) == ([0, 0], ["ROOT", "y"])


def test_a_paragraph_break_is_a_sentence_break(load):
    assert load("a <S>\nb <P>\nc\n", "edus").sentences == [0, 1, 2]


def test_a_mark_inside_an_edu_breaks_nothing(load):
    tree = load("a <S> b\nc <S>\n", "edus")
    assert (tree.edu_texts, tree.sentences) == (["a b", "c"], [0, 0])


def test_a_sentence_break_inside_an_edu_breaks_nothing(load):
    tree = load(conllu("1 a Seg=B-seg", "1 b Seg=O", "2 c Seg=B-Seg"), "conllu")
    assert (tree.edu_texts, tree.sentences) == (["a b", "c"], [0, 0])


@pytest.mark.parametrize(
    ("token", "second_word", "edus", "text"),
    [
        ("1-2 de'le SpaceAfter=No", "2 'le _", ["de'le."], "de'le."),
        ("1-2 de'le _", "2 'le BeginSeg=Yes", ["de", "'le ."], "de'le ."),
        ("1-2 du _", "2 le _", ["du ."], "du ."),
        ("1-2 du _", "2 le BeginSeg=Yes", ["de", "le ."], "de le ."),
    ],
)
def test_multiword_tokens_keep_their_spelling_if_edus_allow(
    load, token, second_word, edus, text
):
    words = conllu(token, "1 de BeginSeg=Yes", second_word, "2.1 elided _", "3 . _")
    tree = load(words, "conllu")
    assert (tree.edu_texts, tree.text) == (edus, text)


def test_both_spellings_of_newdoc_open_a_document(load_all):
    word = "1 a Seg=B-seg"
    text = conllu("# newdoc id = x", word, "# newdoc_id = y", word, "# newdoc", word)
    assert [tree.id for tree in load_all(text, "tok")] == ["x", "y", "sample"]


def test_words_before_the_first_edu_are_an_unannotated_edu(load):
    tree = load(conllu("1 Title _", "1 a Discourse=ROOT:1"), "conllu")
    assert (tree.edu_texts, tree.heads) == (["Title", "a"], [None, 1])


def test_conllu_cut_between_words_is_an_error(load, samples):
    text = samples["conllu"]
    with pytest.raises(TreeError, match="sentence at line 13 is cut off"):
        load(text[: text.index("2\tstayed")], "conllu")


def test_whole_floats_are_offsets_and_heads(load, root):
    path = root / "tests/cases/formats/floats.jsonl"
    [tree] = read(path)
    assert repr((tree.edus, tree.heads)) == "([(0, 10), (11, 22)], [1, 1])"
    with pytest.raises(TreeError, match='EDU 0 needs "start" to be a whole number'):
        load(path.read_text().replace('"start": 0.0', '"start": 0.5'), "jsonl")


@pytest.mark.parametrize(
    ("extension", "number"), [("dep", r'(?<=": )-?\d'), ("rsd", r"(?m)(^|\t)\d(?=\t)")]
)
def test_whole_floats_are_ids_and_heads(load, samples, extension, number):
    floats = re.sub(number, r"\g<0>.0", samples[extension])
    assert "2.0" in floats
    assert load(floats, extension) == load(samples[extension], extension)


def test_jsonl_that_a_user_wrote_is_tidied(load):
    edus = [
        {"start": 0, "end": 3, "head": 0, "sentence": 5, "paragraph": 1},
        {"start": 3, "end": 7, "relation": "x", "sentence": 5, "paragraph": 2},
    ]
    tree = load(json.dumps({"id": 7, "text": "Go  on.", "edus": edus}), "jsonl")
    assert (tree.id, tree.edu_texts) == ("7", ["Go", "on."])
    assert (tree.heads, tree.relations) == ([0, None], ["ROOT", None])
    assert tree.sentences == tree.paragraphs == [0, 1]
