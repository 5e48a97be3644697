"""What is written reads back the same."""

from dataclasses import replace
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.formats import conllu, jsonl, rsd, scidtb
from spacy_discodep.trees import Tree, TreeError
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
    pieces = []
    for i in range(n):
        if has_paragraphs and breaks[i] == 2:
            gap = "\n\n" + (draw(SPACES) if exact_spacing else "")
        else:
            gap = draw(SPACES) if exact_spacing else " "
        space = draw(SPACES) if exact_spacing else " "
        words = draw(st.lists(WORDS, min_size=1, max_size=3))
        pieces += [gap if i else "", space.join(words)]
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


@pytest.mark.parametrize(("module", "extension"), [(scidtb, "dep"), (rsd, "rsd")])
@given(tree=trees(exact_spacing=False))
def test_plainly_spaced_trees_read_back_the_same(load, module, extension, tree):
    assert load(module.write(tree), extension) == tree


@pytest.mark.parametrize(
    ("module", "extension"), [(conllu, "conllu"), (jsonl, "jsonl")]
)
@given(forest=st.lists(trees(exact_spacing=True), min_size=1, max_size=2))
def test_any_spacing_reads_back_the_same(load_all, module, extension, forest):
    assert load_all("".join(map(module.write, forest)), extension) == forest


WRITERS = [(scidtb, "dep"), (rsd, "rsd"), (conllu, "conllu"), (jsonl, "jsonl")]


def pair(first, gap, second, relation="cause"):
    start = len(first + gap)
    edus = [(0, len(first)), (start, start + len(second))]
    return Tree(first + gap + second, edus, [0, 0], ["ROOT", relation], id="sample")


@pytest.mark.parametrize(("module", "extension"), WRITERS)
@pytest.mark.parametrize(
    "tree",
    [
        pair("我们留在家里，", "", "因为外面下雨了。"),
        pair("我们 留在 家里 ，", " ", "因为 外面 下雨 了 。"),
        pair("We wrote 雨", " ", "because it rained."),
    ],
    ids=["unspaced", "split into words", "quoted in English"],
)
def test_chinese_neither_gains_nor_loses_spaces(load, module, extension, tree):
    assert load(module.write(tree), extension) == tree


def test_rsd_turns_tabs_and_line_breaks_into_spaces(load):
    text = rsd.write(pair("We\tleft", "\n", "as it\r\nrained."))
    assert load(text, "rsd").text == "We left as it rained."


@pytest.mark.parametrize(
    ("module", "tree"),
    [
        (scidtb, pair("Type", " ", "<P> here.")),
        (rsd, pair("We left", " ", "early.", "a\tb")),
        (conllu, pair("We left", " ", "early.", "a:b")),
    ],
)
def test_what_would_be_misread_is_refused(module, tree):
    with pytest.raises(TreeError, match=r"EDU 2 .* JSONL"):
        module.write(tree)


def test_a_record_has_the_documented_fields():
    tree = replace(pair("Go", " ", "now."), sentences=[0, 0], probabilities=[1.0, 0.5])
    keys = ["start", "end", "head", "relation", "probability", "sentence"]
    rows = [[0, 2, 0, "ROOT", 1.0, 0], [3, 7, 0, "cause", 0.5, 0]]
    assert jsonl.to_record(tree) == {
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
def test_jsonl_keeps_probabilities_outer_space_and_empty_documents(load, tree):
    assert load(jsonl.write(tree), "jsonl") == tree


def test_the_conllu_library_reads_our_conllu(load, samples):
    library = pytest.importorskip("conllu")
    first, _ = library.parse(conllu.write(load(samples["conllu"], "conllu")))
    assert first.metadata["text"] == "When it rained, Zoë left."
    assert first[0]["misc"] == {"Discourse": "circumstance:1->2:0"}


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
def test_predicted_labels_get_their_nuclearity_in_rsd(relation, label):
    assert f"\t{label}\t" in rsd.write(pair("We left", " ", "early.", relation))


def test_a_treebanks_own_nuclearity_reaches_rsd(load, samples):
    tree = load(samples["rs3"].replace("joint", "Liste"), "rs3")
    assert "\tListe_m\t" in rsd.write(tree)
