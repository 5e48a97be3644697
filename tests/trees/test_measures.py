"""The measures against their definitions, written out naively."""

from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.trees import measures


@st.composite
def forests(draw):
    order = draw(st.permutations(range(draw(st.integers(1, 9)))))
    heads = {
        edu: draw(st.sampled_from([*order[:i], *order[:i], edu, None]))
        for i, edu in enumerate(order)
    }
    return [heads[edu] for edu in sorted(heads)]


def path_up(heads, edu):
    head = heads[edu]
    return [edu] if head in (None, edu) else [edu, *path_up(heads, head)]


@given(forests())
def test_longest_path_counts_edus(heads):
    paths = [path_up(heads, edu) for edu in range(len(heads))]
    assert measures.longest_path(heads) == max(map(len, paths))


@given(forests())
def test_gap_degree_counts_the_holes_in_a_subtree(heads):
    edus = range(len(heads))
    below = [[e for e in edus if head in path_up(heads, e)] for head in edus]
    gaps = [sum(e + 1 not in subtree for e in subtree[:-1]) for subtree in below]
    assert measures.gap_degree(heads) == max(gaps)


@given(forests())
def test_edge_degree_counts_the_components_that_an_arc_passes_over(heads):
    degrees = [0]
    for edu, head in enumerate(heads):
        if head is not None:
            inside = range(min(edu, head) + 1, max(edu, head))
            cut = [h if h in inside else None for h in heads]
            tops = {path_up(cut, other)[-1] for other in inside}
            degrees.append(sum(head not in path_up(heads, top) for top in tops))
    assert measures.edge_degree(heads) == max(degrees)


def test_only_a_units_second_outside_head_is_a_violation():
    assert measures.count_violations([0, 0, 1, 2], [0, 0, 1, 1]) == 0
    assert measures.count_violations([0, 1, 0, 0, None], [0, 0, 1, 1, 1]) == 2
