"""A tree that goes out as .rs3 or .rs4, through an editor, and comes back."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

from spacy_discodep.formats import rs3
from spacy_discodep.trees import Tree

TREE = Tree(
    "Rain\n\nWe asked Dr. Lee, who said no. So we left\n\nBo stayed.",
    [(0, 4), (6, 23), (24, 36), (37, 47), (49, 59)],
    [1, 1, 1, 1, 1],
    [
        "organization-heading",
        "ROOT",
        "elaboration-attribute",
        "causal-result",
        "joint-list",
    ],
    sentences=[0, 1, 1, 2, 3],
    paragraphs=[0, 1, 1, 1, 2],
    id="sample",
)


def rstweb(document):
    """Change a file as rstWeb does: it strips each segment's text, and keeps signals."""
    for segment in document.iter("segment"):
        segment.text = segment.text.strip()


def rsttool(document):
    """Change a file as RSTTool does: it keeps each segment's text, but no signals."""
    for signals in document.findall("body/signals"):
        document.find("body").remove(signals)


def saved(tree, editor, texts=(), enhanced=False):
    """Give the tree's file as the editor saves it, with new texts for its first EDUs."""
    document = ElementTree.fromstring(rs3.write(tree, enhanced=enhanced))
    editor(document)
    for segment, text in zip(document.iter("segment"), texts, strict=False):
        segment.text = text
    return ElementTree.tostring(document)


@pytest.mark.parametrize("editor", [rstweb, rsttool])
@pytest.mark.parametrize("unknown", [None, "sentences", "paragraphs"])
@pytest.mark.parametrize("enhanced", [False, True])
def test_sentences_and_paragraphs_outlast_either_editor(
    load, editor, unknown, enhanced
):
    tree = replace(TREE, **{unknown: None}) if unknown else TREE
    again = load(saved(tree, editor, enhanced=enhanced), "rs4" if enhanced else "rs3")
    assert (again.sentences, again.paragraphs) == (tree.sentences, tree.paragraphs)
    assert again.edu_texts == tree.edu_texts and not again.treebank_signals
    assert unknown == "paragraphs" or again.text == tree.text


def test_sentences_outlast_new_boundaries_between_edus(load):
    texts = ["Rain", "We asked Dr. Lee, who said no.", "So", "we left"]
    again = load(saved(TREE, rstweb, texts), "rs3")
    assert (again.text, again.sentences) == (TREE.text, [0, 1, 2, 2, 3])


def test_sentences_are_not_guessed_once_words_have_changed(load):
    with pytest.warns(UserWarning, match=r"sample\.rs3: its words have changed"):
        again = load(saved(TREE, rstweb, ["Much rain"]), "rs3")
    assert again.sentences is again.paragraphs is None


@pytest.mark.parametrize(
    ("label", "count", "multinuclear"),
    [
        ("causal-cause", 32, "adversative-contrast"),
        ("bg-goal", 25, "joint"),
        ("invented", 1, None),
    ],
)
def test_the_whole_set_of_the_labels_is_declared(label, count, multinuclear):
    tree = Tree("a b", [(0, 1), (2, 3)], [0, 0], ["ROOT", label])
    declared = ElementTree.fromstring(rs3.write(tree)).iter("rel")
    types = {rel.get("name"): rel.get("type") for rel in declared}
    assert (len(types), types[label]) == (count, "rst")
    assert multinuclear is None or types[multinuclear] == "multinuc"
