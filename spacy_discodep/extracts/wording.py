"""The English words by which one sentence limits another, or leans on it.

These are words of grammar, and not of any subject. A parser misses many conditions and
contrasts between sentences, so caveats.py looks for these too.
"""

import regex


def _any_of(*anywhere: str, at_start: tuple[str, ...] = ()) -> regex.Pattern[str]:
    """Make a pattern that finds any of some phrases as whole words, in any letter case.

    Each phrase is a small pattern. A space in it also matches a wrapped line of mail.

    at_start: phrases that count only as the first words of a text, after any marks.
    """
    choices = list(anywhere)
    if at_start:
        choices.append(rf"(?<=^[\W\d_]{{0,20}})(?:{'|'.join(at_start)})")
    pattern = "|".join(choices).replace(" ", r"[\s>]+")
    return regex.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", regex.IGNORECASE)


_PROVISOS = (
    "unless",
    r"except\w*",
    r"exclud\w+",
    "provid(?:ed|ing) (?:that|you|it|they)",
    "assuming",
    "barring",
    "(?:as|so) long as",
    "on (?:the )?condition",
    "in case",
    "in the event",
    "subject to",
    "apart from",
)

# The sentence narrows what was said before it: "Only members may vote."
RESTRICTION = _any_of(*_PROVISOS, "if", "only", "until", "must")
NEGATION = _any_of(
    "not", "no", "never", "nor", "neither", "none", "nothing", "cannot", r"\w+n['’]t"
)
# The sentence holds only in some cases, so no clause of it may be dropped.
CONDITION = _any_of(
    *_PROVISOS,
    "if",
    "only",
    "must",
    "when(?:ever)?",
    "once",
    "where",
    "provided",
    "who",
)
# Other words after which the end of a sentence may change what its start means.
SUBORDINATION = _any_of(
    "but",
    "yet",
    "(?:al)?though",
    "while",
    "whereas",
    "whose",
    "which",
    "that",
    "according",
)
# The sentence turns against the one before: "However, it leaks."
TURN = _any_of(
    "however",
    "nevertheless",
    "nonetheless",
    "otherwise",
    "instead",
    "though(?=[.,])",
    at_start=(
        "but",
        "yet",
        "still",
        "or",
        "even so",
        "that said",
        "in (?:fact|reality)",
        "on the other hand",
        "despite th(?:is|at)",
        "only",
        "not",
        "if not",
        "provided",
        *_PROVISOS,
    ),
)
# "This is false." and "Nobody believes that."
POINTS_BACK = _any_of(
    at_start=(
        "this",
        "that",
        "these",
        "those",
        r"(?:\w+ ){1,4}(?:this|that|so)(?=[.,])",
    )
)
POINTS_AHEAD = _any_of(
    "the following", "the next (?:step|line|sentence)", "below", "follows"
)
# The sentence reassures, so that whatever comes next is likely to be a limit.
ASSURANCE = _any_of("you (?:can|may)", "safe", "harmless", "free of", "is free")
PAST_TENSE = _any_of("was", "were", "had", "did")
# Clauses that only add to their sentence.
ADDITION = _any_of(
    at_start=("and", "so", "including", "such as", "for (?:example|instance)")
)
REASON = _any_of(at_start=("because",))

# The sentence warns by itself, wherever it stands: "Never do this on a replica."
PROHIBITION = _any_of(
    r"(?:must|should)(?: not| never|n['’]t)",
    "not (?:suitable|safe|recommended|advised|intended|for use)",
    at_start=(
        "do not",
        r"don['’]t",
        "never",
        "avoid",
        "beware",
        "be (?:careful|aware|warned)",
        "take care",
        "on no account",
        "under no circumstances",
    ),
)
# The sentence tells of a harm, or of how to keep clear of one.
HARM = _any_of(
    "unsafe",
    "dangerous",
    "harmful",
    "fatal",
    "toxic",
    "irreversible",
    "permanently",
    r"(?:can|may|could) (?:\w+ )?(?:cause|damage|harm|kill|destroy|lead to)",
    at_start=(
        "stop",
        "keep",
        "always",
        "make sure",
        "ensure",
        "check",
        "ask",
        "consult",
        "note",
    ),
)
# The sentence speaks to the reader, or of what was just advised.
ADVICE = _any_of(
    "you", "your", "must", "should", "this", "these", at_start=("it", "they")
)
