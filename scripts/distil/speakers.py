"""Inventing speakers, and the words that report them, for variants.py.

They are put together from parts, since a model would learn a short list by heart. A signal
is marked by its kind, as `editing.attach` takes it.
"""

from random import Random

import wordings


def one_speaker(rng: Random) -> str:
    """Give a name, or a description, of one person."""
    return _name(rng) if rng.random() < 0.45 else _description(rng)


def named_speaker(rng: Random) -> str:
    """Give any speaker but a pronoun."""
    if rng.random() < 0.2:
        return rng.choice(wordings.GROUPS + wordings.BODIES)
    return one_speaker(rng)


def any_speaker(rng: Random) -> str:
    return rng.choice(wordings.PRONOUNS) if rng.random() < 0.3 else named_speaker(rng)


def saying_verb(rng: Random) -> str:
    return f"<cue>{rng.choice(wordings.SAYING_VERBS)}</cue>"


def denying_verb(rng: Random) -> str:
    """Give a denial without its speaker, such as "never claimed"."""
    subject = "<source>{source}</source> "
    patterns = [denial for denial in wordings.DENIALS if denial.startswith(subject)]
    return fill_in(rng.choice(patterns).removeprefix(subject), rng)


def fill_in(pattern: str, rng: Random) -> str:
    """Give a pattern of wordings.DENIALS or wordings.ASSERTIONS its speakers and its verb."""
    plain, past = rng.choice(list(wordings.DENIABLE_VERBS.items()))
    return pattern.format(
        source=any_speaker(rng),
        other=named_speaker(rng),
        person=rng.choice(wordings.PEOPLE),
        plain=plain,
        past=past,
    )


def passive_report(rng: Random) -> str:
    """Give a report whose subject is the listener, such as "Ann was told by the vet"."""
    if rng.random() < 0.15:
        verb = f"<cue>{rng.choice(wordings.HEARING_VERBS)}</cue>"
        return f"{any_speaker(rng)} {verb} from <source>{named_speaker(rng)}</source>"
    if rng.random() < 0.2:
        return f"{rng.choice(wordings.PRONOUN_LISTENERS)} {_participle_phrase(rng)}"
    return " ".join(passive_parts(rng))


def passive_parts(rng: Random) -> tuple[str, str]:
    """Give a listener who is no pronoun, and the rest: "Ann" and "was told by the vet"."""
    listener, forms = rng.choice(
        [
            (rng.choice(wordings.GROUPS), wordings.PLURAL_PASSIVE_FORMS),
            (rng.choice(wordings.BODIES), wordings.PASSIVE_FORMS),
            (one_speaker(rng), wordings.PASSIVE_FORMS),
        ]
    )
    return listener, f"{rng.choice(forms)} {_participle_phrase(rng)}"


def _participle_phrase(rng: Random) -> str:
    """Give a phrase such as "told yesterday by the vet"."""
    parts = [f"<cue>{rng.choice(wordings.TELLING_VERBS)}</cue>"]
    if rng.random() < 0.25:
        parts.append(rng.choice(wordings.TIMES_AND_MEANS))
    if rng.random() < 0.5:
        parts.append(f"by <source>{named_speaker(rng)}</source>")
    return " ".join(parts)


def _name(rng: Random) -> str:
    first, last = rng.choice(wordings.FIRST_NAMES), rng.choice(wordings.LAST_NAMES)
    opening, closing = rng.choice(['""', "“”", "''"])
    nickname = opening + rng.choice(wordings.NICKNAMES) + closing
    title = rng.choice(wordings.TITLES)
    return rng.choice(
        [
            first,
            f"{first} {last}",
            f"{first} {last}",
            f"{title} {last}",
            f"{title} {first} {last}",
            f"{first} {nickname} {last}",
        ]
    )


def _description(rng: Random) -> str:
    """Give a phrase such as "an old farmer from Leeds"."""
    phrase = rng.choice(wordings.PEOPLE)
    if rng.random() < 0.4:
        phrase = f"{rng.choice(wordings.ADJECTIVES)} {phrase}"
    if rng.random() < 0.3:
        phrase = f"{phrase} {rng.choice(wordings.DESCRIPTIONS)}"
    determiner = rng.choice(wordings.DETERMINERS)
    if determiner == "a" and phrase[0] in "aeiou" and not phrase.startswith("union"):
        determiner = "an"
    return f"{determiner} {phrase}"
