"""The variants of labelled text. Each test reads the labels back, and says what is right."""

import random
import re
from dataclasses import replace
from typing import NamedTuple

import pytest
import spacy
import torch

from spacy_discodep.decoding.spans import span_marginals
from spacy_discodep.trees.signals import SIGNAL_KINDS, Signal

SAID, DENIED = "attribution-positive", "attribution-negative"
CAUSE, CONDITION = "causal-cause", "contingency-condition"
CONCESSION, MORE = "adversative-concession", "elaboration-additional"
ATTRIBUTE, SAME_UNIT = "elaboration-attribute", "same-unit"
LABELS = [
    "ROOT",
    SAID,
    DENIED,
    CAUSE,
    CONDITION,
    CONCESSION,
    MORE,
    ATTRIBUTE,
    SAME_UNIT,
]
SEEDS = range(60)


class Edu(NamedTuple):
    text: str
    head: int
    relation: str
    sentence: int
    signals: dict[str, str]  # The words of each kind of signal.


@pytest.fixture
def label(script, marked):
    """Labels a text in which "¦" starts an EDU. A signal is its words, kind and EDU."""
    from_tree = script("scripts/distil/targets").Targets.from_tree

    def label(text, heads=None, relations=None, sentences=None, signals=()):
        tree = marked(text, heads, relations, sentences=sentences)
        found = [
            Signal(*re.search(rf"\b{words}\b", tree.text).span(), kind, edu)
            for words, kind, edu in signals
        ]
        return from_tree(replace(tree, signals=found), LABELS)

    return label


@pytest.fixture
def read(script):
    """Gives a labelled text's EDUs, once it has checked that all its labels agree."""
    normalize = script("scripts/distil/targets").normalize

    def read(targets):
        offsets, n_edus = normalize(targets.text).offsets, len(targets.edus)
        starts, stops = targets.edus.T.tolist()
        assert [*starts, len(offsets)] == [0, *stops]
        assert len(targets.tags) == len(targets.boundaries) == len(offsets)
        assert targets.boundaries[:, 0].nonzero()[:, 0].tolist() == starts
        numbers, sentences, _ = targets.positions.T.tolist()
        assert numbers == list(range(n_edus))
        opens = [edu == 0 or sentences[edu] != sentences[edu - 1] for edu in numbers]
        assert targets.boundaries[starts, 1].tolist() == opens
        assert targets.arcs.equal(torch.eye(n_edus)[targets.heads])
        # The spans are those of one binary tree: no other tree has any probability.
        best = span_marginals(100 * targets.spans)
        torch.testing.assert_close(best, targets.spans, atol=1e-2, rtol=0)

        def words(first, stop):
            return targets.text[offsets[first][0] : offsets[stop - 1][1]]

        edus = [
            Edu(words(starts[i], stops[i]), head, targets.relation(i), sentences[i], {})
            for i, head in enumerate(targets.heads.tolist())
        ]
        tags = torch.zeros(len(offsets), len(SIGNAL_KINDS), dtype=torch.long)
        for first, stop, kind, edu in targets.signals.tolist():
            tags[first, kind], tags[first + 1 : stop, kind] = 1, 2
            if edu >= 0:
                edus[edu].signals[SIGNAL_KINDS[kind]] = words(first, stop)
        assert targets.tags.equal(torch.eye(3)[tags])
        return edus

    return read


@pytest.fixture
def variants(script, read):
    """Gives the text and the EDUs of what one variant makes of a text, with many seeds."""
    vary = script("scripts/distil/variants").vary

    def variants(name, targets):
        varied = [vary(targets, {name: 1.0}, random.Random(seed)) for seed in SEEDS]
        return [(targets.text, read(targets)) for targets in varied]

    return variants


@pytest.fixture
def conditional(label):
    text = "The pump stops ¦if it rains."
    return label(text, [0, 0], [None, CONDITION], [0, 0], [("if", "marker", 1)])


@pytest.fixture
def passage(label):
    """Two paragraphs, in which only the middle sentence is one EDU."""
    return label(
        "If it rains, ¦we don't go. ¦The path floods.\n\n¦Ann said, ¦“It's well-known.”",
        [1, 1, 1, 4, 1],
        [CONDITION, None, CAUSE, SAID, MORE],
        [0, 0, 1, 2, 2],
        [("If", "marker", 0), ("Ann", "source", 3), ("said", "cue", 3)],
    )


def test_a_quotation_gets_any_verb_and_a_whole_source_on_either_side(
    variants, conditional
):
    orders, verbs, sources = set(), set(), set()
    for _, edus in variants("quotations", conditional):
        [at] = [i for i, edu in enumerate(edus) if edu.relation == SAID]
        speaker, (claim, condition) = edus[at], edus[1:] if at == 0 else edus[:2]
        assert re.fullmatch("[\"'“‘]The pump stops", claim.text)
        assert re.fullmatch("if it rains[.,][\"'”’]", condition.text)
        assert speaker.head == condition.head == claim.head == edus.index(claim)
        assert (condition.relation, condition.signals) == (CONDITION, {"marker": "if"})
        source, cue = speaker.signals.get("source"), speaker.signals["cue"]
        if speaker.text.rstrip(".,:") not in (f"{source} {cue}", f"{cue} {source}"):
            assert re.search(r"\b(was|were|are|been|being|from) ", speaker.text)
        sources.add(source)
        for clause in edus[3:]:
            assert (clause.head, clause.relation) == (at, ATTRIBUTE)
        assert {edu.sentence for edu in edus} == {0}
        orders.add((at, speaker.text.startswith(cue), len(edus)))
        verbs.add(cue)
    assert orders == {(0, False, 3), (2, False, 3), (2, True, 3), (2, True, 4)}
    assert len(verbs) > 25 and len(sources) > 40


def test_said_becomes_another_verb_and_stays_the_cue(variants, passage):
    cues = set()
    for _, edus in variants("saying_verbs", passage):
        cue = edus[3].signals["cue"]
        assert edus[3] == (f"Ann {cue},", 4, SAID, 2, {"source": "Ann", "cue": cue})
        cues.add(cue)
    assert len(cues) > 20


@pytest.mark.parametrize("name", ["reports", "passives", "denials"])
def test_what_is_reported_keeps_its_tree_and_takes_the_that(
    variants, conditional, name
):
    for _, (speaker, claim, condition) in variants(name, conditional):
        assert speaker.head == 1 and speaker.text[0].isupper()
        assert speaker.relation == (DENIED if name == "denials" else SAID)
        assert claim.text in ("that the pump stops", "the pump stops")
        assert (claim.head, claim.relation) == (1, "ROOT")
        assert condition == ("if it rains.", 1, CONDITION, 0, {"marker": "if"})


def test_the_source_of_a_passive_is_the_agent_and_never_the_listener(
    variants, conditional
):
    has_agent = set()
    for _, (speaker, *_) in variants("passives", conditional):
        _, _, after_verb = speaker.text.rpartition(f" {speaker.signals['cue']}")
        agent = speaker.signals.get("source")
        assert agent is None or after_verb.endswith((f" by {agent}", f" from {agent}"))
        has_agent.add(bool(agent))
    assert has_agent == {True, False}


def test_each_denial_has_a_negative_word(variants, conditional):
    negatives = set()
    for _, (speaker, *_) in variants("denials", conditional):
        verbs = "refused|declined|denied|disputed"
        pattern = rf"\b(never|not?|nobody|none|neither|cannot|{verbs})\b|n't"
        negatives.add(re.search(pattern, speaker.text.lower())[0])
        assert speaker.signals["cue"] == speaker.text.split()[-1]
    assert {"never", "not", "nobody"} <= negatives


def test_a_denial_that_is_denied_asserts(variants, conditional):
    found = [edus[0] for _, edus in variants("negative_assertions", conditional)]
    assert {speaker.relation for speaker in found} == {SAID}
    assert any(speaker.text.endswith(" did not deny") for speaker in found)


def test_a_speaker_who_is_interrupted_owns_the_verb_after_the_clause(
    variants, conditional
):
    relations = set()
    for _, edus in variants("interrupted_reports", conditional):
        speaker, clause, verb, claim, _ = edus
        assert (speaker.head, clause.head, verb.head, claim.head) == (3, 0, 0, 3)
        assert (clause.relation, verb.relation) == (ATTRIBUTE, SAME_UNIT)
        assert speaker.signals["cue"] in verb.text and not verb.signals
        source = speaker.signals.get("source")
        if re.match("was|were|are|is being|ha[a-z]* been", verb.text):
            assert source is None or verb.text.endswith(f" by {source}")
        else:
            assert speaker.text == f"{source},"
        relations.add(speaker.relation)
    assert relations == {SAID, DENIED}


def test_a_pronoun_becomes_a_whole_source(variants, label):
    signals = [("She", "source", 0), ("said", "cue", 0)]
    said = label("She said ¦that it works.", [1, 1], [SAID, None], [0, 0], signals)
    for _, (speaker, _) in variants("longer_sources", said):
        assert speaker.text == speaker.signals["source"] + " said" != "She said"


def test_a_denying_verb_makes_an_attribution_negative(variants, label):
    said = label("She said ¦that it works.", [1, 1], [SAID, None], [0, 0])
    for _, (speaker, claim) in variants("denying_verbs", said):
        assert speaker.text != "She said" and speaker.relation == DENIED
        assert claim.text == "that it works."


@pytest.mark.parametrize(
    ("name", "relation", "marker"),
    [("causes", CAUSE, "due to"), ("exceptions", CONDITION, "except")],
)
def test_a_cause_or_exception_depends_on_the_clause_that_it_is_added_to(
    variants, passage, name, relation, marker
):
    places = set()
    for text, edus in variants(name, passage):
        [(at, added)] = [
            (i, edus[i]) for i in (2, 3) if "path floods" not in edus[i].text
        ]
        clause = 5 - at
        assert (added.head, added.relation, added.sentence) == (clause, relation, 1)
        assert added.text.startswith(added.signals["marker"] + " ")
        assert edus[clause][1:4] == (1, CAUSE, 1)
        assert re.search(
            r"go\. ([A-Z].*, the path floods|The path floods,? [a-z].*)\.\n", text
        )
        assert edus[4] == ("Ann said,", 5, SAID, 2, {"source": "Ann", "cue": "said"})
        if added.signals["marker"].lower().startswith(marker):
            places.add(at)
    assert places == {2, 3}


def test_the_new_edu_and_its_clause_form_a_constituent_inside_the_old_ones(
    script, passage
):
    vary = script("scripts/distil/variants").vary
    assert passage.spans.nonzero().tolist() == [[0, 1], [0, 2], [0, 4], [3, 4]]
    for seed in range(8):
        spans = vary(passage, {"causes": 1.0}, random.Random(seed)).spans
        assert spans.nonzero().tolist() == [[0, 1], [0, 3], [0, 5], [2, 3], [4, 5]]


def test_a_teachers_except_clause_becomes_a_condition(variants, label):
    text = "It opens daily, ¦except that it shuts at Easter. ¦Except, I forgot."
    conceded = label(text, [0, 0, 0], [None, CONCESSION, CONCESSION], [0, 0, 1])
    for _, (_, inside, across) in variants("except_as_condition", conceded)[:1]:
        assert (inside.relation, inside.signals) == (CONDITION, {"marker": "except"})
        assert across.relation == CONCESSION


def test_a_rarer_connective_is_the_whole_marker(variants, conditional):
    markers = set()
    for _, (_, condition) in variants("rarer_connectives", conditional):
        markers.add(marker := condition.signals["marker"])
        assert condition[:3] == (f"{marker} it rains.", 0, CONDITION)
    assert {"only if", "provided that", "unless"} <= markers


def test_because_of_is_not_given_the_synonyms_of_because(variants, label):
    caused = label("We left ¦because of the rain.", [0, 0], [None, CAUSE], [0, 0])
    assert {text for text, _ in variants("rarer_connectives", caused)} == {caused.text}


def test_a_missing_space_moves_no_boundary(variants, read, passage):
    text, edus = variants("missing_spaces", passage)[0]
    assert "go.The path floods.\n\nAnn" in text
    assert edus == read(passage)


def test_a_variant_gives_up_where_the_words_no_longer_fit_the_labels(script, passage):
    moved = replace(passage, text=passage.text.rsplit(" ", 2)[0])
    vary = script("scripts/distil/variants").vary
    assert vary(moved, {"transcript": 1.0}, random.Random(0)) is moved


def test_a_transcript_keeps_its_sentences_without_marks_or_capitals(variants, passage):
    text, edus = variants("transcript", passage)[0]
    assert text == "if it rains we don't go the path floods ann said it's well-known"
    assert edus == [
        ("if it rains", 1, CONDITION, 0, {"marker": "if"}),
        ("we don't go", 1, "ROOT", 0, {}),
        ("the path floods", 1, CAUSE, 1, {}),
        ("ann said", 4, SAID, 2, {"source": "ann", "cue": "said"}),
        ("it's well-known", 1, MORE, 2, {}),
    ]


def test_a_short_text_is_one_subtree_with_a_root_of_its_own(script, read, passage):
    shorten = script("scripts/distil/short_texts").shorten
    drawn = filter(None, (shorten(passage, random.Random(seed)) for seed in SEEDS))
    trees = {short.text: [edu[1:3] for edu in read(short)] for short in drawn}
    condition = [(1, CONDITION), (1, "ROOT")]
    assert trees == {
        "If it rains, we don't go.": condition,
        "If it rains, we don't go. The path floods.": [*condition, (1, CAUSE)],
        passage.text: [*condition, (1, CAUSE), (4, SAID), (1, MORE)],
        "The path floods.": [(0, "ROOT")],
        "Ann said, “It's well-known.”": [(1, SAID), (1, "ROOT")],
    }


def test_labels_agree_after_any_mix_of_variants(script, read, passage, conditional):
    module = script("scripts/distil/variants")
    rates = dict.fromkeys(module.VARIANTS, 0.35)
    for seed in SEEDS:
        for targets in passage, conditional:
            edus = read(module.vary(targets, rates, random.Random(seed)))
            assert [edu.relation for edu in edus].count("ROOT") == 1
    assert read(passage)[2].text == "The path floods."


def test_no_short_text_is_cut_where_it_would_read_as_other_words(script, label):
    # The 4 is a word before "times", but at the end of a text it is a footnote's mark.
    labelled = label(
        "It failed, ¦as we feared.4 ¦times it ran.",
        [0, 0, 0],
        [None, CAUSE, MORE],
        [0, 0, 1],
    )
    module = script("scripts/distil/short_texts")
    cut = [module.shorten(labelled, random.Random(seed)) for seed in range(200)]
    assert {short.text for short in cut if short} == {labelled.text, "times it ran."}


def test_the_defaults_recipe_uses_every_variant(script, root):
    settings = spacy.util.load_config(root / "configs" / "general.cfg")["distil"]
    names = script("scripts/distil/variants").VARIANTS.keys()
    assert (
        settings["passage_variants"].keys()
        == settings["short_variants"].keys()
        == names
    )
