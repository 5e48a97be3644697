"""Citation and footnote marks that touch a word, as in "streams.[1]" or "cholesterol.4"."""

import regex

from .outline import HIDDEN

_CITATION = regex.compile(
    r"""
    (?(DEFINE) (?P<numbers> \d{1,3} (?: [,–-] [ ]? \d{1,3} ){0,20} ) )      # 4 or 5,6 or 7-9

    (?= [\[(<^†‡\p{N}] )                    # This only makes the search quick.
    (?:
      # In square brackets. It may be escaped, and a link, as in [\[1\]](#note-1).
      (?<= [^\s\ufeff] \ufeff* ) \[ [\\\[\ufeff]{0,3}
      (?: (?&numbers) | \^[\w-]+ | \p{Ll} | (?:note|nb)[ ]\d+ | \w+[ ]needed )
      [\\\]\ufeff]{0,3} \] (?: \( [^()\s]* \) )?

    | # Raised or in round brackets, after punctuation. Elsewhere it may be a power.
      (?<= [.,;:!?] ["”’)\ufeff]* )
      (?: [⁰¹²³⁴⁵⁶⁷⁸⁹] [⁰¹²³⁴⁵⁶⁷⁸⁹⁻,]* | [†‡]+ | <sup> (?&numbers) </sup>
        | \^ \ufeff* (?&numbers) | \^? \( (?&numbers) \) )

    | # A bare number between two sentences, but not that of "Fig.4" or "3.14".
      (?<= (?: \p{L}{2} | [)\]"”’%] ) [.!?] ["”’)\ufeff]* )
      (?<! \b (?i: nos? | figs? | vol | pp | ch | eq | art | sec | op | rs | ver ) \. )
      (?&numbers) (?= \ufeff* (?: \s+ [^\p{Ll}\d\s] | \s*$ ) )

    | # The same after a year: "in 1962.4 The"
      (?<= \b (?:in|since|until) \s (?:1\d|20)\d\d \. )
      (?&numbers) (?= \s+ \p{Lu} | \s*$ )
    )
    """,
    regex.VERBOSE,
)


def hide_citations(text: str) -> str:
    """Give a text at the same offsets, with HIDDEN in place of such marks.

    The treebanks set every citation off with a space, and make an EDU of it. One that
    touches its word shares a token with it, so it has to stay with its clause.
    """
    return _CITATION.sub(lambda mark: HIDDEN * len(mark[0]), text)
