"""Invented sentences whose links are known, for the wordings that a treebank lacks.

GUM says "if" 400 times, but has hardly any "due to", "except" or "provided that", and no
contract's lists. So pairs of its clauses are put into templates here. The sentences need
not make sense, since it is the connective that decides their labels.
"""

import random
import re
from collections.abc import Iterator, Sequence
from string import Formatter
from typing import NamedTuple

from spacy_discodep.trees import Tree
from spacy_discodep.trees.links import CAUSE, CONDITION, CONTRAST, PURPOSE, Link, Range


class Pattern(NamedTuple):
    """Ways to word one kind of link, or with a kind of None, to word no link.

    In a template, {A} is the antecedent, {C} the consequent, and {M} one of the markers.
    {S} and {P} are the consequent's subject and predicate, {G} is a goal of the consequent,
    and {X} is a clause that is no part of the link.

    antecedent, consequent: the shape of each side. It is a "clause", a noun "phrase", a
        "goal" that goes after "to" or stands as an order, a "series" of clauses, a "list"
        of clauses, or "steps", which are a list of orders.
    """

    kind: str | None
    templates: Sequence[str]
    markers: str
    antecedent: str = "clause"
    consequent: str = "clause"


SUBORDINATE = ["{C} {M} {A}.", "{C}, {M} {A}.", "{M} {A}, {C}."]
PREPOSITIONAL = [
    "{C} {M} {A}.",
    "{C} {M} {A}.",
    "{M} {A}, {C}.",
    "{C} {M} {A}, and {X}.",
]
ADVERBIAL = [
    "{A}. {M}, {C}.",
    "{A}; {M}, {C}.",
    "{A}, and {M} {C}.",
    "{A}. {S}, {M}, {P}.",
]
IF = "if, if, if, unless, provided that, provided, as long as, so long as"
RARE_IF = (
    "only if, providing that, on condition that, in the event that, in case, assuming, "
    "assuming that, supposing, to the extent that, whenever, unless and until"
)
EXCEPT = (
    "except that, except as, except if, except when, except where, save where, unless"
)
BECAUSE = "because, because, since, given that, seeing that, due to the fact that"
DUE_TO = (
    "due to, due to, owing to, because of, as a result of, on account of, thanks to"
)
THEREFORE = (
    "therefore, thus, hence, as a result, consequently, accordingly, for this reason"
)
FAULTS = "fixed a bug, fixed an issue, we found a case, this solves a problem, there is a flaw"
AS_STATED = "defined by, described in, shown in, required by, set out in, indicated by"
PATTERNS = [
    Pattern(CONDITION, SUBORDINATE, IF),
    Pattern(CONDITION, ["{S}, {M} {A}, {P}.", "{M} {A}, {C} to {G}."], IF),
    Pattern(CONDITION, SUBORDINATE, IF, consequent="goal"),
    Pattern(
        CONDITION, ["{M} {A}{C}.", "{M} {A}, you must{C}."], IF, consequent="steps"
    ),
    Pattern(CONDITION, SUBORDINATE, RARE_IF),
    Pattern(CONDITION, SUBORDINATE, EXCEPT),
    Pattern(CONDITION, SUBORDINATE, IF, antecedent="series"),
    Pattern(CONDITION, ["{C} {M}{A}."], IF, antecedent="list"),
    Pattern(CONDITION, ["{M} {A} then{C}.", "{M} {A}{C}."], IF, consequent="list"),
    Pattern(
        CONDITION, PREPOSITIONAL, "in the event of, in case of", antecedent="phrase"
    ),
    Pattern(CAUSE, [*SUBORDINATE, "{M} {A}, {C} to {G}."], BECAUSE),
    Pattern(CAUSE, PREPOSITIONAL, DUE_TO, antecedent="phrase"),
    Pattern(CAUSE, PREPOSITIONAL, DUE_TO, antecedent="phrase"),
    Pattern(CAUSE, PREPOSITIONAL, DUE_TO, antecedent="phrase"),
    Pattern(CAUSE, ADVERBIAL, THEREFORE),
    Pattern(CAUSE, ["{A}, {M} {C}."], "so, so, which is why"),
    Pattern(
        CONTRAST, ["{M} {A}, {C}."], "although, even though, whereas, even if, though"
    ),
    Pattern(CONTRAST, PREPOSITIONAL, "despite, in spite of", antecedent="phrase"),
    Pattern(
        CONTRAST, ADVERBIAL, "however, instead, nevertheless, even so, by contrast"
    ),
    Pattern(PURPOSE, ["{C} {M} {A}."], "so that, in order that"),
    Pattern(
        PURPOSE, ["{C} {M} {A}.", "{M} {A}, {C}."], "in order to, so as to", "goal"
    ),
    Pattern(PURPOSE, ["{C} to {A}.", "To {A}, {C}."], "", "goal"),
    Pattern(None, ["{X}, and it is {M} {A}."], "due to, about to, likely to", "goal"),
    Pattern(
        None, ["The bus is {M} {A}.", "Our guests were {M} {A}."], "due to", "goal"
    ),
    Pattern(
        None, PREPOSITIONAL, "according to, prior to, next to, as part of", "phrase"
    ),
    Pattern(
        None, ["{M} if {A}."], "I wonder, she asked, check, we don't know, let's see"
    ),
    Pattern(None, ["{M} where {A}.", "{M} in which {A}."], FAULTS),
    Pattern(None, ["{C}, as {M} {A}.", "{C} as {M} {A}."], AS_STATED, "phrase"),
    Pattern(None, SUBORDINATE, "after, before, as soon as"),
]
# The sides of links with these markers are whole clauses.
JOINS_CLAUSES = {"if", "because", "although", "though", "but", "so"}
PLAIN_CLAUSE = re.compile(r"[A-Za-z][\w'’-]*(?: [\w'’-]+){1,11}")
CONNECTIVE = re.compile(
    r"(?i)\b(?:and|but|so|if|because|then|when|though|as|while|uh|um)\b"
)
NOUN_PHRASE = re.compile(r"\b(?:of|about|from) ((?:[a-z]+ ){0,4}[a-z]{4,})[.,]")
DETERMINERS = {"the", "a", "an", "my", "your", "our", "their", "his", "her"}
BULLETS = [("(a) ", "(b) "), ("(i) ", "(ii) "), ("- ", "- "), ("1. ", "2. ")]


class Stock(NamedTuple):
    """The words of a treebank that invented sentences are made of."""

    clauses: list[str]
    phrases: list[str]
    goals: list[str]


def invent_examples(trees: Sequence[Tree], count: int, seed: int = 0) -> Iterator[Tree]:
    """Give texts of one to three sentences with their links, from the trees' words."""
    rng = random.Random(seed)
    stock = take_stock(trees)
    for _ in range(count if all(stock) else 0):
        text, links = "", []
        for pattern in rng.choices(PATTERNS, k=rng.choice([1, 1, 2, 3])):
            if text:
                text += rng.choice([" ", "\n\n"])
            consequent = invent_side(pattern.consequent, stock, rng)
            subject, predicate = split_clause(consequent)
            parts = {
                "A": invent_side(pattern.antecedent, stock, rng),
                "C": consequent,
                "M": rng.choice(pattern.markers.split(", ")),
                "S": subject,
                "P": predicate,
                "G": rng.choice(stock.goals),
                "X": rng.choice(stock.clauses),
            }
            text, places = fill(text, rng.choice(pattern.templates), parts)
            if "S" in places:
                places["C"] = places["S"][0], places["P"][1]
            if pattern.kind is not None:
                links.append(
                    Link(pattern.kind, places["A"], places["C"], places.get("M"))
                )
            if "G" in places:
                links.append(Link(PURPOSE, places["G"], places["C"]))
        yield Tree(text, [], [], [], links=links)


def split_clause(clause: str) -> tuple[str, str]:
    """Cut a clause where its subject probably ends."""
    words = clause.split(" ")
    length = 2 if words[0] in DETERMINERS and len(words) > 2 else 1
    return " ".join(words[:length]), " ".join(words[length:])


def take_stock(trees: Sequence[Tree]) -> Stock:
    """Collect noun phrases, and the short sides of links that have no link inside."""
    stock = Stock([], [], [])
    for tree in trees:
        stock.phrases.extend(NOUN_PHRASE.findall(tree.text))
        for link in tree.links or ():
            marker = link.marker and tree.text[slice(*link.marker)].lower()
            if marker in JOINS_CLAUSES:
                for side in (link.antecedent, link.consequent):
                    if clause := read_plain_side(tree, side):
                        stock.clauses.append(clause)
            elif link.kind == PURPOSE:
                goal = read_plain_side(tree, link.antecedent)
                if goal and goal.startswith("to "):
                    stock.goals.append(goal.removeprefix("to "))
    return stock


def read_plain_side(tree: Tree, side: Range) -> str | None:
    """Give a side as it would stand inside a sentence, if it is short and simple."""
    start, end = side
    words = tree.text[start:end].strip(" ,.")
    extents = (link.extent for link in tree.links or ())
    holds_link = any(start <= first and last <= end for first, last in extents)
    if holds_link or CONNECTIVE.search(words) or not PLAIN_CLAUSE.fullmatch(words):
        return None
    return words if re.match(r"I\b", words) else words[0].lower() + words[1:]


def invent_side(shape: str, stock: Stock, rng: random.Random) -> str:
    """Give a side of one of the shapes that a Pattern names."""
    first, second, third = rng.choices(stock.clauses, k=3)
    conjunction = rng.choice(["and", "and", "or"])
    if shape == "phrase":
        return rng.choice(stock.phrases)
    if shape == "goal":
        return rng.choice(stock.goals)
    if shape == "series":
        return f"{first}, {second}, {conjunction} {third}"
    if shape == "steps":
        first, second = rng.choices(stock.goals, k=2)
    if shape in ("list", "steps"):
        first_bullet, second_bullet = rng.choice(BULLETS)
        gap = rng.choice(["\n", "\n\n"])
        joint = rng.choice([f"; {conjunction}", f", {conjunction}", ";", ""])
        return f":\n\n{first_bullet}{first}{joint}{gap}{second_bullet}{second}"
    return first


def fill(
    text: str, template: str, parts: dict[str, str]
) -> tuple[str, dict[str, tuple[int, int]]]:
    """Add a filled template to a text, and give that with the range of each part."""
    places = {}
    for literal, name, _, _ in Formatter().parse(template):
        text += literal
        if name is not None:
            part = parts[name]
            if not text or text.rstrip().endswith("."):
                part = part[0].upper() + part[1:]
            places[name] = len(text), len(text) + len(part)
            text += part
    return text, places
