"""Get raw English texts, and write them as passages for a teacher to label.

They come from the folder `texts` in DISCODEP_TREEBANKS if that is set, and otherwise from
their git repositories, each at one commit. The sources take turns, so that any start of
the output has about as many words of each, or half as many of the two most specialised.
"""

import argparse
import heapq
import random
import re
from collections.abc import Callable, Iterator
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import NamedTuple

import spacy
import srsly
from defusedxml import ElementTree
from get_treebank import find_source

from spacy_discodep.annotation.normalized import read_normalized
from spacy_discodep.corpus.web import to_markdown

# About the length of a document of GUM.
MOST_WORDS, FEWEST_WORDS = 900, 40
NLP = spacy.blank("xx")


def read_plain(text: str) -> str:
    return text


def read_lines(text: str) -> str:
    return "\n\n".join(text.splitlines())


def read_markdown(text: str) -> str:
    doc = NLP.make_doc(text)
    return read_normalized(doc, line_paragraphs=False, markup="markdown").doc.text


def read_page(text: str) -> str:
    return read_markdown(to_markdown(text.replace("\u2060", "")))


def read_conllu(text: str) -> str:
    lines = re.findall(r"^# (?:newpar.*|text = (.*))", text, flags=re.M)
    return "".join(f"{line} " if line else "\n\n" for line in lines)


def read_answers(text: str) -> list[str]:
    """Runs of spaces stand where the paragraph breaks were."""
    answers = (
        answer.text or "" for answer in ElementTree.fromstring(text).iter("Answer")
    )
    return [re.sub(r"\s{3,}", "\n\n", answer) for answer in answers]


def read_template(text: str) -> str:
    """Markdown with Liquid tags, which stand for names or else for nothing."""
    text = re.sub(r"{% *data variables.*?%}", "GitHub", text)
    return read_markdown(re.sub(r"{%.*?%}|{{.*?}}", "", text))


class Source(NamedTuple):
    repository: str
    commit: str
    folder: str
    pattern: str
    read: Callable[[str], str | list[str]]
    share: float = 1.0


SOURCES = {
    "addresses": Source(
        "stdlib-js/datasets-sotu",
        "3fe128bad40ad366f8696b7ca25f825ca36869ef",
        "data",
        r"(19[6-9]|20\d)\d_.*\.txt",
        read_plain,
    ),
    "craft": Source(
        "UCDenver-ccp/CRAFT",
        "2abe82b8bb8089448b84937d5f61d8c218011322",
        "articles/txt",
        r"\d+\.txt",
        read_plain,
        share=0.5,
    ),
    "ewt": Source(
        "UniversalDependencies/UD_English-EWT",
        "15d613d8447b3478787d4c278730a1e48a945efb",
        "not-to-release/sources",
        r".*\.conllu",
        read_conllu,
    ),
    "guides": Source(
        "github/opensource.guide",
        "ebc9678e39b55ff5e5c8801d1960904692188e90",
        "_articles",
        r"[^/]*\.md",
        read_template,
    ),
    "health": Source(
        "abachaa/MedQuAD",
        "577bd37b96c02d1833b2c9eed2de9f96964e96cb",
        ".",
        r"(7_SeniorHealth_QA|8_NHLBI_QA_XML|9_CDC_QA)/.*\.xml",
        read_answers,
        share=0.5,
    ),
    "handbook": Source(
        "18F/handbook",
        "1e4955634d0369f17e5bbc0ebbf8f62e2a3dfe4b",
        "pages",
        r".*\.md",
        read_markdown,
    ),
    "onestop": Source(
        "nishkalavallabhi/OneStopEnglishCorpus",
        "37f8db3945cd2f3cc0caafe45674147b224349be",
        "Texts-SeparatedByReadingLevel",
        r"(Adv|Ele)-Txt/.*\.txt",
        read_lines,
    ),
    "policies": Source(
        "github/site-policy",
        "12992597c5d9d8cfc006693c54b9609d9993bc99",
        "Policies",
        r"(?!.*rfc-2350).*\.md",
        read_template,
    ),
    "stories": Source(
        "standardebooks/o-henry_short-fiction",
        "fe33e908e162844aacb390e427dd4a4ba2417d14",
        "src/epub/text",
        r".*\.xhtml",
        read_page,
    ),
}


def cut_passages(text: str) -> Iterator[str]:
    """Cut at paragraphs or, in a text that has none, at sentences."""
    text = text.strip()
    parts = re.split(r"(?<=\n\n)" if "\n\n" in text else r"(?<=[.?!] )(?=[A-Z])", text)
    passage, words = "", 0
    for part in [*parts, "end " * MOST_WORDS]:
        if words + len(part.split()) > MOST_WORDS:
            if FEWEST_WORDS <= words <= MOST_WORDS:
                yield passage.strip()
            passage, words = "", 0
        passage, words = passage + part, words + len(part.split())


def read_passages(file: Path, source: Source) -> Iterator[str]:
    texts = source.read(file.read_text("utf-8-sig"))
    for text in [texts] if isinstance(texts, str) else texts:
        yield from cut_passages(text)


def read_source(name: str, source: Source) -> list[dict[str, str]]:
    """Each document's first passage, then each one's second, and so on."""
    url = f"https://github.com/{source.repository}"
    checkout = find_source(f"texts/{name}", url, source.commit, source.folder)
    folder = checkout / source.folder
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if re.fullmatch(source.pattern, path.relative_to(folder).as_posix())
    ]
    if not files:
        raise ValueError(f"{folder} has none of the texts of {name}.")
    random.Random(0).shuffle(files)
    documents = [
        [
            {"id": f"{name}/{file.stem}/{number}", "text": passage}
            for number, passage in enumerate(read_passages(file, source))
        ]
        for file in files
    ]
    return [record for row in zip_longest(*documents) for record in row if record]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    queues = []
    for name, source in SOURCES.items():
        records = read_source(name, source)
        totals = list(accumulate(len(record["text"].split()) for record in records))
        queues.append(zip([t / source.share for t in totals], records, strict=True))
        print(f"{name}: {len(records)} passages, {totals[-1]:,} words")
    merged = heapq.merge(*queues, key=lambda pair: pair[0])
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_jsonl(output, (record for _, record in merged))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        raise SystemExit(f"Error: {error}") from None
