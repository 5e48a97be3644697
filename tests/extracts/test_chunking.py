import re
from itertools import accumulate, chain, combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.extracts.chunking import chunk, cut_costs
from spacy_discodep.extracts.salience import count_words
from spacy_discodep.markup.markdown import read_markdown

ENDINGS = [" ¦", ". ¦", ".\n¦", ".\n\n¦", ":\n¦", "\n\n¦"]
texts = st.lists(
    st.tuples(st.integers(1, 4), st.sampled_from(ENDINGS)), min_size=1, max_size=7
).map(lambda edus: "".join(" ".join(["ab"] * n) + ending for n, ending in edus))


def chunks(tree, max_size, size=count_words):
    """The texts of a tree's chunks, which are checked to hold each token once."""
    tokens = [match.span() for match in re.finditer(r"\w+|\S", tree.text)]
    found = chunk(tree, tokens, max_size, size)
    assert list(chain(*found)) == list(range(len(tokens)))
    return [tree.text[tokens[run[0]][0] : tokens[run[-1]][1]] for run in found]


@given(texts, st.integers(4, 12))
def test_cuts_are_the_cheapest_that_enumeration_finds(marked, text, max_size):
    tree = marked(text)
    costs = cut_costs(tree)
    before = list(accumulate(map(count_words, tree.edu_texts), initial=0))
    cheapest = min(
        sum(costs[cut] for cut in cuts)
        for count in range(len(tree))
        for cuts in combinations(range(1, len(tree)), count)
        if all(
            before[b] - before[a] <= max_size
            for a, b in pairwise([0, *cuts, len(tree)])
        )
    )
    ends = list(accumulate(map(count_words, chunks(tree, max_size))))[:-1]
    assert sum(costs[before.index(end)] for end in ends) == pytest.approx(cheapest)


@pytest.mark.parametrize(
    "size", [len, lambda t: len(t) // 4, lambda t: count_words(t) ** 2 + 2, lambda t: 9]
)
@given(texts, st.integers(1, 30))
def test_only_one_token_is_ever_over_the_size_by_any_measure(
    marked, size, text, max_size
):
    for found in chunks(marked(text), max_size, size):
        assert size(found) <= max_size or re.fullmatch(r"\w+|\S", found)


@pytest.mark.parametrize(
    ("text", "max_size", "expected"),
    [
        ("A b. ¦C ¦d e f. ¦G.", 4, ["A b.", "C d e f.", "G."]),
        ("A b.\n\nC d. ¦E f.", 4, ["A b.", "C d. E f."]),
        ("A.\n\n# B\n\nC d. ¦E f.", 4, ["A.", "# B\n\nC d.", "E f."]),
        ("# A\nB.\n\nC.\n# D\nE.", 6, ["# A\nB.\n\nC.", "# D\nE."]),
        ("A.\n\nB:\n- c\n- d", 5, ["A.", "B:\n- c\n- d"]),
        ("A.\n~~~\nb\n\nc\n~~~", 4, ["A.", "~~~\nb\n\nc\n~~~"]),
        ("~~~ a\nb c\nd ~~~", 3, ["~~~ a", "b c", "d ~~~"]),
    ],
)
def test_sentences_blocks_and_headings_stay_together(marked, text, max_size, expected):
    assert chunks(marked(text, read=read_markdown), max_size) == expected


def test_a_plain_heading_stays_with_what_follows(marked):
    tree = marked("A b.\n\nTitle\n\nC d. ¦E f.")
    assert chunks(tree, 4) == ["A b.", "Title\n\nC d.", "E f."]


@pytest.mark.parametrize("max_size", [10, 10**4])
def test_the_text_is_measured_a_fixed_number_of_times(marked, max_size):
    tree, measured = marked("One two three. ¦" * 2000), []
    chunks(tree, max_size, lambda text: measured.append(len(text)) or count_words(text))
    assert sum(measured) <= 5 * len(tree.text)


@pytest.mark.parametrize("max_size", [0, -1, float("nan")])
def test_a_size_that_nothing_fits_is_refused(marked, max_size):
    with pytest.raises(ValueError, match="max_size must be more than 0"):
        chunks(marked("A."), max_size)
