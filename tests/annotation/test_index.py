import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_discodep.annotation import storage

VOCAB = spacy.blank("en").vocab


def chain(size):
    doc = Doc(VOCAB, words=["a"] * size)
    doc._.edus = [doc[i : i + 1] for i in range(size)]
    doc._.disc_heads = [0, *range(size - 1)]
    return doc


def shape(doc):
    return [
        (edu._.disc_depth, [child.start for child in edu._.disc_children])
        for edu in doc._.edus
    ]


@pytest.mark.parametrize("load", [lambda doc: doc, Doc.copy], ids=["made", "loaded"])
def test_walking_the_whole_tree_reads_each_edu_a_few_times(load, monkeypatch):
    doc, reads = load(chain(500)), []
    read = storage.read_edu
    monkeypatch.setattr(storage, "read_edu", lambda *at: reads.append(0) or read(*at))
    assert shape(doc)[-2:] == [(498, [499]), (499, [])]
    assert all(len(doc[-2:-1]._.disc_subtree) == 2 for _ in range(500))
    assert len(reads) < 12 * 500


def replace_group(doc, last):
    doc.spans["edus"] = [*doc._.edus[:2], last]


def set_item(doc, last):
    doc.spans["edus"][2] = last


def load_bytes(doc, last):
    other = doc.spans["edus"].copy()
    other[2] = last
    doc.spans["edus"].from_bytes(other.to_bytes())


def assign_head(doc, last):
    last._.disc_head = doc[:1]


@pytest.mark.parametrize("edit", [replace_group, set_item, load_bytes, assign_head])
def test_children_follow_every_edit(edit):
    for doc in (chain(3), chain(3).copy()):
        assert shape(doc) == [(0, [1]), (1, [2]), (2, [])]
        edit(doc, Span(doc, 2, 3, kb_id="-2"))
        assert shape(doc) == [(0, [1, 2]), (1, []), (1, [])]


@pytest.mark.parametrize("method", ["append", "extend", "__iadd__"])
def test_children_follow_an_added_edu(method):
    doc = chain(3)
    *first, last = doc._.edus
    doc.spans["edus"] = first
    assert shape(doc) == [(0, [1]), (1, [])]
    getattr(doc.spans["edus"], method)(last if method == "append" else [last])
    assert shape(doc) == shape(chain(3))


def test_threads_see_the_same_children():
    doc = chain(200).copy()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shape, [doc] * 4)) == [shape(chain(200))] * 4


def test_the_index_is_not_saved_and_keeps_no_doc_alive():
    doc = chain(3).copy()
    saved = doc.to_bytes()
    shape(doc)
    assert doc.to_bytes() == saved
    group, alive = doc.spans["edus"], weakref.ref(doc)
    del doc
    gc.collect()
    assert group.index and alive() is None
