from xml.etree import ElementTree

import networkx
import pandas
import pytest
import spacy

from spacy_discodep import chunk, find_arcs, render, summarize

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def doc():
    doc = spacy.blank("en")(
        "We left because it rained, but <b>Ann</b> & Bo\x00 stayed."
    )
    doc._.edus = [doc[:2], doc[2:6], doc[6:]]
    doc._.disc_heads = [0, 0, 0]
    doc._.disc_rels = ["ROOT", "causal-cause", "adversative-contrast"]
    return doc


def test_svg_is_well_formed_and_has_every_edu_and_arc(doc):
    doc._.disc_rels = ["ROOT", "causal-cause", '"><script>']
    svg = ElementTree.fromstring(render(doc))
    texts = ["".join(text.itertext()) for text in svg.iter(f"{SVG}text")]
    assert texts[2::3] == [edu.text.replace("\x00", "\\x00") for edu in doc._.edus]
    assert texts[::3] == doc._.disc_rels
    assert len(svg.findall(f"{SVG}g[@class='arc']")) == 2
    assert svg.find(f"{SVG}g[@class='edu']").get("font-weight") == "bold"


def test_a_notebook_gets_the_picture_or_the_page_in_a_frame(doc):
    assert render(doc)._repr_html_() == render(doc)
    assert render(doc, page=True).startswith("<!doctype html>")
    frame = ElementTree.fromstring(render(doc, page=True)._repr_html_())
    assert frame.get("srcdoc").split() == render(doc, page=True).split()


def test_summary_is_spans_in_text_order_with_their_contrasts(doc):
    assert summarize(doc) == doc._.edus
    with pytest.warns(UserWarning, match="empty.*The shortest has 10 words"):
        assert summarize(doc, max_words=5) == []


@pytest.mark.parametrize(
    ("names", "edus"),
    [([], [1, 2]), (["cause"], [1]), (["Adversative", "ROOT"], [0, 2])],
)
def test_arcs_are_found_by_label_class_or_part(doc, names, edus):
    assert [arc["edu"] for arc in find_arcs(doc, *names)] == edus


@pytest.mark.parametrize(
    "label",
    [
        "causal-result",
        "result",
        "Consequence-s",
        "nonvolitional-result",
        "cause-effect",
    ],
)
def test_asking_for_causes_gives_the_results_too(doc, label):
    doc._.disc_rels = ["ROOT", label, "adversative-contrast"]
    assert [arc["relation"] for arc in find_arcs(doc, "Cause")] == [label]


def test_a_whole_label_gives_causes_without_results(doc):
    doc._.disc_rels = ["ROOT", "causal-cause", "causal-result"]
    assert [arc["edu"] for arc in find_arcs(doc, "causal-cause")] == [1]
    assert [arc["edu"] for arc in find_arcs(doc, "result")] == [2]


def test_a_name_that_matches_nothing_warns_and_lists_the_labels(doc):
    with pytest.warns(UserWarning, match="'cau'.*adversative-contrast, causal-cause"):
        assert find_arcs(doc, "cau") == []


def test_a_query_chooses_what_a_summary_keeps():
    doc = spacy.blank("en")("Wasps make paper. Bees make honey in the hive.")
    doc._.edus = [doc[:4], doc[4:]]
    doc._.disc_heads, doc._.disc_rels = [0, 0], ["ROOT", "joint-list"]
    summary = summarize(doc, 6, query="Where is honey made?")
    assert summary == doc._.edus[1:]
    assert summary.text == "[…] Bees make honey in the hive."


def test_whole_sentences_are_one_span_each(doc):
    assert summarize(doc, sentences=True) == [doc[:]]
    with pytest.warns(UserWarning, match="The summary is empty"):
        assert summarize(doc, 5, sentences=True) == []


def test_chunks_are_spans_of_words_or_of_any_size(doc):
    assert [span.text for span in chunk(doc, 5)] == [doc[:6].text, doc[6:].text]
    assert [span.text for span in chunk(doc, 1, size=len)] == [t.text for t in doc]


def test_records_go_into_pandas_and_networkx(doc):
    frame = pandas.DataFrame(find_arcs(iter([doc, doc])))
    assert frame["doc"].tolist() == [0, 0, 1, 1]
    assert frame["head_text"].tolist() == ["We left"] * 4
    graph = networkx.from_pandas_edgelist(frame, "head", "edu", True, networkx.DiGraph)
    assert networkx.is_arborescence(graph)


@pytest.mark.parametrize(
    "function", [render, summarize, find_arcs, lambda doc: chunk(doc, 9)]
)
def test_a_doc_without_a_tree_is_refused_but_an_empty_one_is_not(function):
    nlp = spacy.blank("en")
    with pytest.raises(ValueError, match="no discourse tree"):
        function(nlp("Not parsed."))
    with pytest.raises(TypeError, match="Expected a Doc"):
        function("Only text.")
    assert function(nlp(" ")) == [] or function is render
