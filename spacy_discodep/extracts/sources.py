"""Who spoke: the source of an attribution, as one whole, unbroken phrase.

The model marks sources, but it may mark the listener, part of a name, or nothing. The
rules here mend that for English. A wrong speaker is worse than none, so a rule that is
in doubt gives None. Inside this module, a phrase is a `range` of indices of words.
"""

from collections.abc import Sequence

import regex

from .saying import SAYING_VERBS
from .typography import Range, overlapping

_WORD = regex.compile(
    r"""
      (?<=\p{Lu}\w*\s) ["“'‘(] \p{Lu}\w* (?:\s\w+){0,2} ["”'’)]   # A nickname: Dan "Buzz"
    | (?: \p{Lu} | [DMS][rst]s? | Prof ) \. (?=\s\p{Lu})   # An initial or a title: Dr. A. Lee
    | (?: \p{Lu}\. ){2,}                                   # U.S.
    | n['’]t\b | (?<=\w) ['’] (?:s|m|re|ve|d|ll) \b        # The end of "didn't" or "Ann's"
    | \w+? (?=n['’]t\b)
    | [^\W_]+ (?: [-&.'’] (?!(?:s|m|re|ve|d|ll)\b) [^\W_]+ )*   # 38-year-old, O'Hara
    | [^\w\s*`]                                            # Punctuation, but not emphasis
    """,
    regex.VERBOSE,
)


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PRONOUNS = _word_set("i you he she it we they")
_DETERMINERS = _word_set("the a an his her its their our my your no neither")
_PREPOSITIONS = _word_set(
    "of for from in on at by with to about as after before during over via through "
    "outside inside near under without among since until"
)
# These never open a clause, so the phrase after one is no subject.
_BEFORE_OBJECTS = _PREPOSITIONS - _word_set("for as after before since until")
_CONJUNCTIONS = _word_set("and or nor but so yet if when while because although though")
_RELATIVES = _word_set("who whom whose which that what where whether how why")
_FORMS_OF_BE = _word_set("am is are was were be been being get gets got 'm 're")
# Auxiliaries and adverbs, which may stand between a subject and its verb.
_HELPERS = _word_set(
    "has have had do does did will would can could may might must should 've 'd 'll "
    "not n't never ever also first just still now once often always again already here "
    "aloud back earlier later then afterwards meanwhile however finally recently today "
    "yesterday tonight last monday tuesday wednesday thursday friday saturday sunday"
)
_FUNCTION_WORDS = _PRONOUNS | _PREPOSITIONS | _CONJUNCTIONS | _RELATIVES | _FORMS_OF_BE
_CONNECTORS = _DETERMINERS | _word_set("and nor of in all")
_NEVER_FIRST = _CONJUNCTIONS | _word_set("of by in from to 's")
_NAME_PARTICLES = _word_set("van von de del der da di la bin al")

# Participles that don't end in "ed".
_IRREGULAR_PARTICIPLES = _word_set("told said shown taught thought given written")
# After "was", these look like passives, but their subject is the one who thinks.
_STATES_OF_MIND = _word_set(
    "convinced persuaded concerned worried surprised shocked amazed pleased delighted "
    "satisfied relieved disappointed annoyed determined agreed scared terrified excited"
)
# These always have a listener. If none follows the verb, it was the subject.
_TELLING = _word_set("told informed assured reassured reminded notified")
_HEARING = _word_set("hear hears heard")
_LEARNING = _word_set("learn learns learned learnt")
# "By email" says how a thing was told, and not who told it.
_NOT_AGENTS = _word_set("email e-mail phone telephone letter post text mistake noon")


def find_source(
    text: str,
    report: Range,
    unit: Range,
    marked: Sequence[Range],
    cues: Sequence[Range],
) -> Range | None:
    """Give the phrase that names who spoke, or None if the text doesn't clearly say.

    report: all the words that report, such as "Ann Lee, who is a vet, said". It holds
        the other arguments.
    unit: the EDU with the verb, here "said".
    marked, cues: the sources and the verbs that the model marked, in text order.
    """
    words = _Report(text, report, unit)
    passive = _find_passive(words)
    if passive is not None:
        source = _agent_after(words, passive)
    else:
        verb = _find_verb(words, [words.indices(cue) for cue in cues])
        phrases = _join_pieces(words, [words.indices(mark) for mark in marked])
        source = _whole_phrase(words, _choose(words, phrases, verb), verb)
        if not source and verb:
            source = _guess(words, verb)
    return words.characters(source) if source else None


class _Report:
    """The words of a report. `report[i]` is one in lower case, or "" past either end."""

    def __init__(self, text: str, report: Range, unit: Range) -> None:
        matches = list(_WORD.finditer(text, *report))
        self._offsets = [match.span() for match in matches]
        self._written = {
            i: match[0].replace("’", "'") for i, match in enumerate(matches)
        }
        self.unit = self.indices(unit)

    def __getitem__(self, i: int) -> str:
        word = self._written.get(i, "")
        return word if word in ("WHO", "IT") else word.lower()  # Those two are names.

    def indices(self, characters: Range) -> range:
        return overlapping(self._offsets, *characters)

    def characters(self, phrase: range) -> Range:
        return self._offsets[phrase[0]][0], self._offsets[phrase[-1]][1]

    def is_word(self, i: int) -> bool:
        """Tell a word from punctuation, and from the places past either end."""
        return any(character.isalnum() for character in self[i])

    def is_capitalised(self, i: int) -> bool:
        return self._written.get(i, "").lstrip("\"“'‘(")[:1].isupper()

    def is_helper(self, i: int) -> bool:
        """Tell whether a word is an auxiliary or an adverb. "Will" and "Kelly" are names."""
        if self.is_capitalised(i):
            return self[i] in _HELPERS and self[i] not in ("will", "may")
        if self[i - 1] in _DETERMINERS:  # "an elderly man", "the first witness"
            return False
        return self[i] in _HELPERS or (self[i].endswith("ly") and self[i] != "family")

    def is_nominal(self, i: int) -> bool:
        """Tell whether a word can be part of a simple noun phrase, as a determiner can."""
        return (
            self.is_word(i) and self[i] not in _FUNCTION_WORDS and not self.is_helper(i)
        )

    def is_name(self, i: int) -> bool:
        return (
            self.is_capitalised(i)
            and self.is_nominal(i)
            and self[i] not in _DETERMINERS
        )

    def is_saying(self, i: int) -> bool:
        """Tell whether a word is a verb of saying, as "report" is not in "the report"."""
        is_verb = self[i] in SAYING_VERBS or self[i] in ("saying", "telling")
        is_in_name = self.is_capitalised(i) and self.is_word(i - 1)
        return is_verb and self[i - 1] not in _DETERMINERS and not is_in_name

    def opens_clause(self, i: int) -> bool:
        """Tell whether a word opens the verb's EDU, or follows punctuation."""
        return i == self.unit.start or not self.is_word(i - 1)

    def skip_helpers_before(self, i: int) -> int:
        """Give the index of the last word before this one that is no auxiliary or adverb."""
        i -= 1
        while self.is_helper(i):
            i -= 1
        return i


# The source is never the listener.


def _find_passive(words: _Report) -> int | None:
    """Give the reporting verb if its subject is the listener, as in "Ann was told"."""
    for verb in words.unit:
        if _has_listener_as_subject(words, verb):
            agent = _agent_after(words, verb)
            rest = range(agent.stop if agent else verb + 1, words.unit.stop)
            # In "Ann was hurt and said", the passive is not the verb that reports.
            if not any(words.is_saying(i) for i in rest):
                return verb
    return None


def _has_listener_as_subject(words: _Report, verb: int) -> bool:
    word, following = words[verb], words[verb + 1]
    has_object = verb + 1 in words.unit and words.is_word(verb + 1)
    has_object = has_object and following not in ("by", "from", "that")
    if word in _TELLING | _HEARING and not has_object:  # "and told | that", "Ann heard"
        return True
    if word in _LEARNING:  # "Ann learned from Bob"
        return following == "from"
    if word in _STATES_OF_MIND or not (
        word.endswith("ed") or word in _IRREGULAR_PARTICIPLES
    ):
        return False
    if words[words.skip_helpers_before(verb)] in _FORMS_OF_BE:  # "was never warned"
        return True
    # "Warned by Bob | that it leaks, Ann left"
    opens_sentence = words.is_capitalised(verb) and not has_object
    return words.opens_clause(verb) and (following == "by" or opens_sentence)


def _agent_after(words: _Report, verb: int) -> range | None:
    """Give "Bob" in "was told by Bob" or "heard from Bob"."""
    preposition = "from" if words[verb] in _HEARING | _LEARNING else "by"
    for i in range(verb + 1, words.unit.stop):
        if words[i] == preposition and words[i + 1] not in _NOT_AGENTS:
            if words[i + 1] in ("me", "you", "her") and not words.is_nominal(i + 2):
                return range(i + 1, i + 2)
            return _phrase_from(words, i + 1, words.unit.stop)
    return None


def _is_listener(words: _Report, phrase: range) -> bool:
    """Tell whether a phrase is "Ann" in "told Ann", "and asked Ann" or "said to Ann"."""
    before = phrase.start - 1
    if words[before] == "to":
        return words.is_saying(before - 1)
    # A verb that opens its clause comes before its subject: '"Why?" | asked Ann.'
    has_object = words.is_saying(before) and not words.opens_clause(before)
    return has_object or words[before] in _TELLING


# The source is one whole phrase.


def _join_pieces(words: _Report, marked: list[range]) -> list[range]:
    """Trim the marked sources, and join those that are parts of one phrase."""
    phrases: list[range] = []
    for mark in marked:
        phrase = _trim(words, mark)
        if not phrase:
            continue
        if phrases and _are_one_phrase(words, phrases[-1], phrase):
            phrase = range(phrases.pop().start, phrase.stop)
        phrases.append(phrase)
    return phrases


def _trim(words: _Report, mark: range) -> range:
    """Take off what no phrase starts with, or ends with. A "who" alone leaves nothing."""
    start, stop = mark.start, mark.stop
    while start < stop and (not words.is_word(start) or words[start] in _NEVER_FIRST):
        start += 1
    # A preposition stays at the end, to show that the phrase goes on.
    while start < stop and not (
        words.is_nominal(stop - 1) or words[stop - 1] in _PRONOUNS | _PREPOSITIONS
    ):
        stop -= 1
    return range(start, stop)


def _are_one_phrase(words: _Report, first: range, second: range) -> bool:
    """Tell whether only words such as "and", "of the" or a name lie between two pieces."""
    if words[first[-1]] in _PRONOUNS and second.start == first.stop:
        return False
    return all(
        words.is_name(i) or words[i] in _CONNECTORS
        for i in range(first.stop, second.start)
    )


def _choose(words: _Report, phrases: list[range], verb: range | None) -> range | None:
    """Pick the marked phrase that is likeliest to be the verb's subject."""
    unit = words.unit
    verb_start = verb.start if verb else unit.stop
    before_verb = [p for p in phrases if unit.start <= p.start < verb_start]
    if verb:
        before_verb = _join_objects(words, before_verb)
    after_verb = [
        p for p in phrases if p.start >= verb_start and not _is_listener(words, p)
    ]
    inverted = [p for p in after_verb if p.start in unit]
    in_earlier_edus = [p for p in phrases if p.start < unit.start]
    # In each group, the phrase that is nearest to the verb comes first.
    ranked = [
        *reversed(before_verb),
        *inverted,
        *reversed(in_earlier_edus),
        *after_verb,
    ]
    return ranked[0] if ranked else None


def _join_objects(words: _Report, phrases: list[range]) -> list[range]:
    """Join each object of a preposition to the phrase that it describes, or else drop it.

    In "People close to the talks said", a model may mark "People" and "the talks".
    """
    joined: list[range] = []
    for phrase in phrases:
        before = phrase.start - 1
        if words[before] in _DETERMINERS:
            before -= 1
        is_object = words[before] in _BEFORE_OBJECTS
        if not is_object or words[phrase.start] in _PRONOUNS:
            joined.append(phrase)
        elif joined and all(map(words.is_nominal, range(joined[-1][-1], before))):
            joined[-1] = range(joined[-1].start, phrase.stop)
    return joined


def _whole_phrase(
    words: _Report, source: range | None, verb: range | None
) -> range | None:
    """Grow a marked source to its whole phrase. One that stays unfinished gives None."""
    if source is None or words[source[-1]] in _PRONOUNS:
        return source
    start, stop = source.start, source.stop
    is_subject = verb is not None and words.unit.start <= start and stop <= verb.start
    limit = verb.start if verb and is_subject else max(words.unit.stop, stop)

    verb_words = verb or range(0)

    last = stop - 1
    if (
        words[last] in _PREPOSITIONS
        or words[last] in _DETERMINERS
        or words[last] == "'s"
    ):
        rest = _phrase_from(words, stop, limit)  # "said a | woman"
        if rest is None:
            return None
        stop = rest.stop
    elif words.is_name(last):  # "Daniel | Ferrow"
        while stop not in verb_words and _continues_name(words, stop):
            stop += 1
    elif verb and (whole := _phrase_from(words, start, limit)):
        # "said an old | farmer" and "an old | farmer said", but not "he | kept saying"
        reaches_verb = whole.stop - 1 == words.skip_helpers_before(verb.start)
        is_finite = words[verb.start] in SAYING_VERBS and words[verb.start].endswith(
            ("s", "d")
        )
        if start == verb.stop or (reaches_verb and is_finite):
            stop = max(stop, whole.stop)

    if words.is_name(start):
        while start - 1 not in verb_words and _continues_name(words, start - 1):
            start -= 1
    if words[start - 1] in _DETERMINERS:
        start -= 1
    return range(start, stop)


def _continues_name(words: _Report, i: int) -> bool:
    return words.is_name(i) or words[i] in _NAME_PARTICLES


def _phrase_from(words: _Report, start: int, limit: int) -> range | None:
    """Read a noun phrase forwards: "a woman", "the head of the school", "Ann and Bob"."""
    stop = None  # The end of the longest phrase that is complete.
    for i in range(start, limit):
        if words[i] in _DETERMINERS:
            if stop == i:  # A second phrase starts: "told Ann the news".
                break
        elif words[i] in ("of", "for", "'s") or _joins_two_phrases(words, i):
            if stop != i:
                break
        elif words.is_nominal(i):
            is_participle = words[i].endswith("ing") and not words.is_capitalised(i)
            if stop == i and is_participle:  # "a teenager standing by"
                break
            stop = i + 1
        else:
            break
    return range(start, stop) if stop else None


def _joins_two_phrases(words: _Report, i: int) -> bool:
    """Tell the "and" of "Ann and the vet" from that of "said Ann and left"."""
    return words[i] == "and" and (words.is_name(i + 1) or words[i + 1] in _DETERMINERS)


# Where the model marks nothing.


def _find_verb(words: _Report, cues: list[range]) -> range | None:
    """Give the words that say how the source spoke, by the model's cues or else by a list."""
    unit = words.unit
    if cues := [cue for cue in cues if cue and cue.start in unit]:
        return cues[-1]
    for i in unit:
        if words[i] == "according" and words[i + 1] == "to":
            return range(i, i + 2)
    verbs = [i for i in unit if words.is_saying(i)]
    if verbs:
        verb = verbs[0] if words.opens_clause(verbs[0]) else verbs[-1]
        return range(verb, verb + 1)
    # Any other verb shows by its place and its ending: "Ann chortled." or "so we know".
    last = max((i for i in unit if words.is_word(i)), default=-1)
    is_inflected = words[last].endswith(("s", "ed")) and not words.is_capitalised(last)
    if (is_inflected and words.is_nominal(last)) or words[
        words.skip_helpers_before(last)
    ] in _PRONOUNS:
        return range(last, last + 1)
    return None


def _guess(words: _Report, verb: range) -> range | None:
    """Find the source of a plainly worded report, such as "said Ann" or "Ann said"."""
    is_first = not any(words.is_word(i) for i in range(words.unit.start, verb.start))
    is_inverted = is_first and not words[verb.start].endswith("ing")
    if is_inverted or words[verb.start] == "according":
        after = _phrase_from(words, verb.stop, words.unit.stop)
        if after and not _is_listener(words, after):
            return after
    last = words.skip_helpers_before(verb.start)
    if words[last] in _PRONOUNS:
        return None if words[last] == "it" else range(last, last + 1)
    if words[last] == ",":  # "Ann Lee, a vet, said", but not "Today, however, said"
        name = _phrase_from(words, 0, last)
        is_full_name = name and len(name) > 1 and words.is_name(name[-1])
        return name if name and is_full_name and words[name.stop] == "," else None

    # Otherwise the subject is all from the start of the clause: "the vets in Ely said".
    start = last + 1
    while words.is_nominal(start - 1) or words[start - 1] in (
        "of",
        "for",
        "in",
        "from",
    ):
        start -= 1
    is_whole = words.opens_clause(start) or words[start - 1] in _CONJUNCTIONS
    is_phrase = start <= last and words.is_nominal(start) and words.is_nominal(last)
    if is_whole and is_phrase and words[last] not in _DETERMINERS:
        return range(start, last + 1)
    return None
