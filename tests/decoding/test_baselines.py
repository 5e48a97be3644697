import pytest

from spacy_discodep.decoding import right_branching


def test_edus_sentences_and_paragraphs_each_form_a_chain():
    sentences = [0, 0, 0, 1, 1, 2, 3, 3, 4, 5]
    paragraphs = [0, 0, 0, 0, 0, 0, 1, 1, 1, 2]
    assert right_branching(sentences, paragraphs) == [0, 0, 1, 0, 3, 3, 0, 6, 6, 6]


def test_the_shortest_documents_have_trees():
    assert right_branching([], []) == []
    assert right_branching([4], [2]) == [0]


@pytest.mark.parametrize(
    ("sentences", "paragraphs", "message"),
    [
        ([0, 1], [0], "one of each per EDU"),
        ([1, 0], [0, 0], "decrease at EDU 1"),
        ([0, 1], [1, 0], "decrease at EDU 1"),
        ([0, 0], [0, 1], "EDU 1 starts a paragraph inside a sentence"),
    ],
)
def test_bad_units_are_refused(sentences, paragraphs, message):
    with pytest.raises(ValueError, match=message):
        right_branching(sentences, paragraphs)
