"""Tokens for scripts without spaces, where the pipeline's tokeniser has no rule for them."""

import re
import unicodedata

from spacy.tokenizer import Tokenizer

# Thai and Lao, Myanmar, Khmer, CJK punctuation and kana, Han, and wide punctuation.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff\uff01-\uff0f\uff1a-\uff20]"
)
# From Thai to kana, which is where those scripts have their combining marks.
_RANGE_OF_MARKS = range(0x0E00, 0x3100)


def split_unspaced_scripts(tokenizer: object) -> None:
    """Have spaCy's rule-based tokeniser make a token of each character of those scripts.

    An EDU is made of whole tokens, and otherwise one token could be a whole paragraph.
    """
    if not isinstance(tokenizer, Tokenizer):
        return
    # A combining mark, such as a Thai vowel sign, stays with the character before it.
    characters = map(chr, _RANGE_OF_MARKS)
    marks = "".join(c for c in characters if unicodedata.category(c).startswith("M"))
    rule = f"(?:(?<={_UNSPACED})|(?={_UNSPACED}))(?![{marks}])"
    if tokenizer.infix_finditer is not None:
        infixes = getattr(tokenizer.infix_finditer, "__self__", None)
        # A function of the user's can't be added to, and the rule is added just once.
        if not isinstance(infixes, re.Pattern) or rule in infixes.pattern:
            return
        rule = f"{infixes.pattern}|{rule}"
    tokenizer.infix_finditer = re.compile(rule).finditer
