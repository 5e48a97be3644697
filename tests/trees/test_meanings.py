import re

import pytest

from spacy_discodep.trees.meanings import meaning_of


def test_every_documented_relation_has_a_meaning(root):
    page = (root / "docs/relations.md").read_text("utf-8")
    labels = re.findall(r"^\| `([\w-]+)` \|", page, re.MULTILINE)
    assert len(labels) >= 57
    assert [label for label in labels if not meaning_of(label)] == []


@pytest.mark.parametrize(
    ("label", "meaning"),
    [
        ("Joint-List", "is a parallel item"),
        ("elaboration-object-attribute-e", "adds detail"),
        ("Temporal", "gives the time"),
        ("mine", None),
    ],
)
def test_labels_of_rst_dt_and_in_any_case_are_known(label, meaning):
    assert meaning_of(label) == meaning
