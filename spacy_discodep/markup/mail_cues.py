"""Guessing which lines of a mail are not the writer's prose. In doubt, a line is prose.

Each function takes lines without spaces at their ends.
"""

import re
from itertools import zip_longest

import regex

# The names of header fields, as mail programs write them in many languages.
_SENDER = "from|von|de|van|da|fra|från|od|lähettäjä|от|发件人|寄件者|差出人"
# The fields that a mail has, and a timetable or an invitation doesn't.
_MAIL_FIELDS = (
    "subject|sent|betreff|gesendet|objet|sujet|envoyé(?: le)?|onderwerp|verzonden|oggetto"
    "|inviato|asunto|assunto|enviad[oa](?: el| em)?|emne|sendt|ämne|skickat|temat|wysłano"
    "|aihe|lähetetty|тема|отправлено|主题|发送时间|件名|送信日時"
)
_OTHER_FIELDS = (
    f"{_MAIL_FIELDS}|to|b?cc|reply-to|importance|attachments|dat[ae]|dat[ou]m?|fecha|an?|à|aan"
    "|para|till?|do|kopie?|copie à|vastaanottaja|кому|копия|дата|收件人|抄送|宛先"
)
# A line with one of some fields, which may be bold: "*From:* Ann".
_FIELD = r"\**(?:{})[*\s]?[:：].*\n"
# The sender, with up to three fields before it and at least one after. A blank line or a
# wrapped value may lie between two fields.
_HEADERS = re.compile(
    rf"(?i)(?:{_FIELD.format(_OTHER_FIELDS)}){{0,3}}{_FIELD.format(_SENDER)}"
    rf"(?:(?:\n|.*[@<>;].*\n)?{_FIELD.format(_OTHER_FIELDS)})+"
)
# An address, or a field that only a mail has.
_SURE_HEADERS = re.compile(rf"(?im)@|^{_FIELD.format(_MAIL_FIELDS)}")
# "-----Original Message-----" and its like.
_DIVIDER = re.compile(
    r"(?i)-{2,} ?(?:forwarded by .*|(?:\w+ )?(?:original|forwarded|ursprüngliche|origine"
    r"|weitergeleitete|oorspronkelijk|d'origine|transféré)e?(?: \w+)?) ?-{2,}"
    r"|begin forwarded message:"
)

# The clues to a line such as "On 3 May 2021 at 10:04, Ann <ann@example.org> wrote:".
_ADDRESS = re.compile(r"(?<!\S)[^\s@]*@\S+")
_WROTE = re.compile(
    r"\b(?:wrote|writes|schrieb|schreef|skrev|écrit|escribió|escreveu|scritto|napisała?"
    r"|kirjoitti|írta|пишет|написала?)\b|写道"
)
_YEAR = re.compile(r"\b(?:19|20)\d\d(?!\d)")
_TIME = re.compile(r"\d[:.h]\d\d\b")
# What the first of its lines has, if it is wrapped.
_OPENING = re.compile(rf"^On |{_YEAR.pattern}")
# A word in lower case that no name or job title would have. A sentence has several.
_LOWER_CASE = regex.compile(
    r"(?<!\S)(?!(?:of|and|for|at|on)\b)\p{Ll}{2,}[,;.?!]?(?!\S)"
)

# The parts of a signature.
_DEVICE = re.compile(r"(?:Sent from my|Get Outlook for) [\w ]{1,30}(?:<\S+>)?")
_CLOSING = re.compile(
    r"(?i)(?:(?:best|kind|kindest|warm|many|with|all the) ){0,2}(?:regards|wishes|cheers"
    r"|best|(?P<thanks>thanks|thank you)|(?:yours )?(?:sincerely|faithfully|truly))[,.!]?"
)
# "Ann", "-- Ann Lee" or "Ann Lee | Head Vet"
_NAME = regex.compile(r"[-*]*\p{L}[\p{L}.'’-]*(?:[ ,|]+\p{Lu}[\p{L}.'’-]*){0,4}\*?")
_SENTENCE = regex.compile(
    r"""
      (?i: ^p\.?[ ]?(p\.?[ ]?)?s\b )        # P.S.
    | ^(?: [-*•] | \d+[.)] )[ ]             # An item of a list
    | (?: [?!:。]                           # A final stop, but not that of "Ltd." or "Ann L."
        | (?<!\b(?:Ltd|Inc|Co|Corp|Jr|\p{Lu})) \.
      ) ["”')]?$
    """,
    regex.VERBOSE,
)

# The clues to a legal notice, and to the footer of a mailing list.
_THIS_MAIL = re.compile(r"(?i)\bthis (?:e-?mail|message|communication|transmission)")
_LEGALESE = re.compile(
    r"(?i)confidential|privileged|intended (?:solely|only|recipient)|addressee|prohibited"
    r"|liability|in error|notify the sender|unauthori[sz]ed"
)
_LIST_FOOTER = re.compile(
    r"(?im)^(?:\S+ mailing list(?: --.*)?$|to unsubscribe\b|reply to this email directly"
    r"|you (?:received|are receiving) this (?:\w+ )?because)"
)
# A line that is drawn across the page.
_RULE = re.compile(r"[-_=*~—]{2,}|—")


def count_headers(lines: list[str]) -> int:
    """Count the first lines that are an earlier message's headers, or announce them."""
    if _DIVIDER.fullmatch(lines[0]):
        return 1
    found = _HEADERS.match("\n".join([*lines, ""]))
    return found[0].count("\n") if found and _SURE_HEADERS.search(found[0]) else 0


def count_attribution(lines: list[str]) -> int:
    """Count the first lines that make up one such as "On Monday, Ann wrote:", if any do."""
    count = _count_lines_to_colon(lines)
    if count == 0:
        return 0
    # An address becomes "@", so that the digits in it don't pass for a year or a time.
    text = _ADDRESS.sub("@", " ".join(lines[:count]))
    has_wrote = _WROTE.search(text) is not None
    has_address = "@" in text
    has_time = _TIME.search(text) is not None
    has_year = _YEAR.search(text) is not None
    # A sentence that happens to end in "wrote:" has more words in lower case.
    other_words = len(_LOWER_CASE.findall(_WROTE.sub("W", text)))
    is_stamped = has_address and has_time and has_year
    is_sure = is_stamped or (has_wrote and (has_address or has_time))
    if is_sure and other_words <= 4:
        return count
    is_likely = (has_wrote or has_address) and opens_quotation(lines[count:])
    return count if is_likely and other_words <= 1 else 0


def _count_lines_to_colon(lines: list[str]) -> int:
    """Count the lines up to a final colon or "wrote", if they are one wrapped line.

    There are at most three, and only the first may start with "On" or have a year.
    """
    ends = [line.rstrip(" -").endswith((":", "：", "wrote")) for line in lines[:3]]
    if not any(ends):
        return 0
    first, *rest = lines[: ends.index(True) + 1]
    if not rest:
        return 1
    is_wrapped = (
        _opens_attribution(first)
        and not first.endswith(("!", "?", "."))
        and all(line and not _opens_attribution(line) for line in rest)
    )
    return 1 + len(rest) if is_wrapped else 0


def _opens_attribution(line: str) -> bool:
    return _OPENING.search(_ADDRESS.sub("@", line)) is not None


def opens_quotation(lines: list[str]) -> bool:
    """Tell whether the first line that is not blank starts with ">"."""
    return next((line for line in lines if line), "").startswith(">")


def find_signatures_and_rules(lines: list[str]) -> set[int]:
    """Give the numbers of a body's lines that are rules or signatures.

    A signature starts at "--" or at a closing such as "Best wishes,", and ends before
    the next sentence.
    """
    filled = [i for i, line in enumerate(lines) if line]
    signatures: set[int] = set()
    in_signature = False
    # Until something other than a greeting has been said, "Thanks!" is the reply itself.
    has_message = False
    for i, following in zip_longest(filled, filled[1:]):
        line = lines[i]
        next_line = "" if following is None else lines[following]
        is_signed = bool(_NAME.fullmatch(next_line)) and not _is_sentence(next_line)
        closing = _CLOSING.fullmatch(line)
        if closing and (has_message or not closing["thanks"]):
            opens = is_signed or not next_line or bool(_RULE.fullmatch(next_line))
        else:
            opens = line == "--" and (is_signed or following == i + 1)
        goes_on = in_signature and not _is_sentence(line)
        in_signature = opens or goes_on or bool(_DEVICE.fullmatch(line))
        if in_signature:
            signatures.add(i)
        has_message = has_message or not line.endswith(",")
    return signatures | {i for i in filled if _RULE.fullmatch(lines[i])}


def is_notice(paragraph: str, *, is_set_off: bool) -> bool:
    """Tell whether a paragraph is a legal notice, or the footer of a mailing list.

    is_set_off: whether it follows a signature or a rule, so that fewer clues will do.
    """
    terms = {term.lower() for term in _LEGALESE.findall(" ".join(paragraph.split()))}
    if _THIS_MAIL.search(paragraph) and len(terms) >= (2 if is_set_off else 3):
        return True
    return is_set_off and _LIST_FOOTER.search(paragraph) is not None


def _is_sentence(line: str) -> bool:
    """Tell a line of prose from one of a signature."""
    return bool(_SENTENCE.search(line)) or len(_LOWER_CASE.findall(line)) > 1
