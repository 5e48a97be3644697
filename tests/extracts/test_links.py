"""The links that a tree's arcs imply, their sides, and their records."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep import find_links
from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.extracts.links import make_links
from spacy_discodep.extracts.sides import Candidate
from spacy_discodep.trees.links import LINK_KINDS
from spacy_discodep.trees.signals import Signal

NLP = spacy.blank("en")
IF = "contingency-condition"
LIST = "joint-list"
SAME = "same-unit"


@pytest.fixture
def make_doc(marked):
    """Makes a Doc with no stored links. `markers` maps words to the EDU that they mark."""

    def make(text, heads, relations, markers=(), **fields):
        plain = text.replace("¦", "")
        signals = [
            Signal(plain.index(word), plain.index(word) + len(word), "marker", edu)
            for word, edu in dict(markers).items()
        ]
        return tree_to_doc(
            marked(text, heads, relations, signals=signals, **fields), NLP
        )

    return make


def facts(doc):
    return [
        (record["kind"], record["antecedent"], record["consequent"], record["marker"])
        for record in find_links(doc)
    ]


@pytest.mark.parametrize(
    ("text", "heads", "relations", "markers"),
    [
        ("It burst ¦because it froze.", [0, 0], [None, "causal-cause"], {"because": 1}),
        ("It froze, ¦so it burst.", [0, 0], [None, "causal-result"], {"so": 1}),
        ("It froze, ¦so it burst.", [1, 1], ["causal-cause", None], {"so": 0}),
        ("It froze. ¦Thus, it burst.", [0, 0], [None, "result"], {"Thus": 1}),
    ],
)
def test_one_fact_has_the_same_roles_whichever_unit_is_the_head(
    make_doc, text, heads, relations, markers
):
    [(kind, antecedent, consequent, marker)] = facts(
        make_doc(text, heads, relations, markers)
    )
    assert (kind, marker) == ("cause", *markers)
    assert (antecedent.lower(), consequent.lower()) == ("it froze", "it burst")


def test_a_side_that_is_interrupted_covers_the_other_and_shows_the_gap(make_doc):
    text = "The tenant, ¦if he pays, ¦may stay."
    for head in (0, 2):
        doc = make_doc(text, [0, head, 0], [None, IF, SAME], {"if": 1})
        assert facts(doc) == [("condition", "he pays", "The tenant … may stay", "if")]
        [link] = doc._.disc_links
        assert link.consequent.text == "The tenant, if he pays, may stay"


def test_a_side_has_the_clauses_that_depend_on_it_and_no_others(make_doc):
    text = "We ate, ¦and we left the inn ¦that we liked ¦because it shut."
    relations = [None, LIST, "elaboration-attribute", "causal-cause"]
    doc = make_doc(text, [0, 0, 1, 1], relations, {"because": 3})
    assert facts(doc) == [
        ("cause", "it shut", "and we left the inn that we liked", "because")
    ]


@pytest.mark.parametrize(
    ("text", "heads", "relations"),
    [
        (
            "You win ¦if A holds, ¦B holds, ¦and C holds.",
            [0, 0, 0, 0],
            [None, IF, LIST, LIST],
        ),
        (
            "If A holds, ¦B holds, ¦and C holds, ¦You win.",
            [3, 3, 3, 3],
            [IF, LIST, LIST, None],
        ),
    ],
)
def test_no_condition_of_a_series_lands_in_the_consequent(
    make_doc, text, heads, relations
):
    [(_, antecedent, consequent, _)] = facts(make_doc(text, heads, relations))
    assert antecedent.endswith("A holds, B holds, and C holds")
    assert consequent == "You win"


def test_a_clause_that_goes_on_after_a_condition_is_no_part_of_it(make_doc):
    doc = make_doc(
        "We go ¦if it is dry, ¦and we take food.", [0, 0, 0], [None, IF, LIST]
    )
    assert facts(doc) == [("condition", "if it is dry", "We go", None)]


@pytest.mark.parametrize("head", [1, 2, 3])
def test_a_side_has_the_whole_list_that_it_leads_in_to(make_doc, head):
    text = "If you keep a pet ¦then:\n\n(a) you clean up; and\n\n(b) you pay more."
    doc = make_doc(text, [head, 2, 2, 2], [IF, "organization-preparation", None, LIST])
    [(_, antecedent, consequent, _)] = facts(doc)
    assert antecedent == "If you keep a pet"
    assert consequent == "(a) you clean up; and\n\n(b) you pay more"


@pytest.mark.parametrize("markers", [{}, {"when": 1}, {"except": 1}])
def test_an_exception_is_always_visible_in_the_marker(make_doc, markers):
    doc = make_doc("Stay out ¦except when I call.", [0, 0], [None, IF], markers)
    assert facts(doc) == [("condition", "I call", "Stay out", "except when")]


def test_a_word_that_limits_a_marker_stays_in_the_side(make_doc):
    doc = make_doc("It works ¦only if you push.", [0, 0], [None, IF], {"if": 1})
    assert facts(doc) == [("condition", "only if you push", "It works", "if")]


def test_a_record_has_offsets_and_the_whole_sentences(make_doc):
    text = "It was cold. ¦At night it froze, ¦so it burst. ¦We mopped."
    doc = make_doc(text, [1, 1, 1, 1], [LIST, None, "causal-result", LIST], id="pipes")
    [record] = find_links(doc)
    assert record["context"] == "At night it froze, so it burst."
    assert (record["doc"], record["id"]) == (0, "pipes")
    for side in ("antecedent", "consequent"):
        assert doc.text[record[f"{side}_start"] : record[f"{side}_end"]] == record[side]


def test_links_can_be_chosen_by_kind_and_probability(make_doc):
    doc = make_doc(
        "If it snows, ¦we stop ¦to stay safe.",
        [1, 1, 1],
        [IF, None, "purpose-goal"],
        relation_probabilities=[0.9, 1.0, 0.5],
    )
    assert [link["kind"] for link in find_links([doc], "purpose")] == ["purpose"]
    assert [link["kind"] for link in find_links(doc, min_probability=0.8)] == [
        "condition"
    ]
    with pytest.raises(ValueError, match=r"no kind of link 'causes'.*cause, condition"):
        find_links(doc, "causes")


@given(st.data())
def test_two_sides_lie_apart_or_one_inside_the_other_in_any_tree(marked, data):
    openers = st.sampled_from(["", "and ", "if ", "unless "])
    endings = st.sampled_from([" ", ", ", ". ", ": "])
    pieces = data.draw(st.lists(st.tuples(openers, endings), min_size=2, max_size=7))
    size = len(pieces)
    order = data.draw(st.permutations(range(size)))
    heads = list(range(size))
    for place, edu in enumerate(order[1:], 1):
        heads[edu] = order[data.draw(st.integers(0, place - 1))]
    labels = st.lists(st.sampled_from([IF, LIST, SAME]), min_size=size, max_size=size)
    text = "¦".join(f"{opener}some words{ending}" for opener, ending in pieces)
    tree = marked(text, heads, data.draw(labels))
    edu, other = (data.draw(st.integers(0, size - 1)) for _ in range(2))
    start = tree.edus[edu][0]
    marker = start, tree.text.index(" ", start)
    kind, role = data.draw(st.sampled_from(LINK_KINDS)), data.draw(st.booleans())
    for link in make_links(tree, [Candidate(kind, edu, other, role, marker, 0.5)]):
        first, second = (
            {i for start, end in parts for i in range(start, end)}
            for parts in (link.antecedent_parts, link.consequent_parts)
        )
        assert first and second and first.isdisjoint(second)
