"""Turning the files of each source of raw text into plain prose.

Each function takes a file's content. It gives text with a blank line between paragraphs,
or a list of such texts if the file holds several.
"""

import json
import re

import spacy
from defusedxml import ElementTree

from spacy_discodep.annotation.normalized import read_normalized
from spacy_discodep.corpus.web import to_markdown

NLP = spacy.blank("xx")

# A chapter of a textbook ends with these sections, which are lists and not prose.
TEXTBOOK_END_MATTER = re.compile(
    r"""^\#+[ ]
        ( .*Questions? | Section[ ]Quiz | Short[ ]Answers? | Problems
        | Further[ ]Research | References? | Glossary )
        [ ]*(\{.*)?$""",
    re.MULTILINE | re.VERBOSE,
)
TEXTBOOK_MARKUP = re.compile(
    r"""  \{:[^}]*\}                               # Attributes, as in **norm**{: #term-4}
        | <(cnx-pi|figure|math|table)\b.*?</\1>    # Elements that hold no prose
        | ^\|[^\n]*                                # A table's row
        | ^[^\n]*?!\[[^\n]*                        # An image, on a line with its caption
        | </?(cite|em|q|span|strong|sub|sup|u)\b[^>]*>
        | \*[ ]\*[ ]\*                             # A line break
        | \*\*                                     # Bold type, which is often ill-formed
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
# The books' references to their figures and tables have lost their names.
TEXTBOOK_REFERENCE = re.compile(r"\[\\\[link\\\]\](\([^)]*\)|\[\d+\])")
NOVEL_MARKUP = re.compile(
    r"""  \[(Illustration|Footnote|Picture)[^]]*\]
        | \*([ ]+\*)+                          # A row of stars between two scenes
        | _                                    # _Emphasis_
    """,
    re.MULTILINE | re.VERBOSE,
)


def read_plain(text: str) -> str:
    return text


def read_lines(text: str) -> str:
    """Read a text that has a paragraph on each line."""
    return "\n\n".join(text.splitlines())


def read_markdown(text: str) -> str:
    """Keep what a model reads of Markdown, which is neither its marks, code nor tables."""
    doc = NLP.make_doc(text)
    return read_normalized(doc, line_paragraphs=False, markup="markdown").text


def read_template(text: str) -> str:
    """Read Markdown with Liquid tags. Only those for GitHub's names stand for words."""
    text = re.sub(r"{% *data variables.*?%}", "GitHub", text)
    return read_markdown(re.sub(r"{%.*?%}|{{.*?}}", "", text))


def read_post(text: str) -> str:
    """Read a blog post, whose Liquid tags may run over several lines."""
    # A link whose address is a tag needs some address, or its marks would stay.
    text = re.sub(r"\]\( *{{.*?}}", "](/", text)
    return read_markdown(re.sub(r"(?s){%.*?%}|{{.*?}}", "", text))


def read_page(text: str) -> str:
    """Read an XHTML page of Standard Ebooks, which put a word joiner before each dash."""
    return read_markdown(to_markdown(text.replace("\u2060", "")))


def read_conllu(text: str) -> str:
    """Join the sentences of a CoNLL-U file, keeping its paragraphs."""
    sentences = re.findall(r"^# (?:newpar.*|text = (.*))", text, flags=re.M)
    return "".join(f"{sentence} " if sentence else "\n\n" for sentence in sentences)


def read_answers(text: str) -> list[str]:
    """Read MedQuAD's answers, in which runs of spaces stand for paragraph breaks."""
    answers = ElementTree.fromstring(text).iter("Answer")
    return [re.sub(r"\s{3,}", "\n\n", answer.text or "") for answer in answers]


def read_textbook(text: str) -> str:
    """Read a section of an OpenStax book, without its exercises and references."""
    # A preface is mostly lists of chapters and of contributors.
    if re.search(r'^title: "Preface', text, flags=re.M):
        return ""
    if end_matter := TEXTBOOK_END_MATTER.search(text):
        # Links' addresses are defined at the very end. Without them, their marks would stay.
        addresses = re.findall(r"^\[\d+\]: .*", text, flags=re.M)
        text = "\n\n".join([text[: end_matter.start()], *addresses])
    text = TEXTBOOK_REFERENCE.sub("Figure 1", TEXTBOOK_MARKUP.sub("", text))
    return read_markdown(re.sub(r"</?(div|section)\b[^>]*>", "\n\n", text))


def read_novel(text: str) -> str:
    """Read a book of Project Gutenberg, whose lines are wrapped."""
    paragraphs = re.split(r"\n\s*\n", NOVEL_MARKUP.sub("", text))
    return join_paragraphs(paragraphs)


def read_meeting(text: str) -> str:
    """Read a meeting of QMSum, with a paragraph for each turn.

    The speakers' names are left out, as they are in GUM's conversations.
    """
    turns = []
    for turn in json.loads(text)["meeting_transcripts"]:
        # Noises are written like {vocalsound}, and spelled letters like T_V_.
        words = re.sub(r"\{\w+\}|_", "", turn["content"])
        words = re.sub(r"\s+([.,?!])", r"\1", words).lstrip(" .,?!")
        turns.append(words)
    return join_paragraphs(turns)


def read_review(text: str) -> str:
    """Read a peer review of F1000RD, without the title that they all share."""
    nodes = json.loads(text)["nodes"]
    prose = (node["content"] for node in nodes if node["ntype"] != "article-title")
    return join_paragraphs([line for part in prose for line in part.splitlines()])


def join_paragraphs(paragraphs: list[str]) -> str:
    """Join the paragraphs that have any words, each with single spaces."""
    return "\n\n".join(" ".join(part.split()) for part in paragraphs if part.strip())
