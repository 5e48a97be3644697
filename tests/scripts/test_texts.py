"""Getting raw texts: their cleaning, their overlap with held-out sets, and their order."""

import json
from collections import Counter

import pytest
import srsly

from spacy_discodep.corpus import write_trees
from spacy_discodep.trees import Tree

TEXTBOOK = """---
title: "Tides"
---

<cnx-pi data-type="cnx.eoc">class="summary"</cnx-pi>

<div data-type="note" markdown="1">
<div data-type="title">
High Water
</div>
A **tide**{: data-type="term" #id-4} rises, as [\\[link\\]](#f1) and [a chart][1] show.

![A beach.](beach.jpg "At noon."){: #f1}

| Hour | Height |
|----------
| 6 | 2 |

</div>

### Review Questions

What is a tide?

[1]: http://example.com/chart
"""
POST = """---
title: Launch
---

We [launched]({{ "/launch/" | url }} "The launch") it.

{% image "a.png"
   "A screen" %}

It *works*.
"""
MEETING = {
    "meeting_transcripts": [
        {"speaker": "Chair", "content": "So , is it a T_V_ {vocalsound} ?"},
        {"speaker": "Clerk", "content": "{vocalsound}"},
        {"speaker": "Clerk", "content": "It's {disfmarker} yes ."},
    ]
}
REVIEW = {
    "nodes": [
        {"ntype": "article-title", "content": "Reviewer response"},
        {"ntype": "p", "content": "The data  are sound."},
        {"ntype": "list", "content": "Add a map.\nCut the rest."},
    ]
}


@pytest.mark.parametrize(
    ("reader", "content", "paragraphs"),
    [
        (
            "read_textbook",
            TEXTBOOK,
            ["High Water", "A tide rises, as Figure 1 and a chart show."],
        ),
        ("read_post", POST, ["We launched it.", "It works."]),
        (
            "read_novel",
            "It was _very_\nlate.\n\n[Illustration: A\nlamp]\n\n  *  *  *\n\nShe left.\n",
            ["It was very late.", "She left."],
        ),
        ("read_meeting", json.dumps(MEETING), ["So, is it a TV?", "It's yes."]),
        (
            "read_review",
            json.dumps(REVIEW),
            ["The data are sound.", "Add a map.", "Cut the rest."],
        ),
    ],
)
def test_only_the_prose_is_left(script, reader, content, paragraphs):
    read = getattr(script("scripts/data/cleaning"), reader)
    assert read(content).split("\n\n") == paragraphs


@pytest.fixture
def get_texts(script, tmp_path, monkeypatch):
    """Runs the script on folders of texts, and gives the passages that it writes."""
    module, sources = (
        script("scripts/data/get_texts"),
        script("scripts/data/text_sources"),
    )
    monkeypatch.setenv("DISCODEP_TREEBANKS", str(tmp_path))

    def get_texts(folders, *options):
        # The first letter of a source's name is its kind.
        listed = {}
        for name, texts in folders.items():
            (folder := tmp_path / "texts" / name).mkdir(parents=True)
            for number, text in enumerate(texts):
                (folder / f"{number}.txt").write_text(text)
            listed[name] = sources.Source(name[0], "", "", ".", ".*", str)
        monkeypatch.setattr(module, "FIRST_SOURCES", listed)
        output = tmp_path / "texts.jsonl"
        monkeypatch.setattr("sys.argv", ["get_texts", *map(str, (output, *options))])
        module.main()
        return list(srsly.read_jsonl(output))

    return get_texts


def test_a_passage_that_shares_twelve_words_with_a_held_out_text_is_dropped(
    get_texts, tmp_path
):
    words = [f"w{number}" for number in range(30)]
    held_out = " ".join(words)
    write_trees(
        [Tree(held_out, [(0, len(held_out))], [0], ["ROOT"])], tmp_path / "dev.spacy"
    )
    filler = " and so on" * 20
    texts = [" ".join(words[5:16]) + filler, ",\n".join(words[5:17]).upper() + filler]
    kept = get_texts({"a": texts}, "--held-out", tmp_path / "dev.spacy")
    assert [passage["text"] for passage in kept] == texts[:1]


def test_each_kind_has_an_equal_share_of_any_start(get_texts):
    short, long = "word " * 50, "word " * 100
    folders = {"a1": [short] * 20, "a2": [short] * 20, "b": [long] * 20}
    words = Counter()
    for passage in get_texts(folders):
        words[passage["id"].split("/")[0]] += len(passage["text"].split())
        assert abs(words["a1"] + words["a2"] - words["b"]) <= 100
        assert abs(words["a1"] - words["a2"]) <= 50
    assert words.total() == 4000


def test_the_manual_credits_every_source(script, root):
    sources = script("scripts/data/text_sources")
    manual = (root / "docs" / "models.md").read_text("utf-8")
    for source in (sources.FIRST_SOURCES | sources.MORE_SOURCES).values():
        assert f"https://github.com/{source.repository})" in manual
