import pytest

from spacy_discodep.trees import coarse_relation
from spacy_discodep.trees.relations import rst_dt_class


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        ("ROOT", "ROOT"),
        ("bg-goal bg-compare", "background"),
        ("elab-enum_member ELAB-ADDITION elaboration-attribute", "elaboration"),
        ("exp-reason", "explain"),
        ("cause result cause-effect", "cause-effect"),
        ("manner-means", "manner-means"),
        ("same-unit Same-Unit", "same-unit"),
        ("joint joint-list", "joint"),
        ("causal-result", "causal"),
    ],
)
def test_scidtb_and_gum_labels_have_a_coarse_class(labels, name):
    assert set(map(coarse_relation, labels.split())) == {name}


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        ("attribution-e attribution-n attribution-negative", "Attribution"),
        ("consequence-n-e consequence-s Cause-Result", "Cause"),
        ("elaboration-object-attribute-e example", "Elaboration"),
        ("Temporal-Same-Time Inverted-Sequence", "Temporal"),
        ("TextualOrganization Textual-Organization", "Textual-Organization"),
        ("Comment-Topic problem-solution-s", "Topic-Comment"),
        ("comment-e", "Evaluation"),
        ("means", "Manner-Means"),
        ("bg-goal", None),
    ],
)
def test_rst_dt_labels_have_a_class(labels, name):
    assert set(map(rst_dt_class, labels.split())) == {name}
