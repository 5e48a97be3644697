"""What each format writes, and that it reads back the same where it can be read."""

import json
import re
from dataclasses import replace
from itertools import accumulate

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from spacy_discodep.trees import Tree, TreeError
from spacy_discodep.trees.brackets import complete
from spacy_discodep.trees.tree import number_units

WORDS = st.text('aé🦉0_#|=:"\\&<>\ufeff', min_size=1) | st.sampled_from(["ROOT", "\\s"])
SPACES = st.text(" \t\r\n\x0c\x85\xa0\u2028", max_size=3)
LABELS = [None, "joint", "elab-enum_member", "CAUSE", "same unit", "x_r", "x_m", "因果"]


@st.composite
def trees(draw, exact_spacing):
    """Forests with crossing arcs and missing heads, with and without units."""
    n = draw(st.integers(1, 6))
    order = draw(st.permutations(range(n)))
    heads = [
        draw(st.sampled_from([*order[: order.index(i) + 1], None])) for i in range(n)
    ]
    relations = [
        None if head is None else "ROOT" if head == i else draw(st.sampled_from(LABELS))
        for i, head in enumerate(heads)
    ]
    has_sentences, has_paragraphs = draw(st.booleans()), draw(st.booleans())
    breaks = [draw(st.integers(0, 2)) for _ in range(n)]
    pieces, all_words = [], []
    for i in range(n):
        if has_paragraphs and breaks[i] == 2:
            gap = "\n\n" + (draw(SPACES) if exact_spacing else "")
        else:
            gap = draw(SPACES) if exact_spacing else " "
        space = draw(SPACES) if exact_spacing else " "
        words = draw(st.lists(WORDS, min_size=1, max_size=3))
        pieces += [gap if i else "", space.join(words)]
        all_words += words
    # More words of underscores might make a masked text, which is refused.
    assume(sum("_" in word and not re.search("[aé0]", word) for word in all_words) < 3)
    offsets = list(accumulate(map(len, pieces)))
    return Tree(
        "".join(pieces),
        list(zip(offsets[::2], offsets[1::2], strict=True)),
        heads,
        relations,
        number_units(b > 0 for b in breaks) if has_sentences else None,
        number_units(b > 1 for b in breaks) if has_paragraphs else None,
        id="sample",
    )


@pytest.mark.parametrize("extension", ["dep", "rsd"])
@given(tree=trees(exact_spacing=False))
def test_plainly_spaced_trees_read_back_the_same(dump, load, extension, tree):
    assert load(dump(tree, extension), extension) == tree


@pytest.mark.parametrize("extension", ["conllu", "jsonl"])
@given(forest=st.lists(trees(exact_spacing=True), min_size=1, max_size=2))
def test_any_spacing_reads_back_the_same(dump, load_all, extension, forest):
    assert (
        load_all("".join(dump(tree, extension) for tree in forest), extension) == forest
    )


@st.composite
def constituent_trees(draw):
    """Projective trees with any nuclearity and order, made by joining neighbours."""
    tree = draw(trees(exact_spacing=False))
    n = len(tree)
    tops, heads = list(range(n)), list(range(n))
    relations, nuclei, order = ["ROOT"] * n, [False] * n, [0] * n
    for step in range(1, n):
        i = draw(st.integers(0, len(tops) - 2))
        edu = tops.pop(i + draw(st.booleans()))
        heads[edu], relations[edu] = (
            tops[i],
            draw(st.sampled_from(LABELS[:3] + LABELS[-4:])),
        )
        nuclei[edu], order[edu] = draw(st.booleans()), step // 2
    fields = {"multinuclear": nuclei, "attachments": order}
    return complete(replace(tree, heads=heads, relations=relations, **fields))


@pytest.mark.parametrize("extension", ["rs3", "dis", "jsonl"])
@given(tree=constituent_trees())
def test_constituents_read_back_the_same(dump, load, extension, tree):
    again = complete(load(dump(tree, extension), extension))
    for name in ("edu_texts", "heads", "relations", "multinuclear", "attachments"):
        assert getattr(again, name) == getattr(tree, name)
    assert extension == "dis" or again == tree


def line_up(heads, **fields):
    """Give a tree with these heads, in which each EDU is one letter."""
    edus = [(2 * i, 2 * i + 1) for i in range(len(heads))]
    names = ["ROOT" if head == i else "x" for i, head in enumerate(heads)]
    names = [None if head is None else names[i] for i, head in enumerate(heads)]
    return Tree(" ".join("a" * len(heads)), edus, heads, names, id="sample", **fields)


@pytest.mark.parametrize("extension", ["rsd", "conllu", "rs3"])
def test_a_satellite_with_a_multinuclear_label_stays_a_satellite(dump, load, extension):
    fields = {"multinuclear": [False, False, True, False], "attachments": [2, 0, 1, 3]}
    again = load(dump(line_up([1, 1, 1, 1], **fields), extension), extension)
    assert {name: getattr(again, name) for name in fields} == fields


@pytest.mark.parametrize("extension", ["rsd", "conllu"])
def test_heights_by_the_rule_are_not_read_back_as_annotation(dump, load, extension):
    assert load(dump(line_up([1, 1, 1]), extension), extension).attachments is None


@pytest.mark.parametrize("extension", ["rs3", "dis"])
@pytest.mark.parametrize("heads", [[0, 0, 0, 1], [2, 1, 1]])
def test_crossing_arcs_are_refused_as_constituents(dump, extension, heads):
    with pytest.raises(TreeError, match=r"arcs cross among EDUs .* not projective"):
        dump(line_up(heads), extension)


def test_only_rs3_holds_a_title_and_several_trees(dump, load):
    tree = line_up([None, 1, 1, 4, 4])
    assert load(dump(tree, "rs3"), "rs3") == tree
    with pytest.raises(TreeError, match="one whole tree, but EDUs 1 and 2"):
        dump(tree, "dis")


@pytest.mark.parametrize("extension", ["rs3", "dis"])
def test_a_tree_thousands_of_levels_deep_is_written(dump, load, extension):
    tree = line_up([0, *range(1500)])
    assert load(dump(tree, extension), extension) == tree


def test_dis_marks_only_the_breaks_between_paragraphs(dump, load):
    tree = line_up([0, 0, 0], sentences=[0, 1, 2], paragraphs=[0, 0, 1])
    assert re.findall("<.>", dump(tree, "dis")) == ["<P>"]
    assert load(dump(tree, "dis"), "dis").paragraphs == [0, 0, 1]


def test_a_character_that_xml_lacks_is_refused(dump):
    with pytest.raises(TreeError, match=r"\\x07"):
        dump(pair("Ring", " ", "\a"), "rs3")


WRITERS = ["dep", "rsd", "conllu", "jsonl"]


def pair(first, gap, second, relation="cause"):
    """Give a tree of two EDUs, of which the second depends on the first."""
    start = len(first + gap)
    edus = [(0, len(first)), (start, start + len(second))]
    return Tree(first + gap + second, edus, [0, 0], ["ROOT", relation], id="sample")


@pytest.mark.parametrize("extension", WRITERS)
@pytest.mark.parametrize(
    "tree",
    [
        pair("我们留在家里，", "", "因为外面下雨了。"),
        pair("我们 留在 家里 ，", " ", "因为 外面 下雨 了 。"),
        pair("We wrote 雨", " ", "because it rained."),
    ],
    ids=["unspaced", "split into words", "quoted in English"],
)
def test_chinese_neither_gains_nor_loses_spaces(dump, load, extension, tree):
    assert load(dump(tree, extension), extension) == tree


def test_rsd_turns_tabs_and_line_breaks_into_spaces(dump, load):
    text = dump(pair("We\tleft", "\n", "as it\r\nrained."), "rsd")
    assert load(text, "rsd").text == "We left as it rained."


@pytest.mark.parametrize(
    ("extension", "tree"),
    [
        ("dep", pair("Type", " ", "<P> here.")),
        ("rsd", pair("We left", " ", "early.", "a\tb")),
        ("conllu", pair("We left", " ", "early.", "a:b")),
        ("dis", pair("We left", " ", "early.", "a(b)")),
        ("dis", pair("We left", " ", "early_!)")),
        ("rs3", pair("We left", " ", "early.", "span")),
    ],
)
def test_what_would_be_misread_is_refused(dump, extension, tree):
    with pytest.raises(TreeError, match=r"EDU 2 .* JSONL"):
        dump(tree, extension)


def test_a_record_has_the_documented_fields(dump):
    tree = replace(pair("Go", " ", "now."), sentences=[0, 0], probabilities=[1.0, 0.5])
    keys = ["start", "end", "head", "relation", "probability", "sentence"]
    rows = [[0, 2, 0, "ROOT", 1.0, 0], [3, 7, 0, "cause", 0.5, 0]]
    assert json.loads(dump(tree, "jsonl")) == {
        "id": "sample",
        "text": "Go now.",
        "edus": [dict(zip(keys, row, strict=True)) for row in rows],
    }


@pytest.mark.parametrize(
    "tree",
    [
        Tree(" Go.\n", [(1, 4)], [0], ["ROOT"], probabilities=[0.25], id="a"),
        Tree("\n", [], [], [], id="no words"),
    ],
)
def test_jsonl_keeps_probabilities_outer_space_and_empty_documents(dump, load, tree):
    assert load(dump(tree, "jsonl"), "jsonl") == tree


def test_the_conllu_library_reads_our_conllu(dump, load, samples):
    library = pytest.importorskip("conllu")
    first, _ = library.parse(dump(load(samples["conllu"], "conllu"), "conllu"))
    assert first.metadata["text"] == "When it rained, Zoë left."
    assert first[0]["misc"] == {"Discourse": "circumstance:1->2:0", "Seg": "B-seg"}


@pytest.mark.parametrize(
    ("relation", "label"),
    [
        ("joint-list", "joint-list_m"),
        ("adversative-contrast", "adversative-contrast_m"),
        ("Same-Unit", "Same-Unit_m"),
        ("joint", "joint_m"),
        ("contrast", "contrast_r"),
        ("elab-addition", "elab-addition_r"),
    ],
)
def test_predicted_labels_get_their_nuclearity_in_rsd(dump, relation, label):
    assert f"\t{label}\t" in dump(pair("We left", " ", "early.", relation), "rsd")


def test_the_nuclearity_that_a_treebank_states_reaches_rsd(dump, load, samples):
    tree = load(samples["rs3"].replace("joint", "Liste"), "rs3")
    assert "\tListe_m\t" in dump(tree, "rsd")
