"""Variants of labelled texts whose right labels are known, to teach what treebanks lack.

Treebanks and published texts are tidy, say "if" fifty times for each "provided that", and
report nearly all speech with "said". Each variant here takes a labelled text and a `Chance`,
and gives the text with some changes, or with none. The examples mark EDUs with "|".
"""

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import torch
import wordings
from editing import (
    Subtree,
    Word,
    WordsMoved,
    attach,
    check_words,
    read_words,
    reword,
    set_marker,
    set_relation,
)
from short_texts import MOST_WORDS, find_roots
from speakers import (
    any_speaker,
    denying_verb,
    fill_in,
    named_speaker,
    one_speaker,
    passive_parts,
    passive_report,
    saying_verb,
)
from targets import Targets

from spacy_discodep.trees.signals import SIGNAL_KINDS, SOURCE
from spacy_discodep.trees.tree import unit_starts

SAID, DENIED = "attribution-positive", "attribution-negative"
CAUSE, CONDITION = "causal-cause", "contingency-condition"
ATTRIBUTE, SAME_UNIT = "elaboration-attribute", "same-unit"
# A shorter sentence, with its full stop, is often no statement: "All right."
FEWEST_WORDS = 4
DOUBLE_QUOTES = set('"“”')
# Opening and closing marks, with the commoner pairs twice.
QUOTATION_MARKS = ['""', '""', "“”", "“”", "''", "‘’"]
PUNCTUATION = set(".,;:?!…()[]—–-'‘’") | DOUBLE_QUOTES
# Between two letters or digits, these are part of a word: don't, well-known, 3.5, 1,000.
INSIDE_WORDS = set("'’-.,:")


@dataclass
class Chance:
    """How likely a variant is at each place where it fits, and the dice to throw."""

    rate: float
    rng: random.Random

    def happens(self) -> bool:
        return self.rng.random() < self.rate


Variant = Callable[[Targets, Chance], Targets]


# ---- Other words in the same places


def rarer_connectives(targets: Targets, chance: Chance) -> Targets:
    """Replace a common connective by a rarer one of the same relation.

    It works | if it rains. → It works | provided that it rains.
    """
    words = read_words(targets)
    for edu, (first, _) in enumerate(targets.edus.tolist()):
        word = words[first]
        synonyms = wordings.SYNONYMS.get((word.text.lower(), targets.relation(edu)))
        # What stands for "because" can't stand for the first half of "because of".
        takes_noun = _text_at(words, first + 1) == "of"
        if synonyms and not takes_noun and chance.happens():
            synonym = chance.rng.choice(synonyms)
            word.text = _capitalize(synonym) if word.text.istitle() else synonym
    return reword(targets, words)


def denying_verbs(targets: Targets, chance: Chance) -> Targets:
    """Replace "say" by a verb that denies the report.

    She said | that it works. → She denied | that it works.
    """
    words = read_words(targets)
    for edu, (_, stop) in enumerate(targets.edus.tolist()):
        verb = words[stop - 1]
        reports = targets.relation(edu) == SAID and _text_at(words, stop) == "that"
        if reports and verb.text in wordings.DENYING_VERBS and chance.happens():
            verb.text = chance.rng.choice(wordings.DENYING_VERBS[verb.text])
            targets = set_relation(targets, edu, DENIED)
    return reword(targets, words)


def saying_verbs(targets: Targets, chance: Chance) -> Targets:
    """Replace "said" by another verb of saying.

    It works, | she said. → It works, | she muttered.
    """
    words = read_words(targets)
    for edu, (first, stop) in enumerate(targets.edus.tolist()):
        for word in words[first:stop]:
            if (
                word.text == "said"
                and targets.relation(edu) == SAID
                and chance.happens()
            ):
                word.text = chance.rng.choice(wordings.SAYING_VERBS)
    return reword(targets, words)


def longer_sources(targets: Targets, chance: Chance) -> Targets:
    """Replace a speaker who is just "he" or "she" by a whole noun phrase.

    It works, | she said. → It works, | a nurse at the clinic said.
    """
    words = read_words(targets)
    for first, stop, kind, _ in targets.signals.tolist():
        word = words[first]
        is_pronoun = stop == first + 1 and word.text.lower() in ("he", "she")
        if (
            SIGNAL_KINDS[kind] == SOURCE
            and is_pronoun
            and word.gap
            and chance.happens()
        ):
            source = one_speaker(chance.rng)
            word.text = _capitalize(source) if word.text.istitle() else source
    return reword(targets, words)


def except_as_condition(targets: Targets, chance: Chance) -> Targets:
    """Make a condition of each "except" clause that a teacher took for something else."""
    words, sentences = read_words(targets), targets.positions[:, 1]
    for edu, (first, _) in enumerate(targets.edus.tolist()):
        is_exception = (
            words[first].text.lower() == "except"
            and sentences[targets.heads[edu]] == sentences[edu]
            and targets.relation(edu).startswith(("adversative", "elaboration"))
        )
        if is_exception and chance.happens():
            targets = set_marker(set_relation(targets, edu, CONDITION), edu)
    return targets


# ---- A new EDU beside a statement


def causes(targets: Targets, chance: Chance) -> Targets:
    """Give a clause a cause, with "due to" or the like.

    The shop closed. → The shop closed | due to rising costs.
    """
    for statement in _choose_statements(targets, chance, _is_plain_clause):
        marker = chance.rng.choice(wordings.CAUSE_MARKERS)
        phrase = f"<marker>{marker}</marker> {chance.rng.choice(wordings.CAUSES)}"
        targets = _qualify(targets, statement, phrase, CAUSE, chance.rng)
    return targets


def exceptions(targets: Targets, chance: Chance) -> Targets:
    """Give a clause a condition that starts with "except".

    You may park here. → Except where a sign forbids it, | you may park here.
    """
    for statement in _choose_statements(targets, chance, _is_plain_clause):
        phrase = chance.rng.choice(wordings.EXCEPTIONS)
        targets = _qualify(targets, statement, phrase, CONDITION, chance.rng)
    return targets


def reports(targets: Targets, chance: Chance) -> Targets:
    """Make a statement indirect speech.

    It works. → A senior official insisted | that it works.
    """
    for statement in _choose_statements(targets, chance, _can_be_reported):
        phrase = f"<source>{any_speaker(chance.rng)}</source> {saying_verb(chance.rng)}"
        targets = _report(targets, statement, phrase, SAID, chance.rng)
    return targets


def passives(targets: Targets, chance: Chance) -> Targets:
    """Report a statement in the passive, whose subject is the listener and no source.

    It works. → We were told by the driver | that it works.
    """
    rng = chance.rng
    for statement in _choose_statements(targets, chance, _can_be_reported):
        targets = _report(targets, statement, passive_report(rng), SAID, rng)
    return targets


def denials(targets: Targets, chance: Chance) -> Targets:
    """Report a statement as one that was not made.

    It works. → The driver never claimed | that it works.
    """
    for statement in _choose_statements(targets, chance, _can_be_reported):
        phrase = fill_in(chance.rng.choice(wordings.DENIALS), chance.rng)
        targets = _report(targets, statement, phrase, DENIED, chance.rng)
    return targets


def negative_assertions(targets: Targets, chance: Chance) -> Targets:
    """Report a statement with a negative word that doesn't deny it.

    It works. → The driver did not deny | that it works.
    """
    for statement in _choose_statements(targets, chance, _can_be_reported):
        phrase = fill_in(chance.rng.choice(wordings.ASSERTIONS), chance.rng)
        targets = _report(targets, statement, phrase, SAID, chance.rng)
    return targets


def interrupted_reports(targets: Targets, chance: Chance) -> Targets:
    """Report or deny a statement, with a clause between the subject and the verb.

    It works. → The driver, | who saw it all, | never claimed | that it works.
    """
    rng = chance.rng
    for statement in _choose_statements(targets, chance, _can_be_reported):
        source = f"<source>{one_speaker(rng)}</source>"
        relation, subject, verb = rng.choice(
            [
                (SAID, source, saying_verb(rng)),
                (DENIED, source, denying_verb(rng)),
                (SAID, *passive_parts(rng)),
            ]
        )
        clause = f" {rng.choice(wordings.RELATIVE_CLAUSES)},"
        speaker = statement.first
        targets = _report(targets, statement, f"{subject},", relation, rng)
        so_far = Subtree(speaker, speaker + 1, root=speaker)
        targets = attach(targets, so_far, clause, ATTRIBUTE, before=False)
        so_far = so_far._replace(stop=speaker + 2)
        targets = attach(targets, so_far, f" {verb}", SAME_UNIT, before=False)
        # The verb signals the attribution, and not its own arc.
        targets.signals[targets.signals[:, 3] == speaker + 2, 3] = speaker
    return targets


def quotations(targets: Targets, chance: Chance) -> Targets:
    """Make a statement a quotation, with its speaker before or after it.

    It works. → "It works," | sighed a neighbour | who lives nearby.
    """
    for statement in _choose_statements(targets, chance, _can_be_quoted):
        quote = (
            _quote_after_speaker if chance.rng.random() < 0.3 else _quote_before_speaker
        )
        targets = quote(targets, statement, chance.rng)
    return targets


# ---- Careless typing, and transcripts


def transcript(targets: Targets, chance: Chance) -> Targets:
    """Remove all punctuation, capitals and paragraph breaks.

    It works, | if it rains. | We're glad! → it works | if it rains | we're glad
    """
    if not chance.happens():
        return targets
    words = read_words(targets)
    opens_signal = set(targets.signals[:, 0].tolist())
    for first, stop in targets.edus.tolist():
        marks = [
            i
            for i in range(first, stop)
            if i not in opens_signal and _is_mark(words, i)
        ]
        # An EDU of marks alone has to keep them.
        if len(marks) < stop - first:
            for i in marks:
                words[i] = Word("", gap=" ")
    always = Chance(1.0, chance.rng)
    return no_paragraphs(lower_case(reword(targets, words), always), always)


def missing_spaces(targets: Targets, chance: Chance) -> Targets:
    """Remove the space between two sentences.

    It works. | We are glad. → It works.|We are glad.
    """
    words = read_words(targets)
    for sentence in _find_sentences(targets)[1:]:
        first = int(targets.edus[sentence.start, 0])
        stop_mark = words[first - 1]
        fits = stop_mark.text in (".", "?", "!") and stop_mark.gap == " "
        if fits and words[first].text[0].isupper() and chance.happens():
            stop_mark.gap = ""
    return reword(targets, words)


def no_commas(targets: Targets, chance: Chance) -> Targets:
    """Remove the commas, and the text's last full stop.

    If it rains, | it works. → If it rains | it works
    """
    if not chance.happens():
        return targets
    words = read_words(targets)
    needed = {*targets.edus[:, 0].tolist(), *targets.signals[:, 0].tolist()}
    for i, word in enumerate(words):
        is_comma = word.text == "," and word.gap == " "
        is_final_stop = word.text == "." and i == len(words) - 1
        if (is_comma or is_final_stop) and i not in needed:
            word.text = ""
    return reword(targets, words)


def lower_case(targets: Targets, chance: Chance) -> Targets:
    """Put the whole text in lower case.

    We met Ann. → we met ann.
    """
    if not chance.happens():
        return targets
    words = [Word(word.text.lower(), word.gap) for word in read_words(targets)]
    return reword(targets, words)


def no_paragraphs(targets: Targets, chance: Chance) -> Targets:
    """Run all the paragraphs together."""
    if not chance.happens():
        return targets
    words = [Word(word.text, " " if word.gap else "") for word in read_words(targets)]
    positions = targets.positions * torch.tensor([1, 1, 0])
    return reword(replace(targets, positions=positions), words)


# They are applied in this order, since the earlier ones rely on tidy text.
VARIANTS: dict[str, Variant] = {
    variant.__name__: variant
    for variant in (
        rarer_connectives,
        denying_verbs,
        saying_verbs,
        longer_sources,
        except_as_condition,
        causes,
        exceptions,
        reports,
        passives,
        denials,
        negative_assertions,
        interrupted_reports,
        quotations,
        transcript,
        missing_spaces,
        no_commas,
        lower_case,
        no_paragraphs,
    )
}


def vary(targets: Targets, rates: Mapping[str, float], rng: random.Random) -> Targets:
    """Apply the variants that `rates` names, each with its rate."""
    if unknown := rates.keys() - VARIANTS.keys():
        raise ValueError(
            f"There is no variant named {min(unknown)}. Choose from {list(VARIANTS)}."
        )
    varied = targets
    try:
        for name, variant in VARIANTS.items():
            if rates.get(name):
                varied = variant(varied, Chance(rates[name], rng))
                check_words(varied)
    except WordsMoved:
        return targets
    return varied


# ---- Finding statements


def _find_sentences(targets: Targets) -> list[range]:
    """Give each sentence's EDUs."""
    starts = sorted(unit_starts(targets.positions[:, 1].tolist()))
    return [range(*bounds) for bounds in pairwise([*starts, len(targets.edus)])]


def _choose_statements(
    targets: Targets, chance: Chance, suits: Callable[[Subtree, list[Word]], bool]
) -> Iterator[Subtree]:
    """Choose among the sentences that end in a full stop, and are sure to be constituents.

    Those are the sentences of one EDU, and a sentence that is the whole text. The last
    comes first, so that adding an EDU to one leaves the numbers of the others as they are.

    suits: says whether a sentence will do, given its words.
    """
    all_words, sentences = read_words(targets), _find_sentences(targets)
    for sentence in reversed(sentences):
        if len(sentence) > 1 and len(sentences) > 1:
            continue
        root, *other_roots = find_roots(targets, sentence.start, sentence.stop)
        statement = Subtree(sentence.start, sentence.stop, root)
        words = _words_of(targets, all_words, statement)
        is_statement = (
            not other_roots
            and FEWEST_WORDS <= len(words) <= MOST_WORDS
            and words[0].text[0].isupper()
            and words[-2].text.isalnum()
            and words[-1].text == "."
            # What follows the full stop must stay apart from whatever is added.
            and (words[-1].gap or words[-1] is all_words[-1])
        )
        if is_statement and suits(statement, words) and chance.happens():
            yield statement


def _is_one_edu(statement: Subtree, words: list[Word]) -> bool:
    return statement.stop - statement.first == 1


def _can_be_quoted(statement: Subtree, words: list[Word]) -> bool:
    return DOUBLE_QUOTES.isdisjoint(word.text for word in words)


def _can_be_reported(statement: Subtree, words: list[Word]) -> bool:
    return words[0].text in wordings.OPENERS


def _is_plain_clause(statement: Subtree, words: list[Word]) -> bool:
    """Say whether a statement is one clause, so that a cause can only be about that."""
    return _is_one_edu(statement, words) and _can_be_reported(statement, words)


def _words_of(targets: Targets, words: list[Word], statement: Subtree) -> list[Word]:
    first, stop = targets.edus[statement.first, 0], targets.edus[statement.stop - 1, 1]
    return words[first:stop]


# ---- Adding to a statement


def _edit_ends(
    targets: Targets,
    statement: Subtree,
    *,
    opening: str = "",
    keep_capital: bool = True,
    closing: str = ".",
) -> Targets:
    """Put `opening` before a statement's first word, and `closing` in its full stop's place."""
    words = read_words(targets)
    first, *_, full_stop = _words_of(targets, words, statement)
    first.prefix, full_stop.text = opening, closing
    if not keep_capital and first.text != "I":
        first.text = first.text.lower()
    return reword(targets, words)


def _qualify(
    targets: Targets, statement: Subtree, phrase: str, relation: str, rng: random.Random
) -> Targets:
    """Add an adverbial phrase to a statement, more often after it than before."""
    if rng.random() < 0.3:
        targets = _edit_ends(targets, statement, keep_capital=False)
        phrase = f"{_capitalize(phrase)}, "
        return attach(targets, statement, phrase, relation, before=True)
    targets = _edit_ends(targets, statement, closing=rng.choice(["", ","]))
    return attach(targets, statement, f" {phrase}.", relation, before=False)


def _report(
    targets: Targets, statement: Subtree, phrase: str, relation: str, rng: random.Random
) -> Targets:
    """Make a statement indirect speech. As in GUM, "that" is part of what is said."""
    opening = "that " if rng.random() < 0.75 else ""
    targets = _edit_ends(targets, statement, opening=opening, keep_capital=False)
    return attach(targets, statement, f"{_capitalize(phrase)} ", relation, before=True)


def _quote_after_speaker(
    targets: Targets, statement: Subtree, rng: random.Random
) -> Targets:
    opening, closing = rng.choice(QUOTATION_MARKS)
    verb = rng.choice(wordings.SAYING_VERBS + wordings.QUOTING_VERBS)
    phrase = (
        f"<source>{any_speaker(rng)}</source> <cue>{verb}</cue>{rng.choice(',,:')} "
    )
    targets = _edit_ends(targets, statement, opening=opening, closing=f".{closing}")
    return attach(targets, statement, _capitalize(phrase), SAID, before=True)


def _quote_before_speaker(
    targets: Targets, statement: Subtree, rng: random.Random
) -> Targets:
    opening, closing = rng.choice(QUOTATION_MARKS)
    targets = _edit_ends(targets, statement, opening=opening, closing=f",{closing}")
    cue = f"<cue>{rng.choice(wordings.SAYING_VERBS + wordings.QUOTING_VERBS)}</cue>"
    if rng.random() < 0.1:
        phrase = f" {passive_report(rng)}."
        return attach(targets, statement, phrase, SAID, before=False)
    if rng.random() < 0.45:
        phrase = f" <source>{any_speaker(rng)}</source> {cue}."
        return attach(targets, statement, phrase, SAID, before=False)
    phrase = f" {cue} <source>{named_speaker(rng)}</source>"
    if rng.random() < 0.6:
        return attach(targets, statement, f"{phrase}.", SAID, before=False)
    targets = attach(
        targets, statement, phrase + rng.choice(["", ","]), SAID, before=False
    )
    speaker = Subtree(statement.stop, statement.stop + 1, root=statement.stop)
    clause = f" {rng.choice(wordings.RELATIVE_CLAUSES)}."
    return attach(targets, speaker, clause, ATTRIBUTE, before=False)


# ---- Words


def _capitalize(phrase: str) -> str:
    """Give a capital to a phrase's first letter, which may follow a mark such as <source>."""
    start = phrase.index(">") + 1 if phrase.startswith("<") else 0
    return phrase[:start] + phrase[start].upper() + phrase[start + 1 :]


def _text_at(words: list[Word], i: int) -> str:
    return words[i].text if i < len(words) else ""


def _is_mark(words: list[Word], i: int) -> bool:
    """Say whether a word is punctuation that a transcript would leave out."""
    is_inside_word = (
        0 < i < len(words) - 1
        and words[i].text in INSIDE_WORDS
        and words[i - 1].gap == words[i].gap == ""
        and (words[i - 1].text + words[i + 1].text).isalnum()
    )
    return words[i].text in PUNCTUATION and not is_inside_word
