import pytest

from spacy_discodep.trees.constituents import Constituent, to_dependencies

# EDU 0 is the nucleus of a list of ((1 and 2), 3, 4), to which 5 is a satellite.
NODES = [
    Constituent(None, None, True, edu=0),
    Constituent(0, "cause", False),
    Constituent(1, "list", True, edu=4),
    Constituent(1, "list", True),
    Constituent(1, "list", True, edu=3),
    Constituent(3, "joint", True, edu=1),
    Constituent(3, "joint", True, edu=2),
    Constituent(1, "comment", False, edu=5),
]


@pytest.mark.parametrize(
    ("convention", "heads", "relations"),
    [
        ("li", [0, 1, 1, 1, 1], "cause joint list list comment"),
        ("chain", [0, 1, 1, 3, 1], "cause joint list list comment"),
        ("hirao", [0, 0, 0, 0, 1], "cause cause cause cause comment"),
    ],
)
def test_conventions_differ_only_on_later_nuclei(convention, heads, relations):
    arcs = to_dependencies(NODES, convention)
    assert arcs[0].head == 0
    assert [arcs[edu].head for edu in range(1, 6)] == heads
    assert [arcs[edu].relation for edu in range(1, 6)] == relations.split()


def test_a_satellite_takes_the_place_of_a_nucleus_without_text():
    nodes = [NODES[0], Constituent(0, "cause", False), Constituent(1, "x", False, 1)]
    assert to_dependencies(nodes, "li")[1][:3] == (0, "cause", False)
