"""How likely each term of a document is to be in a summary of it."""

from collections import Counter
from collections.abc import Container, Sequence
from itertools import accumulate, chain, pairwise
from math import exp, fsum, log

import regex

from ..trees.tree import Tree, top_down
from .statements import find_sentences

_SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(rf"[{_SPACELESS}]\p{{P}}*|[^\s{_SPACELESS}]+")
_TERM = regex.compile(rf"(?V1)[{_SPACELESS}]|[\w--[_{_SPACELESS}]]+")
# Link targets, URLs, tags, and the ends of "don't" and "Ann's".
_NO_TERMS = regex.compile(r"\]\([^()]*\)|https?://\S+|<[^<>]*>|n['’]t\b|['’]\w\w?\b")
_NAME = regex.compile(r"(?<=[\p{Ll},] )\p{Lu}\w+")
_NAME_ODDS, _EARLINESS, _STEM = 2.5, 2, 6


def count_words(text: str) -> int:
    """As a word processor counts: by spaces, and by characters in Chinese and Japanese."""
    return len(_WORD.findall(text))


def find_terms(text: str, stop_words: Container[str]) -> list[str]:
    terms = _TERM.findall(_NO_TERMS.sub(" ", text).lower())
    return [term for term in terms if term not in stop_words]


def weigh_terms(tree: Tree, terms: Sequence[Sequence[str]]) -> dict[str, float]:
    """A probability for each term, given those of each EDU.

    Its odds rise with the number of EDUs that have it, and if it is a name. They rise
    more slowly with how early it comes and how central its EDUs are. The form and the
    constants are those of a logistic regression on GUM's training summaries, rounded.
    _EARLINESS is twice its own, which is safer in genres that open with their point.
    """
    places: dict[str, list[int]] = {}
    for edu, own in enumerate(terms):
        for term in dict.fromkeys(own):
            places.setdefault(term, []).append(edu)
    texts = (
        text if own else "" for text, own in zip(tree.edu_texts, terms, strict=True)
    )
    words_before = list(accumulate(map(count_words, texts), initial=20))
    names = {name.lower() for name in _NAME.findall(tree.text)}
    central = centralities(tree)
    weights = {}
    for term, edus in places.items():
        early = (50 / words_before[edus[0]]) ** _EARLINESS
        standing = max(central[edu] for edu in edus) * early / len(tree)
        odds = 0.4 * len(edus) * standing ** (1 / 3)
        odds *= _NAME_ODDS if term in names else 1
        weights[term] = odds / (1 + odds)
    return weights


def weigh_answers(
    tree: Tree, terms: Sequence[Sequence[str]], query: Sequence[str]
) -> dict[int, float]:
    """What each EDU is worth to a query, with nearly 1 for the likeliest sentence.

    A sentence's odds rise with the stems that it shares with the query, the more the
    rarer they are, and a little with those that the sentence before shares.
    """
    wanted, sentences = {term[:_STEM] for term in query}, find_sentences(tree)
    shared = [wanted & {t[:_STEM] for i in own for t in terms[i]} for own in sentences]
    counts = Counter(chain.from_iterable(shared))
    rarity = {stem: log((len(shared) + 1) / (n + 0.5)) for stem, n in counts.items()}
    matches = [fsum(map(rarity.__getitem__, own)) for own in shared]
    scores = [0.5 * own + 0.05 * last for last, own in pairwise([0, *matches])]
    best = max(scores)
    # Half goes to a sentence's end, since the answer may be in any of its clauses.
    return {
        edu: (exp(score - best) - exp(-best)) * (1 / len(own) + (edu == own[-1])) / 2
        for own, score in zip(sentences, scores, strict=True)
        for edu in (own if score else ())
    }


def centralities(tree: Tree) -> list[float]:
    """How much of the text depends on each EDU, times how near it is to the root.

    An arc counts only as far as its marginal probability, and less at each step. So an
    EDU below a doubtful arc or a wrong root keeps the standing that it has on its own.
    """
    given = tree.probabilities or [None] * len(tree)
    sure = [1.0 if probability is None else probability for probability in given]
    order = top_down(tree.heads)
    arcs = [
        (edu, head) for edu in order if (head := tree.heads[edu]) not in (None, edu)
    ]
    support, nearness = [1.0] * len(tree), [(1 + p) / 2 for p in sure]
    for edu, head in reversed(arcs):
        support[head] += 0.8 * sure[edu] * support[edu]
    for edu, head in arcs:
        nearness[edu] = 0.7 * sure[edu] * nearness[head] + 0.2 * (1 - sure[edu])
    return [s * (0.05 + n) for s, n in zip(support, nearness, strict=True)]
