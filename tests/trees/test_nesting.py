import pytest

from spacy_discodep.markup.mail import read_mail
from spacy_discodep.markup.markdown import read_markdown
from spacy_discodep.trees.nesting import find_nesting


def test_units_run_from_the_block_outwards(marked):
    tree = marked("A ¦b\n# C\n> d\n>\n> e", read=read_markdown)
    units = find_nesting(tree.blocks, tree.edus).units
    assert units == [[0, 0, 0], [0, 0, 0], [2, 2, 2], [3, 3, 2], [4, 3, 2]]


@pytest.mark.parametrize(
    ("read", "text", "scopes"),
    [
        (read_markdown, "- a\n  - b\n  - c\n- d", [(0, 4), (1, 3), (1, 3), (0, 4)]),
        (read_markdown, "- - a\n- b", [(0, 2), (0, 2)]),
        (read_markdown, "# a\nb\n## c", [(0, 3), (0, 3), (2, 3)]),
        (read_markdown, "# a\n## c", [(0, 2), (0, 2)]),
        (read_mail, "> a\n>> b\nc", [(0, 2), (1, 2), (0, 3)]),
        (read_mail, "> a\n>> b", [(0, 2), (1, 2)]),
    ],
)
def test_what_is_nested_in_other_text_is_a_scope(marked, read, text, scopes):
    tree = marked(text, read=read)
    assert find_nesting(tree.blocks, tree.edus).scopes == scopes
