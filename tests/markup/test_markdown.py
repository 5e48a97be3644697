import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.markup.markdown import read_markdown
from spacy_discodep.markup.outline import HIDDEN, MAX_DEPTH
from spacy_discodep.trees.blocks import LEAVES

GUIDE = (
    "other|other|section(heading:Sourdough log|paragraph:The log saves you a failed "
    "loaf, because it remembers what you forget. See the notes on flour, which we "
    "update.|section(heading:Install|paragraph:If you have Python, run pip install "
    "loaf-log, then wait.|code|other)|section(heading:Feeding|list(entry(item:Discard "
    "half)|entry(item:Add flour|list(entry(item:Rye is quicker)))|entry(item:Add "
    "water))|quotation(quote:Warm water speeds it up, but hot water kills it.)|table|"
    "section(heading:When it smells of acetone|paragraph:It is hungry. Feed it twice a "
    "day until the smell goes.)))"
)
PIECES = [
    *"\n\n\r\t \0\xa0\ufeff#>-*_`[]!\\|=a",
    "1. ",
    "!!! ",
    "```",
    "](u)",
    "<b>",
    "&lt;",
    "---",
]


@pytest.mark.parametrize("mark", ["", "\ufeff", "\ufeff\n"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", " \n"])
def test_a_guide_reads_the_same_however_it_was_saved(root, shape, mark, line_end):
    text = (root / "tests/cases/markup/guide.md").read_text("utf-8")
    text = mark + text.replace("\n", line_end)
    assert shape(text, read_markdown(text)) == GUIDE


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A **b** *c* 2 * 3 a_b_c", "paragraph:A b c 2 * 3 a_b_c"),
        ("R&amp;D \\* a<br>b <i>c</i> ![x](y)", "paragraph:R&D * a b c"),
        ("[a][r] <http://b.c>\n\n[r]: /url", "paragraph:a http://b.c|other"),
        ('[a]({% page "b" %})\n\n{% include c %}', "paragraph:a|other"),
        ("> a *b\r\n> c* d\\\r\ne", "quotation(quote:a b c d e)"),
        ("## # a # ##", "section(heading:# a #)"),
        ("## a\n# b", "section(heading:a)|section(heading:b)"),
        ("> # a\n\nb", "quotation(section(heading:a))|paragraph:b"),
        ("-\n  a\n-\n- b", "list(entry(item:a)|entry(other)|entry(item:b))"),
        ("+++\na = 1\n+++\nb", "other|paragraph:b"),
        ("---\n\na\n\n---", "other|paragraph:a|other"),
        ("# a {#b .c}\n## d { #e }", "section(heading:a|section(heading:d))"),
        ("10<sup>4</sup> <S>a</s>", "paragraph:10^4 ~~a~~"),
        ("!!! note\n    a\n\n        b", "other|paragraph:a|code"),
        ('- ???+ tip "a b"\n\n      c', "list(entry(item:a b|item:c))"),
        ('=== "a"\n\n    b', "paragraph:a|paragraph:b"),
        ("!!! Do not go", "paragraph:Do not go"),
        (" \n", ""),
    ],
)
def test_a_model_sees_what_a_reader_would(shape, text, expected):
    assert shape(text, read_markdown(text)) == expected


def test_links_code_and_urls_are_unbreakable():
    text = "> See [a,\r\n> *b*](c), `d, e` and https://f.org/g?h."
    found = [text[start:end] for start, end in read_markdown(text).unbreakable]
    assert found == ["[a,\r\n> *b*](c)", "`d, e`", "https://f.org/g?h"]


@pytest.mark.parametrize("mark", ["> ", "- "])
def test_nesting_has_a_limit_up_to_which_nothing_is_lost(shape, mark):
    text = "a\n\n" + mark * MAX_DEPTH + "b"
    assert ":b)" in shape(text, read_markdown(text))
    for depth in (MAX_DEPTH + 1, 1000):
        with pytest.raises(ValueError, match="Line 3 is nested in more than 50"):
            read_markdown("a\n\n" + mark * depth + "b")


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_blocks_cover_any_text_and_its_letters_keep_their_places(shape, text):
    outline = read_markdown(text)
    shape(text, outline)
    assert all(
        a == b for a, b in zip(outline.visible, text, strict=True) if a.isalnum()
    )


def test_visible_text_is_that_of_the_specifications_html(shape, commonmark):
    compared = 0
    for text, page in commonmark:
        outline = read_markdown(text)
        shape(text, outline)
        if not any(block.kind in LEAVES for block in outline.blocks):
            tags = r"""(?s)<!---?>|<!--.*?-->|<!\[.*]]>|<(?:"[^"]*"|'[^']*'|[^>])*>"""
            expected = html.unescape(
                re.sub(tags, "", re.sub("</?del[^>]*>", "~~", page))
            )
            visible = outline.visible.replace(HIDDEN, "")
            assert "".join(visible.split()) == "".join(expected.split()), text
            compared += 1
    assert compared > len(commonmark) / 2
