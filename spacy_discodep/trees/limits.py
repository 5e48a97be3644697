"""What an extract must keep together, so that it claims no more than the text does.

A parser's labels and heads are often wrong. So a clause stays with its sentence unless
its words, its punctuation and the tree all show that the sentence is true without it.
The words are English: in another language, sentences mostly stay whole.
"""

from collections.abc import Iterator
from itertools import pairwise

import regex

from .blocks import edu_ranges
from .statements import CLOSERS, SAME_UNIT, find_sentences
from .tree import Tree, unit_starts


def _words(choices: str) -> str:
    """A pattern for whole words, which an underscore for emphasis may touch."""
    return r"(?i)(?<![^\W_])(?:" + choices.replace(" ", r"[\s>]+") + r")(?![^\W_])"


_CONDITIONS = (
    "if|unless|except|excepting|excluding|provided|providing|assuming|supposing|barring"
    "|until|till|only (?:if|when|after|where|while)|(?:as|so) long as|insofar as"
    "|on (?:the )?condition|in case|in the event|subject to|depending|apart from"
    "|other than|to the extent|but (?:not|never|only)"
)
_LIMIT = regex.compile(
    _words(f"{_CONDITIONS}|only|otherwise|when|whenever|once|as far as|according to")
)
_OPENING_CONDITION = regex.compile(
    r"(?i)[\W\d_]*(?:(?:and|but|or|not|that is)[\W_]+)?" + _words(_CONDITIONS)
)
_NEGATION = regex.compile(_words(r"not|no|never|nor|neither|cannot|none|\w+n['’]t"))
_REPORT = regex.compile(
    _words(
        r"says?|said|told|claim(?:s|ed)?|alleg\w+|den(?:y|ies|ied)|report(?:s|ed|edly)"
        r"|believe[sd]?|thinks?|thought|argue[sd]?|insist(?:s|ed)?|suggest(?:s|ed)?"
    )
)
_RELATIVE = regex.compile(_words("who|whom|whose|which|that|where"))
_COMMENT = regex.compile(
    r"[\W_]*"
    + _words(
        "which|who|whose|including|such as|for example|for instance|although|though"
    )
)
_CONJUNCTION = regex.compile(r"[\W_]*" + _words("and|but|so|yet|then|whereas|because"))
_REASON = regex.compile(r"[\W_]*" + _words("because"))
_SET_OFF = regex.compile(rf"(?r)(?:[,;—–]|\s-|--){CLOSERS}")
_COLON = regex.compile(rf"(?r)[:：]{CLOSERS}")
_LIMITING_LABEL = regex.compile(r"(?i).*(condition|contingency|hypothetical|otherwise)")
_ATTRIBUTION = regex.compile(r"(?i)attribution")


def find_units(tree: Tree, *, sentences: bool) -> tuple[list[int], list[int | None]]:
    """Group EDUs into units that are kept or dropped whole, each numbered as its first.

    Gives each EDU's unit and, at each unit's number, any earlier unit that it needs.
    sentences: never split one.
    """
    texts, found = tree.edu_texts, find_sentences(tree)
    units = [sentence.start for sentence in found for _ in sentence]
    needs: list[int | None] = [None] * len(tree)
    introductions = dict(_introductions(tree, texts, units))
    ties = [(units[a], units[b]) for a, b in _ties(tree, texts, found, introductions)]
    tied = {sentence for pair in ties if pair[0] != pair[1] for sentence in pair}
    units = _join(units, ties)
    for sentence in found:
        if not sentences and sentence.start not in tied:
            _split(tree, texts, sentence, units, needs)
    for edu, introduction in introductions.items():
        if units[edu] == edu and needs[edu] is None:
            needs[edu] = units[introduction]
    return units, needs


def _ties(
    tree: Tree, texts: list[str], sentences: list[range], introductions: dict[int, int]
) -> Iterator[tuple[int, int]]:
    """Pairs of EDUs whose sentences stand or fall together."""
    for edu, (head, label) in enumerate(zip(tree.heads, tree.relations, strict=True)):
        binds = (
            p.match(label or "") for p in (SAME_UNIT, _ATTRIBUTION, _LIMITING_LABEL)
        )
        if head is not None and any(binds):
            yield edu, head
    paragraphs, in_quotation = unit_starts(tree.paragraphs), False
    for last, own in pairwise(sentences):
        before = " ".join(texts[last.start : last.stop])
        in_quotation ^= sum(map(before.count, '"“”')) % 2 == 1
        in_quotation &= own.start not in paragraphs
        # A sentence inside a quotation has the speaker of the others.
        if in_quotation:
            yield own.start, last.start
        # A condition with no clause of its own to limit: "Unless you are pregnant."
        for edu in own:
            head = tree.heads[edu]
            if head is None or head in own or not _OPENING_CONDITION.match(texts[edu]):
                continue
            yield edu, head
        if _OPENING_CONDITION.match(texts[own.start]) and not any(
            _SET_OFF.match(texts[edu]) for edu in own
        ):
            yield own.start, last.start
    # "You may be fined if:" and each item after it.
    limited = {edu for edu in set(introductions.values()) if _LIMIT.search(texts[edu])}
    for edu, introduction in introductions.items():
        if introduction in limited or _OPENING_CONDITION.match(texts[edu]):
            yield edu, introduction


def _introductions(
    tree: Tree, texts: list[str], sentences: list[int]
) -> Iterator[tuple[int, int]]:
    """Sentences, each with the EDU that leads in to it. A later pair replaces an earlier.

    That is the "Never:" before a list or a paragraph, or the item that a list is in.
    """
    for edu in range(1, len(tree)):
        if sentences[edu] == edu and _COLON.match(texts[edu - 1]):
            yield edu, edu - 1
    entry_ends: list[int] = []
    for block, own in edu_ranges(tree.blocks, tree.edus):
        while entry_ends and entry_ends[-1] <= own.start:
            entry_ends.pop()
        if block.kind == "entry":
            entry_ends.append(own.stop)
        elif (
            block.kind in ("list", "quotation")
            and own.start
            and (entry_ends or _COLON.match(texts[own.start - 1]))
        ):
            yield from ((edu, own.start - 1) for edu in own if sentences[edu] == edu)


def _join(units: list[int], ties: list[tuple[int, int]]) -> list[int]:
    """Renumber units that ties connect, each as the first of them."""
    neighbours: dict[int, list[int]] = {}
    for a, b in ties:
        neighbours.setdefault(a, []).append(b)
        neighbours.setdefault(b, []).append(a)
    first: dict[int, int] = {}
    for unit in sorted(neighbours):
        stack = [unit]
        while stack:
            if (other := stack.pop()) not in first:
                first[other] = unit
                stack += neighbours[other]
    return [first.get(unit, unit) for unit in units]


def _split(
    tree: Tree,
    texts: list[str],
    sentence: range,
    units: list[int],
    needs: list[int | None],
) -> None:
    """Make a unit of each aside, and of each clause before which the sentence may stop."""
    if any(
        _LIMIT.search(texts[edu]) or _LIMITING_LABEL.match(tree.relations[edu] or "")
        for edu in sentence
    ):
        return
    heads = {tree.heads[edu] for edu in sentence}
    asides = {
        edu
        for edu in sentence[1:]
        if edu not in heads
        and tree.heads[edu] in sentence
        and _is_aside(tree, texts, edu)
    }
    stops = set(_stops(tree, texts, sentence, asides))
    current = sentence.start
    for edu in sentence[1:]:
        if edu in stops or edu in asides:
            units[edu], needs[edu] = edu, current
            current = edu if edu in stops else current
        else:
            units[edu] = current


def _is_aside(tree: Tree, texts: list[str], edu: int) -> bool:
    """Whether an EDU is in brackets, or is a comment with a comma on both sides."""
    text = texts[edu]
    if _reports(tree, texts, edu) or SAME_UNIT.match(tree.relations[edu] or ""):
        return False
    if text[0] == "(" and text.rstrip(".,;")[-1:] == ")":
        # Brackets may hold a restriction too: "(aged over 12)". These hold none.
        return bool(
            _COMMENT.match(text) or regex.search(r"(?i)^\(see\b|, \d{4}\)", text)
        )
    return all(
        (_COMMENT.match(text), _SET_OFF.match(texts[edu - 1]), _SET_OFF.match(text))
    )


def _stops(
    tree: Tree, texts: list[str], sentence: range, asides: set[int]
) -> Iterator[int]:
    """The EDUs, last first, from which the rest of the sentence may be left out."""
    openings = set(_openings(tree, texts, sentence, asides))
    # Of the EDUs after this one, up to the last stop: the first head, and any comma.
    first_head, has_comma = sentence.stop, False
    for edu in reversed(sentence[1:]):
        if _reports(tree, texts, edu):
            return
        # After a comment's closing comma, the clause that it interrupted may go on.
        interrupts = has_comma and _COMMENT.match(texts[edu])
        if edu in openings and first_head >= edu and not interrupts:
            yield edu
            first_head, has_comma = sentence.stop, False
        else:
            first_head = min(first_head, tree.heads[edu] or 0)
            has_comma |= bool(_SET_OFF.match(texts[edu - 1]))


def _openings(
    tree: Tree, texts: list[str], sentence: range, asides: set[int]
) -> Iterator[int]:
    """The EDUs that open a further statement, on which no earlier EDU depends."""
    last_head, is_plain = -1, True
    for edu in sentence:
        text, head = texts[edu], tree.heads[edu]
        if head is not None and head in sentence:
            is_part = SAME_UNIT.match(tree.relations[edu] or "")
            if max(head, last_head) < edu and not is_part and edu not in asides:
                adds = _COMMENT.match(text) or _CONJUNCTION.match(text)
                if (adds and _SET_OFF.match(texts[edu - 1])) or (
                    is_plain and _REASON.match(text)
                ):
                    yield edu
            last_head = max(last_head, head)
        # "Because" may be what is denied, or belong to a clause that restricts.
        is_plain &= not (_NEGATION.search(text) or _RELATIVE.search(text))


def _reports(tree: Tree, texts: list[str], edu: int) -> bool:
    return bool(
        _ATTRIBUTION.match(tree.relations[edu] or "") or _REPORT.search(texts[edu])
    )
