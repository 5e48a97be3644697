import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.trees import Tree, detokenize
from spacy_discodep.trees.signals import Signal, TreebankSignal
from spacy_discodep.trees.spacing import respace


def segmented(text, **units):
    """Give a tree whose EDUs meet at each "|" of the text."""
    edus = []
    for i, match in enumerate(re.finditer(r"[^|]+", text)):
        edu = match[0]
        end = match.start() - i + len(edu.rstrip())
        edus.append((end - len(edu.strip()), end))
    blanks = [None] * len(edus)
    return Tree(text.replace("|", ""), edus, blanks, blanks, **units)


CASES = [
    ("We left |, as it rained .", "We left|, as it rained."),
    ("Owls ( |two of them |) hunt", "Owls (|two of them|) hunt"),
    ("It is n't Bo 's ; we 're gon na go", "It isn't Bo's; we're gonna go"),
    ("The owls ' nest", "The owls' nest"),
    ("Up 5 % to US$ 3.50", "Up 5% to US$3.50"),
    ("He said `` go , |now '' and left", 'He said "go, |now" and left'),
    ('A " big " and " small " owl', 'A "big" and "small" owl'),
    ('A "big " and " small" owl', 'A "big" and "small" owl'),
    ('" One . |" Two . " |Three .', '"One. |"Two." |Three.'),
    ("It is ' odd ' here", "It is 'odd' here"),
    ("“ Go , ” she said …", "“Go,” she said…"),
    ("Owls -LRB- two -RRB-", "Owls (two)"),
    ("A well - fed and / or old owl", "A well-fed and/or old owl"),
    ("A well-fed owl - the last", "A well-fed owl - the last"),
    ("An owl |- the last", "An owl |- the last"),
    ("See https : //example.org", "See https://example.org"),
]


@pytest.mark.parametrize(("tokenised", "natural"), CASES)
def test_tokenised_english_gets_natural_spacing(tokenised, natural):
    assert detokenize(segmented(tokenised)) == segmented(natural)


@pytest.mark.parametrize("natural", [natural for _, natural in CASES])
def test_natural_text_stays_as_it_is(natural):
    assert detokenize(segmented(natural)) == segmented(natural)


def test_paragraph_breaks_stay():
    tree = segmented("See (\n\n|... this", paragraphs=[0, 1])
    assert detokenize(tree) == tree


@given(st.lists(st.text("as5 \n.,'\"($-/", min_size=1).filter(str.strip), max_size=4))
def test_edus_keep_their_characters(texts):
    tree = segmented(" |".join(texts))
    for old, new in zip(tree.edu_texts, detokenize(tree).edu_texts, strict=True):
        assert re.sub(r"\s", "", new.replace('"', "''")) == re.sub(
            r"\s", "", old.replace('"', "''")
        )


def test_signals_follow_their_words():
    def signalled(text, *parts):
        tree = segmented(text)
        spans = [(i := tree.text.index(part), i + len(part)) for part in parts]
        return replace(
            tree,
            signals=[Signal(*span, "cue", 1) for span in spans],
            treebank_signals=[TreebankSignal("a", "b", tuple(spans), edu=1)],
        )

    natural = signalled("Owls (two) left, |as Bo's aunt said.", "(two)", "Bo's aunt")
    spaced = signalled(
        "Owls ( two ) left , |as Bo 's aunt said .", "( two )", "Bo 's aunt"
    )
    escaped = signalled(
        "Owls -LRB- two -RRB- left , |as Bo 's aunt said .",
        "-LRB- two -RRB-",
        "Bo 's aunt",
    )
    for found, wanted in [
        (detokenize(escaped), natural),
        (respace(spaced, natural.text), natural),
        (respace(natural, spaced.text), spaced),
    ]:
        assert vars(found) == vars(wanted)
