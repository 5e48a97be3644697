"""Parsing documents that have markup."""

import pytest
import spacy
from spacy.tokens import Span

from spacy_discodep import chunk, summarize
from spacy_discodep.annotation.blocks import read_outline
from spacy_discodep.annotation.convert import doc_to_tree
from spacy_discodep.decoding import documents as inference
from spacy_discodep.trees.blocks import LEAVES, edu_ranges


@pytest.fixture(scope="module")
def load(tiny_weights):
    def load(markup="markdown", *before, **settings):
        nlp = spacy.blank("en")
        for name in before:
            nlp.add_pipe(name)
        config = {"pretrained": tiny_weights, "markup": markup, **settings}
        nlp.add_pipe("discourse_parser", config=config)
        return nlp

    return load


@pytest.fixture(scope="module")
def nlp(load):
    return load()


@pytest.fixture(scope="module")
def guide(root):
    return (root / "tests/cases/markup/guide.md").read_text("utf-8")


def check(doc, markup="markdown"):
    """All that is promised of any document, whatever the model predicts."""
    tree, outline = doc_to_tree(doc), read_outline(doc, markup)
    assert list(tree.blocks) == outline.blocks
    assert doc._.disc_tree is not None or not doc.text.strip()
    assert None not in [*tree.relations, *doc._.disc_probs, *doc._.disc_rel_probs]
    starts = [start for start, _ in tree.edus]
    assert {block.start for block in tree.blocks} <= set(starts)
    assert not any(a < start < b for a, b in outline.unbreakable for start in starts)
    leaves = {i for i, edu in enumerate(doc._.edus) if edu._.disc_block in LEAVES}
    assert not leaves & set(tree.heads) or len(leaves) == len(tree)
    for block, inside in edu_ranges(tree.blocks, tree.edus):
        exits = [i for i in inside if tree.heads[i] not in inside or tree.heads[i] == i]
        assert len(exits) == 1 or leaves.issuperset(inside), block
    return tree


@pytest.mark.parametrize(
    "before", [[], ["sentencizer"], ["edu_segmenter", "edu_cluster_tagger"]]
)
def test_a_guide_has_leaves_and_headings(load, guide, before):
    nlp = load("markdown", *before)
    check(nlp("~~~\nonly code"))
    doc = nlp(guide)
    check(doc)
    kinds = [edu._.disc_block for edu in doc._.edus]
    assert [kind for kind in kinds if kind in LEAVES] == [
        "other",
        "other",
        "code",
        "other",
        "table",
    ]
    headings = ["Sourdough log", "Feeding", "When it smells of acetone"]
    assert (
        doc._.edus[-1]._.disc_headings == chunk(doc, 20)[-1]._.disc_headings == headings
    )


@pytest.mark.parametrize("decoder", ["hierarchical", "eisner", "right-branching"])
@pytest.mark.parametrize("is_long", [False, True])
def test_a_nested_item_hangs_below_its_parent(
    load, guide, monkeypatch, decoder, is_long
):
    if is_long:
        monkeypatch.setattr(inference, "EXACT_EDUS", 6)
        monkeypatch.setattr(inference, "BLOCK_EDUS", 3)
    doc = load(decoder=decoder)(guide * 2)
    check(doc)
    for rye in (token for token in doc if token.text == "Rye"):
        parent = doc[rye.i - 5 : rye.i - 2]
        assert parent.text == ". Add flour"
        assert any(rye._.edu in edu._.disc_subtree for edu in parent._.edus)


def test_line_ends_and_hidden_text_do_not_change_the_tree(nlp, guide):
    other = "\ufeff" + guide.replace("\n", "\r\n").replace("loaf init", "if, so. But")
    assert nlp(other)._.disc_probs == nlp(guide)._.disc_probs


def test_marks_stay_with_their_words(load):
    doc = load("markdown", "sentencizer")(
        "1. Go. **Stay.** [So. Far](a) `b`.\n> Ah.\n> Boo."
    )
    check(doc)
    starts = {edu.start_char for edu in doc._.edus}
    assert {doc.text.index(mark) for mark in ("**S", "[So", "> A", "> B")} <= starts
    assert doc._.edus[0].text.startswith("1. Go")


def test_a_replys_summary_has_only_the_reply(load, root):
    doc = load("email")((root / "tests/cases/markup/reply.txt").read_text("utf-8"))
    check(doc, "email")
    assert doc[:]._.disc_root._.disc_block == "paragraph"
    assert " ".join(span.text for span in summarize(doc)) == (
        "We can deliver on Friday, provided that the yard is open. "
        "The driver will ring before he sets off."
    )


def test_layout_spans_need_no_separator(load):
    nlp = load("layout")
    doc = nlp.make_doc("Tides TABLE Low Page")
    labels = ["section_header", "table", "list_item", "page_footer"]
    doc.spans["layout"] = [Span(doc, i, i + 1, label) for i, label in enumerate(labels)]
    check(nlp(doc), "layout")
    assert [edu._.disc_block for edu in doc._.edus] == [
        "heading",
        "table",
        "item",
        "other",
    ]


@pytest.mark.parametrize("architecture", ["CRFAutoencoder", "VariationalDMV"])
def test_an_untrained_model_without_levels_keeps_the_structure(
    architecture, tiny_encoder, train, guide
):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    source = {"@misc": "spacy-discodep.sentence_edus.v1"}
    nlp.add_pipe("edu_segmenter", config={"source": source, "markup": "markdown"})
    nlp.add_pipe("edu_cluster_tagger")
    tok2vec = {
        "@architectures": "spacy-discodep.FrozenTransformer.v1",
        "name": str(tiny_encoder),
    }
    model = {"@architectures": f"spacy-discodep.{architecture}.v1", "tok2vec": tok2vec}
    model |= {"n_clusters": 4, "width": 8, "levels": []}
    nlp.add_pipe("discourse_parser", config={"model": model, "markup": "markdown"})
    nlp.config["initialize"]["components"]["edu_cluster_tagger"] = {"n_clusters": 4}
    train(nlp, steps=0)
    check(nlp(guide))
    with nlp.select_pipes(enable=["sentencizer", "edu_segmenter"]):
        assert nlp(guide)._.edus[0]._.disc_block == "other"


def test_given_edus_are_kept_across_blocks(nlp):
    doc = nlp.make_doc("<hr>\n\nOne two\n\n- three\n\n~~~\na b\n~~~")
    two, b = (next(t.i for t in doc if t.text == word) for word in ("two", "b"))
    doc._.edus = edus = [doc[:two], doc[two:b], doc[b:]]
    assert [edu.text for edu in nlp(doc)._.edus] == [edu.text for edu in edus]
    assert doc._.disc_tree is not None and doc._.disc_heads[2] != 2


def test_heads_are_kept_around_leaves(load, guide):
    nlp = load(keep_heads=True)
    doc = nlp(guide)
    before = doc_to_tree(doc)
    assert check(nlp(doc)).heads == before.heads
    last = len(before) - 1
    doc._.disc_heads = [last, *[None] * (last - 1), last]
    assert nlp(doc)._.disc_heads[::last] == [last, last]
    doc._.disc_heads = [*[None] * last, 0]
    with pytest.raises(ValueError, match="can't be a head"):
        nlp(doc)


def test_commonmark_examples_give_trees(nlp, commonmark):
    for text, _ in commonmark[::5]:
        assert check(nlp(text)).text == text


def test_handbook_pages_give_trees(nlp, treebanks):
    pages = sorted(treebanks.glob("texts/handbook/**/*.md"))[::50]
    if not pages:
        pytest.skip("needs texts/handbook beside the treebanks")
    for page in pages:
        check(nlp(page.read_text("utf-8")))
