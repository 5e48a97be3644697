import pytest
import spacy

from spacy_discodep.markup.marks import find_marks


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("\ufeff## Title\r\n\r\n> Quoted\r\n> and wrapped", ["## ", "> "]),
        ("Bring:\n1. a cup\n   that is clean\n2) a spoon", ["1. ", "2) "]),
        ("- one\n\n* two", ["- ", "* "]),
        ("It came\n- as planned\n- in week\n12. It left.", []),
        ("12. is a number\n\n-5 is another", []),
    ],
)
def test_marks_are_found_but_not_where_wrapping_put_them(text, marks):
    assert [text[start:end] for start, end in find_marks(text)] == marks


def test_each_item_of_a_manual_opens_an_edu_and_keeps_its_mark(root):
    nlp = spacy.blank("en")
    nlp.add_pipe("edu_segmenter")
    text = (root / "assets/texts/manual.md").read_text("utf-8")
    openings = {edu.text[:6] for edu in nlp(text)._.edus}
    marked = [line[:6] for line in text.splitlines() if line and not line[0].isalpha()]
    assert len(marked) == 9
    assert set(marked) <= openings
