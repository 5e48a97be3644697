"""How likely each term of a document is to be in a summary of it.

A term is a word in lower case that is not a stop word.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from itertools import accumulate, chain, pairwise
from math import exp, fsum, log

import regex

from ..trees.tree import Tree, top_down
from .statements import find_sentences

# The scripts that are written without spaces, in which each character counts as a word.
_SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(rf"[{_SPACELESS}]\p{{P}}*|[^\s{_SPACELESS}]+")
_TERM = regex.compile(rf"(?V1)[{_SPACELESS}]|[\w--[_{_SPACELESS}]]+")
# Link targets, URLs, tags, and the ends of "don't" and "Ann's".
_NO_TERMS = regex.compile(r"\]\([^()]*\)|https?://\S+|<[^<>]*>|n['’]t\b|['’]\w\w?\b")
# A word with a capital in the middle of a sentence.
_NAME = regex.compile(r"(?<=[\p{Ll},] )\p{Lu}\w+")

# How much likelier a name is than another term, by a regression on GUM's summaries.
_NAME_ODDS = 2.5
# How fast a term loses standing for coming late. It is twice what that regression gives,
# which is safer in genres that open with their point.
_EARLINESS = 2
# Two terms that start with the same six letters count as one in a query.
_STEM_LENGTH = 6


def count_words(text: str) -> int:
    """Count words as a word processor does: by spaces, or Chinese and Japanese characters."""
    return len(_WORD.findall(text))


def find_terms(text: str, stop_words: Container[str]) -> list[str]:
    """Give a text's terms, in order. Its markup gives none."""
    terms = _TERM.findall(_NO_TERMS.sub(" ", text).lower())
    return [term for term in terms if term not in stop_words]


def weigh_terms(tree: Tree, terms: Sequence[Sequence[str]]) -> dict[str, float]:
    """Give the probability that each term is in a summary.

    Its odds rise with the number of EDUs that have it, and if it is a name. They rise
    more slowly with how early it comes and how central its EDUs are. The form and the
    numbers are those of a logistic regression on GUM's training summaries, rounded.

    terms: the terms of each EDU.
    """
    edus_with: dict[str, list[int]] = defaultdict(list)
    for edu, edu_terms in enumerate(terms):
        for term in dict.fromkeys(edu_terms):
            edus_with[term].append(edu)
    lengths = [
        count_words(text) if edu_terms else 0
        for text, edu_terms in zip(tree.edu_texts, terms, strict=True)
    ]
    words_before = list(accumulate(lengths, initial=0))
    names = {name.lower() for name in _NAME.findall(tree.text)}
    centrality = centralities(tree)

    weights = {}
    for term, edus in edus_with.items():
        earliness = (50 / (20 + words_before[edus[0]])) ** _EARLINESS
        standing = max(centrality[edu] for edu in edus) * earliness / len(tree)
        odds = 0.4 * len(edus) * standing ** (1 / 3)
        if term in names:
            odds *= _NAME_ODDS
        weights[term] = odds / (1 + odds)
    return weights


def weigh_answers(
    tree: Tree, terms: Sequence[Sequence[str]], query: Sequence[str]
) -> dict[int, float]:
    """Give what each EDU is worth to a query. The likeliest sentence has nearly 1 in all.

    A sentence's odds rise with the stems that it shares with the query, the more the
    rarer they are, and a little with those that the sentence before shares.

    terms, query: the terms of each EDU, and those of the query.
    """
    sentences = find_sentences(tree)
    query_stems = {term[:_STEM_LENGTH] for term in query}
    shared_stems = [
        query_stems & {term[:_STEM_LENGTH] for edu in sentence for term in terms[edu]}
        for sentence in sentences
    ]
    counts = Counter(chain.from_iterable(shared_stems))
    rarity = {stem: log((len(sentences) + 1) / (n + 0.5)) for stem, n in counts.items()}
    matches = [fsum(rarity[stem] for stem in stems) for stems in shared_stems]
    scores = [
        0.5 * match + 0.05 * previous for previous, match in pairwise([0, *matches])
    ]
    best = max(scores)

    worths = {}
    for sentence, score in zip(sentences, scores, strict=True):
        if score:
            worth = exp(score - best) - exp(-best)
            # The answer may be in any clause, so half goes to keeping the last one too.
            for edu in sentence:
                worths[edu] = worth / 2 / len(sentence)
            worths[sentence[-1]] += worth / 2
    return worths


def centralities(tree: Tree) -> list[float]:
    """Give how much of the text depends on each EDU, times how near it is to the root.

    An arc counts only as far as its probability, and less at each step. So an EDU below
    a doubtful arc or a wrong root keeps the standing that it has by itself.
    """
    probabilities = tree.probabilities or [None] * len(tree)
    certainty = [1.0 if p is None else p for p in probabilities]
    arcs = []  # Each comes after its head's.
    for edu in top_down(tree.heads):
        head = tree.heads[edu]
        if head is not None and head != edu:
            arcs.append((edu, head))

    support = [1.0] * len(tree)
    for edu, head in reversed(arcs):
        support[head] += 0.8 * certainty[edu] * support[edu]
    nearness = [(1 + p) / 2 for p in certainty]  # Only the roots keep these values.
    for edu, head in arcs:
        nearness[edu] = 0.7 * certainty[edu] * nearness[head] + 0.2 * (
            1 - certainty[edu]
        )
    return [support[edu] * (0.05 + nearness[edu]) for edu in range(len(tree))]
