"""Learning links, and scoring them."""

from dataclasses import replace

import pytest
import spacy
from spacy.training import Example

from spacy_discodep import find_links
from spacy_discodep.annotation.convert import doc_to_tree, tree_to_doc
from spacy_discodep.training.link_scoring import count_links
from spacy_discodep.trees.links import Link


@pytest.fixture(scope="module")
def linked(marked):
    """Trees whose links their arcs don't imply: one marked, one unmarked, and none."""
    return [
        marked(
            "We ran ¦when it fell.", links=[Link("cause", (12, 19), (0, 6), (7, 11))]
        ),
        marked("He came. ¦She left.", links=[Link("contrast", (0, 7), (9, 17))]),
        marked("They sat ¦and we ate.", links=[]),
    ]


def make_parser(tiny_model):
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"model": {**tiny_model, "links": True}})
    return nlp


def facts(nlp, trees):
    return [
        (
            link["doc"],
            link["kind"],
            link["antecedent"],
            link["consequent"],
            link["marker"],
        )
        for link in find_links(nlp.pipe(tree.text for tree in trees))
    ]


def test_a_parser_learns_links_and_keeps_them_through_trees_without_any(
    tiny_model, train, linked, tmp_path
):
    expected = [
        (0, "cause", "it fell", "We ran", "when"),
        (1, "contrast", "He came", "She left", None),
    ]
    nlp = make_parser(tiny_model)
    examples = train(nlp, linked)
    assert facts(nlp, linked) == expected
    assert nlp.evaluate(examples)["link_f"] == 1.0

    unlinked = [tree_to_doc(replace(tree, links=None), nlp) for tree in linked]
    optimizer = nlp.resume_training()
    for _ in range(3):
        nlp.update([Example(nlp.make_doc(d.text), d) for d in unlinked], sgd=optimizer)
    nlp.get_pipe("discourse_parser").add_label("a-new-relation")
    nlp.to_disk(tmp_path)
    assert facts(spacy.load(tmp_path), linked) == expected


def test_a_head_that_never_saw_a_link_leaves_links_to_the_arcs(
    tiny_model, train, trees
):
    nlp = make_parser(tiny_model)
    train(nlp, steps=2)
    assert doc_to_tree(nlp(trees[0].text)).links is None


@pytest.mark.parametrize(
    ("kind", "found", "right"),
    [
        ("cause", [((0, 2), (16, 19))], 1),
        ("cause", [((16, 19), (0, 2))], 0),
        ("contrast", [((16, 19), (0, 2))], 1),
        ("cause", [((0, 2), (3, 6))], 0),
        ("cause", [((0, 2), (16, 19)), ((3, 6), (12, 14))], 1),
        # A side doesn't have the words of one that is set inside it.
        ("cause", [((0, 20), (3, 6))], 0),
    ],
)
def test_a_link_is_right_if_each_side_overlaps_that_of_its_role(
    marked, kind, found, right
):
    gold = marked("We ran ¦when it fell.", links=[Link(kind, (0, 6), (12, 19))])
    predicted = replace(gold, links=[Link(kind, *sides) for sides in found])
    counts = count_links([(predicted, gold)])["all"]
    assert (counts.tp, counts.fp, counts.fn) == (right, len(found) - right, 1 - right)
