"""The untidy corners of .rs3 and .dis."""

import pytest

from spacy_discodep.formats import read
from spacy_discodep.trees import TreeError


def rs3(*nodes, **relations):
    """Give XML for nodes like "ID TEXT_OR_TYPE [PARENT RELATION]", and relations' types."""
    xml = [
        f'<rel name="{name}" type="{type}"/>'
        for name, types in relations.items()
        for type in types.split()
    ]
    for node in nodes:
        id, content, *link = node.split(" ")
        attributes = ' parent="{}" relname="{}"'.format(*link) if link else ""
        if content in ("span", "multinuc"):
            xml.append(f'<group id="{id}" type="{content}"{attributes}/>')
        else:
            xml.append(f'<segment id="{id}"{attributes}>{content}</segment>')
    return f"<rst>{''.join(xml)}</rst>"


def test_a_title_outside_the_tree_has_no_head(load):
    tree = load(rs3("1 Title", "2 a", "3 b 2 cause"), "rs3")
    assert (tree.heads, tree.relations) == ([None, 1, 1], [None, "ROOT", "cause"])


def test_a_lone_segment_is_a_root(load):
    assert load(rs3("1 a"), "rs3").heads == [0]


def test_unconnected_trees_give_several_roots(load):
    tree = load(rs3("1 a", "2 b 1 cause", "3 c 4 cause", "4 d"), "rs3")
    assert tree.heads == [0, 0, 3, 3]


@pytest.mark.parametrize(
    "relations",
    [
        {"list": "multinuc", "contrast": "rst"},
        {"LIST": "multinuc", "contrast": "rst multinuc"},
        {"list": "rst multinuc", "contrast": "rst multinuc"},
        {},
    ],
)
def test_a_multinuclear_group_may_have_a_satellite(load, relations):
    nodes = ["1 a 9 contrast", "2 b 9 list", "3 c 9 list", "9 multinuc"]
    tree = load(rs3(*nodes, **relations), "rs3")
    assert (tree.heads, tree.multinuclear) == ([1, 1, 1], [False, False, True])


def test_groups_with_one_child_or_none_are_passed_through(load):
    nodes = ["1 a", "2 b 7 list", "7 multinuc 8 span", "8 span 1 cause", "9 span"]
    tree = load(rs3(*nodes), "rs3")
    assert (tree.heads, tree.relations) == ([0, 0], ["ROOT", "cause"])


@pytest.mark.parametrize(
    ("convention", "heads"),
    [("li", [0, 0, 0]), ("chain", [0, 0, 1]), ("hirao", [0, 1, 2])],
)
def test_an_empty_nucleus_is_left_out(load, convention, heads):
    nodes = ["1  9 list", "2 a 9 list", "3 b 9 list", "4 c 9 list", "9 multinuc"]
    assert load(rs3(*nodes), "rs3", convention=convention).heads == heads


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "windows-1252", "UTF-16"])
def test_xml_is_read_in_the_encoding_that_it_declares(load, samples, encoding):
    data = samples["rs3"].replace("UTF-8", encoding).encode(encoding)
    assert load(data, "rs3") == load(samples["rs3"], "rs3")


@pytest.mark.parametrize("encoding", ["GB2312", "no-such-encoding"])
def test_an_unreadable_encoding_gives_our_error(load, samples, encoding):
    with pytest.raises(TreeError, match="declares an encoding"):
        load(samples["rs3"].replace("UTF-8", encoding), "rs3")


@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY e "x">]', '[<!ENTITY e SYSTEM "{}">]', 'SYSTEM "{}"']
)
def test_entities_are_neither_expanded_nor_fetched(load, tmp_path, doctype):
    other = tmp_path / "other.dtd"
    other.write_text('<!ENTITY e "x">')
    with pytest.raises(TreeError, match="entity"):
        load(f"<!DOCTYPE rst {doctype.format(other)}>{rs3('1 &e;')}", "rs3")


def test_xml_escapes_are_read(load):
    assert load(rs3("1 R&amp;D&#233;"), "rs3").text == "R&Dé"


def test_a_bare_ampersand_is_text(root):
    [tree] = read(root / "tests/cases/formats/ampersand.rs3")
    assert tree.text == "The R&D unit closed because salt & fuel cost too much."


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_escapes_beside_a_bare_ampersand_are_still_read(load, encoding):
    xml = rs3("1 é&Q&A;&amp;&#233;&nbsp;<![CDATA[&]]>")
    assert load(xml.encode(encoding), "rs3").text == "é&Q&A;&é&nbsp;&"


def test_text_after_the_end_is_left_out_with_a_warning(root):
    with pytest.warns(UserWarning, match=r"stray-line\.rs3: line 9 "):
        [tree] = read(root / "tests/cases/formats/stray-line.rs3")
    assert tree.heads == [0, 0]


def test_a_second_tree_after_the_end_is_an_error(load):
    with pytest.raises(TreeError, match="junk after"):
        load(rs3("1 a") + rs3("1 b"), "rs3")


def test_only_lis_convention_has_an_order_of_attachment(load, samples):
    assert load(samples["dis"], "dis").attachments == [1, 0, 2]
    assert load(samples["dis"], "dis", convention="chain").attachments is None


def test_dis_text_is_opaque(load, samples):
    text = "a :) (leaf 9) ((b_!c //TT_ERR"
    tree = load(samples["dis"].replace("Bo stayed .", text), "dis")
    assert tree.edu_texts[2] == text


@pytest.mark.parametrize("convention", ["li", "chain", "hirao"])
def test_trees_thousands_of_levels_deep_load(load, convention):
    n = 3000
    xml = rs3("1 a", *(f"{i + 1} a {i} cause" for i in range(1, n)))
    brackets = "".join(
        f"( Satellite (span {i} {n}) (rel2par cause) "
        f"( Nucleus (leaf {i}) (rel2par span) (text _!a_!) )"
        for i in range(1, n + 1)
    )
    for content, extension in [(xml, "rs3"), (brackets + ")" * n, "dis")]:
        tree = load(content, extension, convention=convention)
        assert tree.heads == [0, *range(n - 1)]
