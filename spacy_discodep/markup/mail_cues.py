"""Guessing which lines of a mail are not the writer's prose. In doubt, a line is prose.

Each function takes lines without spaces at their ends.
"""

import re

import regex

_SENDER = "from|von|de|van|da|fra|från|od|lähettäjä|от|发件人|寄件者|差出人"
# The fields that a mail has, and a timetable or an invitation doesn't.
_OF_MAIL = (
    "subject|sent|betreff|gesendet|objet|sujet|envoyé(?: le)?|onderwerp|verzonden|oggetto"
    "|inviato|asunto|assunto|enviad[oa](?: el| em)?|emne|sendt|ämne|skickat|temat|wysłano"
    "|aihe|lähetetty|тема|отправлено|主题|发送时间|件名|送信日時"
)
_OTHER = (
    f"{_OF_MAIL}|to|b?cc|reply-to|importance|attachments|dat[ae]|dat[ou]m?|fecha|an?|à|aan"
    "|para|till?|do|kopie?|copie à|vastaanottaja|кому|копия|дата|收件人|抄送|宛先"
)
_FIELD = r"\**(?:{})[*\s]?[:：].*\n"
# A blank line or a wrapped value may lie between two fields.
_HEADERS = re.compile(
    rf"(?i)(?:{_FIELD.format(_OTHER)}){{0,3}}{_FIELD.format(_SENDER)}"
    rf"(?:(?:\n|.*[@<>;].*\n)?{_FIELD.format(_OTHER)})+"
)
_SURE_HEADERS = re.compile(rf"(?im)@|^{_FIELD.format(_OF_MAIL)}")
_DIVIDER = re.compile(
    r"(?i)-{2,} ?(?:forwarded by .*|(?:\w+ )?(?:original|forwarded|ursprüngliche|origine"
    r"|weitergeleitete|oorspronkelijk|d'origine|transféré)e?(?: \w+)?) ?-{2,}"
    r"|begin forwarded message:"
)
_ADDRESS = re.compile(r"(?<!\S)[^\s@]*@\S+")
_WROTE = re.compile(
    r"\b(?:wrote|writes|schrieb|schreef|skrev|écrit|escribió|escreveu|scritto|napisała?"
    r"|kirjoitti|írta|пишет|написала?)\b|写道"
)
_YEAR, _TIME = re.compile(r"\b(?:19|20)\d\d(?!\d)"), re.compile(r"\d[:.h]\d\d\b")
_OPENING = re.compile(rf"^On |{_YEAR.pattern}")
_LOWER_CASE = regex.compile(
    r"(?<!\S)(?!(?:of|and|for|at|on)\b)\p{Ll}{2,}[,;.?!]?(?!\S)"
)

_DEVICE = re.compile(r"(?:Sent from my|Get Outlook for) [\w ]{1,30}(?:<\S+>)?")
_CLOSING = re.compile(
    r"(?i)(?:(?:best|kind|kindest|warm|many|with|all the) ){0,2}(?:regards|wishes|cheers"
    r"|best|(?P<thanks>thanks|thank you)|(?:yours )?(?:sincerely|faithfully|truly))[,.!]?"
)
_NAME = regex.compile(r"[-*]*\p{L}[\p{L}.'’-]*(?:[ ,|]+\p{Lu}[\p{L}.'’-]*){0,4}\*?")
_SENTENCE = regex.compile(
    r"(?i:^p\.? ?(p\.? ?)?s\b)|^(?:[-*•]|\d+[.)]) "
    r"|(?:[?!:。]|(?<!\b(?:Ltd|Inc|Co|Corp|Jr|\p{Lu}))\.)[\"”')]?$"
)
_THIS_MAIL = re.compile(r"(?i)\bthis (?:e-?mail|message|communication|transmission)")
_LEGALESE = re.compile(
    r"(?i)confidential|privileged|intended (?:solely|only|recipient)|addressee|prohibited"
    r"|liability|in error|notify the sender|unauthori[sz]ed"
)
_LIST_FOOTER = re.compile(
    r"(?im)^(?:\S+ mailing list(?: --.*)?$|to unsubscribe\b|reply to this email directly"
    r"|you (?:received|are receiving) this (?:\w+ )?because)"
)
_RULE = re.compile(r"[-_=*~—]{2,}|—")


def count_headers(lines: list[str]) -> int:
    """How many of the first lines are an earlier message's headers, or announce them."""
    if _DIVIDER.fullmatch(lines[0]):
        return 1
    found = _HEADERS.match("\n".join([*lines, ""]))
    return found[0].count("\n") if found and _SURE_HEADERS.search(found[0]) else 0


def count_attribution(lines: list[str]) -> int:
    """How many of the first lines are one such as "On Monday, Ann wrote:", if any."""
    ends = (line.rstrip(" -").endswith((":", "：", "wrote")) for line in lines[:3])
    count = next((number for number, end in enumerate(ends, 1) if end), 0)
    opens = [bool(_OPENING.search(_ADDRESS.sub("@", line))) for line in lines[:count]]
    is_wrapped = opens[:1] == [True] and not any(opens[1:]) and all(lines[:count])
    if count != 1 and (not is_wrapped or lines[0].endswith(("!", "?", "."))):
        return 0
    text = _ADDRESS.sub("@", " ".join(lines[:count]))
    wrote, year, time = (bool(clue.search(text)) for clue in (_WROTE, _YEAR, _TIME))
    address = "@" in text
    is_sure = (wrote and address) or (time and (wrote or (address and year)))
    # A sentence that happens to end so has more words in lower case.
    words = len(_LOWER_CASE.findall(_WROTE.sub("W", text)))
    is_likely = opens_quotation(lines[count:]) and (wrote or address) and words <= 1
    return count if (is_sure and words <= 4) or is_likely else 0


def opens_quotation(lines: list[str]) -> bool:
    return next(filter(None, lines), "").startswith(">")


def find_signatures_and_rules(lines: list[str]) -> set[int]:
    """The lines of a body that are rules, or a signature, which any sentence ends."""
    filled = [i for i, line in enumerate(lines) if line]
    found: set[int] = set()
    has_said, last = False, -1  # Until something is said, "Thanks!" is the reply.
    for i, following in zip(filled, [*filled[1:], None], strict=False):
        line, after = lines[i], lines[following] if following else ""
        is_signed = bool(_NAME.fullmatch(after)) and not _is_sentence(after)
        closing = _CLOSING.fullmatch(line)
        if closing and (has_said or not closing["thanks"]):
            opens = is_signed or not after or bool(_RULE.fullmatch(after))
        else:
            opens = line == "--" and (is_signed or following == i + 1)
        goes_on = last in found and not _is_sentence(line)
        if opens or goes_on or _DEVICE.fullmatch(line):
            found.add(i)
        has_said, last = has_said or not line.endswith(","), i
    return found | {i for i in filled if _RULE.fullmatch(lines[i])}


def is_notice(paragraph: str, is_set_off: bool) -> bool:
    """Whether it is a legal notice or a list's footer, maybe set off by a leaf."""
    terms = {term.lower() for term in _LEGALESE.findall(" ".join(paragraph.split()))}
    is_legal = _THIS_MAIL.search(paragraph) and len(terms) >= 3 - is_set_off
    return bool(is_legal or (is_set_off and _LIST_FOOTER.search(paragraph)))


def _is_sentence(line: str) -> bool:
    return bool(_SENTENCE.search(line)) or len(_LOWER_CASE.findall(line)) > 1
