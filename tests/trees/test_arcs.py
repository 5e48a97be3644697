from spacy_discodep.trees.arcs import arc_records

HARVEST = (
    "The harvest was poor ¦because the rain ¦that comes in May ¦did not arrive. ¦Odd.",
    [0, 0, 1, 1, 3],
    ["", "causal-cause", "elaboration-attribute", "same-unit", "evaluation-comment"],
)


def test_full_texts_are_whole_statements_less_the_other_end(marked):
    arcs = arc_records(marked(*HARVEST), 0, (), 0)
    assert [(arc["full_text"], arc["head_full_text"]) for arc in arcs] == [
        ("because the rain that comes in May did not arrive.", "The harvest was poor"),
        ("that comes in May", "because the rain did not arrive."),
        ("did not arrive.", "because the rain that comes in May"),
        ("Odd.", "because the rain that comes in May did not arrive."),
    ]


def test_offsets_give_both_ends(marked):
    tree = marked(*HARVEST)
    [arc] = arc_records(tree, 0, ["same-unit"], 0)
    assert tree.text[arc["start"] : arc["end"]] == "did not arrive."
    assert tree.text[arc["head_start"] : arc["head_end"]] == "because the rain"


def test_each_probability_has_its_own_filter(marked):
    tree = marked(
        *HARVEST,
        probabilities=[1, 0.9, 0.9, 0.4, None],
        relation_probabilities=[1, 0.8, 0.2, 0.3, None],
    )
    for bounds, expected in {
        (0.5, 0): [0.8, 0.2, None],
        (0, 0.3): [0.8, 0.3, None],
    }.items():
        arcs = arc_records(tree, 0, (), *bounds)
        assert [arc["relation_probability"] for arc in arcs] == expected
