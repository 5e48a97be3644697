"""The English verbs of saying and thinking, and whether a report denies what it reports."""

from collections.abc import Sequence

import regex

from ..trees.relations import is_same_unit

# Verbs whose forms all follow the rules of spelling in `_forms`.
_REGULAR_VERBS = """
    accept acknowledge add advise agree allege announce answer argue ask assert assure
    beg believe bellow boast call caution chuckle claim comment complain concede conclude
    confess confide confirm contend continue counter cry declare demand deny emphasise
    emphasize enquire exclaim explain gasp groan growl grumble hiss inform inquire insist
    interrupt joke lament laugh maintain mention moan mumble murmur mutter note notify
    object observe plead predict proclaim promise protest reassure recall recount remark
    remind repeat reply report respond retort reveal roar scream shout sigh stammer state
    stress suggest testify tweet urge vow warn whisper wonder yell
"""
_IRREGULAR_FORMS = """
    admit admits admitted begged found quip quips quipped say says said snap snaps snapped
    sob sobs sobbed swear swears swore tell tells told think thinks thought write writes
    wrote written
"""


def _forms(verb: str) -> list[str]:
    """Give the plain, present and past forms of a regular verb."""
    if verb.endswith("e"):
        return [verb, verb + "s", verb + "d"]
    if verb.endswith("y"):
        return [verb, verb[:-1] + "ies", verb[:-1] + "ied"]
    if verb.endswith("s"):
        return [verb, verb + "es", verb + "ed"]
    return [verb, verb + "s", verb + "ed"]


SAYING_VERBS = frozenset(_IRREGULAR_FORMS.split()).union(
    *(_forms(verb) for verb in _REGULAR_VERBS.split())
)

_WORD = regex.compile(r"\w+")
# The end of a quotation that its sentence goes on after, and the next few words.
_AFTER_QUOTATION = regex.compile(
    r"""
    (?: [,?!] (?:["”'’]|\s'') | ["”'’], ) \s+       # ,"  or  ",  or a treebank's  , ''
    (?= (?P<words> \w[\w.'’-]* (?:\s+\w[\w.'’-]*){0,4} ) )
    """,
    regex.VERBOSE,
)
# A report whose verb is in no list: "he chortled." or "chortled Ann,".
_BARE_REPORT = regex.compile(
    r"(?:I|s?he|we|they|\p{Lu}\w+)\s+\p{Ll}+ed\.?|\p{Ll}+ed\s+\p{Lu}\w+\.?"
)
_ASIDE = regex.compile(r",[^,]*,")
_CLAUSE_BREAK = regex.compile(r"[,;:]|\b(?:but|and)\b")
_NEGATION = regex.compile(
    r"""
      # "did not say" and "didn't say", but not "did not only say"
      (?: \b(?:do|does|did|ha[sd]|have|is|are|am|was|were|will|would|can|could)\s+not
        | \b(?:cannot|never|no\s+longer) | n['’]t | ['’](?:m|re|s|ve|d)\s+not
      ) \b (?! \s+(?:only|just|merely|help|hesitate|forget)\b )

    | # "Neither Ann nor Bob said", "Nobody said" and "At no point did she say"
      \b (?: neither | nor | nobody | no[\s-]one | none\s+of | nowhere | at\s+no
           | not\s+(?:once|one|a\s+single) ) \b

    | # "No official said" and "There is no evidence"
      (?: ^\W* | \b(?:is|was|are|were|ha[sd]|have|made|makes)\s+ ) no(?:ne|thing)? \s

    | # "refused to say"
      \b (?: refus | declin | fail ) (?: e | e?s | ed | ing ) \s+to\b
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
# "denied" and "doubts", but not "she was denied" or "without doubt".
_DENYING = regex.compile(
    r"(?<!(?<!\bit\s+)\b(?:was|were|been|are)\s+|\bwithout\s+(?:a\s+)?)"
    r"\b(?:den(?:y|ies|ied|ying)|disput(?:es?|ed)|doubt(?:s|ed)?)\b",
    regex.IGNORECASE,
)


def last_saying_verb(text: str) -> int | None:
    """Give where the last verb of saying in a text starts, or None if it has none."""
    verbs = [word.start() for word in _WORD.finditer(text) if word[0] in SAYING_VERBS]
    return verbs[-1] if verbs else None


def has_saying_verb(text: str) -> bool:
    """Tell whether a text has a verb of saying. Some of them may be nouns."""
    return last_saying_verb(text) is not None


def reports_after_quotations(text: str) -> list[int]:
    """Give where each report such as "she said" starts after a quotation.

    Treebanks without fiction have few of those, so a model may not cut before them.
    """
    return [
        match.end()
        for match in _AFTER_QUOTATION.finditer(text)
        if has_saying_verb(match["words"]) or _BARE_REPORT.fullmatch(match["words"])
    ]


def find_verb_edus(
    texts: Sequence[str], heads: Sequence[int | None], relations: Sequence[str | None]
) -> list[int]:
    """Give, for each EDU that may report something, the EDU to look for its verb in.

    That is the EDU itself, unless another interrupts it before the verb, as in "The
    mayor, | who resigned, | never claimed". Then it is the later part.
    """
    verb_edus = list(range(len(texts)))
    for edu, head in enumerate(heads):
        if head is not None and is_same_unit(relations[edu] or ""):
            lacks_verb = not has_saying_verb(texts[verb_edus[head]])
            if lacks_verb and has_saying_verb(texts[edu]):
                verb_edus[head] = edu
    return verb_edus


def is_denial(report: str) -> bool:
    """Tell whether the words that report a statement say that it was not asserted.

    "The mayor denied" and "The mayor never claimed" do. "The mayor did not deny" does
    not, as the two cancel out.
    """
    denying = _DENYING.search(report)
    verb = denying.start() if denying else last_saying_verb(report)
    # Only the verb's clause counts, and only up to the verb: not "said with no regret".
    before_verb = report.rstrip(",;: ") if verb is None else report[:verb]
    clause = _CLAUSE_BREAK.split(_ASIDE.sub(" ", before_verb))[-1]
    is_negated = _NEGATION.search(clause) is not None
    return is_negated != (denying is not None)
