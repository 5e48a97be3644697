"""The raw English texts that models are distilled on. docs/models.md gives their licences."""

from collections.abc import Callable
from typing import NamedTuple

import cleaning


class Source(NamedTuple):
    kind: str  # Sources of one kind share that kind's turns.
    repository: str  # On GitHub.
    commit: str
    folder: str
    pattern: str  # Matches the paths of the files to read, inside the folder.
    read: Callable[[str], str | list[str]]


# These kinds are the most specialised, so they get half as many words as the others.
SHARES = {"research": 0.5, "health": 0.5}

# The shipped `general` and `general-large` learned from these, so they stay as they are.
FIRST_SOURCES = {
    "addresses": Source(
        "speeches",
        "stdlib-js/datasets-sotu",
        "3fe128bad40ad366f8696b7ca25f825ca36869ef",
        "data",
        r"(19[6-9]|20\d)\d_.*\.txt",
        cleaning.read_plain,
    ),
    "craft": Source(
        "research",
        "UCDenver-ccp/CRAFT",
        "2abe82b8bb8089448b84937d5f61d8c218011322",
        "articles/txt",
        r"\d+\.txt",
        cleaning.read_plain,
    ),
    "ewt": Source(
        "web",
        "UniversalDependencies/UD_English-EWT",
        "15d613d8447b3478787d4c278730a1e48a945efb",
        "not-to-release/sources",
        r".*\.conllu",
        cleaning.read_conllu,
    ),
    "guides": Source(
        "manuals",
        "github/opensource.guide",
        "ebc9678e39b55ff5e5c8801d1960904692188e90",
        "_articles",
        r"[^/]*\.md",
        cleaning.read_template,
    ),
    "health": Source(
        "health",
        "abachaa/MedQuAD",
        "577bd37b96c02d1833b2c9eed2de9f96964e96cb",
        ".",
        r"(7_SeniorHealth_QA|8_NHLBI_QA_XML|9_CDC_QA)/.*\.xml",
        cleaning.read_answers,
    ),
    "handbook": Source(
        "handbooks",
        "18F/handbook",
        "1e4955634d0369f17e5bbc0ebbf8f62e2a3dfe4b",
        "pages",
        r".*\.md",
        cleaning.read_markdown,
    ),
    "onestop": Source(
        "news",
        "nishkalavallabhi/OneStopEnglishCorpus",
        "37f8db3945cd2f3cc0caafe45674147b224349be",
        "Texts-SeparatedByReadingLevel",
        r"(Adv|Ele)-Txt/.*\.txt",
        cleaning.read_lines,
    ),
    "policies": Source(
        "terms",
        "github/site-policy",
        "12992597c5d9d8cfc006693c54b9609d9993bc99",
        "Policies",
        r"(?!.*rfc-2350).*\.md",
        cleaning.read_template,
    ),
    "stories": Source(
        "fiction",
        "standardebooks/o-henry_short-fiction",
        "fe33e908e162844aacb390e427dd4a4ba2417d14",
        "src/epub/text",
        r".*\.xhtml",
        cleaning.read_page,
    ),
}

# The 28 books of LitBank that have under 330,000 bytes, by their number in Project Gutenberg.
SHORT_NOVELS = (
    "11|24|32|41|73|95|160|171|208|209|215|219|271|367|876|932|1064|1206|1327|1695|2095"
    "|2852|5230|5348|11231|12677|16357|18581"
)
MORE_SOURCES = {
    "blog": Source(
        "blogs",
        "18F/18f.gsa.gov",
        "0a55c75e6d9bc71c80136a3867dac52356177443",
        "content/posts",
        r".*\.md",
        cleaning.read_post,
    ),
    "economics": Source(
        "textbooks",
        "philschatz/economics-book",
        "d3f319e7a162fecf1c15c07cd9bf31e6a48e1877",
        "contents",
        r".*\.md",
        cleaning.read_textbook,
    ),
    "essays": Source(
        "arguments",
        "standardebooks/g-k-chesterton_whats-wrong-with-the-world",
        "35da5b4ae60a8532c2eaacb628d6d02577563200",
        "src/epub/text",
        r"chapter-.*\.xhtml",
        cleaning.read_page,
    ),
    "manual": Source(
        "manuals",
        "rust-lang/book",
        "917544888a55e4da7109bdba8c88c893c0da70f4",
        "src",
        r"ch\d.*\.md",
        cleaning.read_markdown,
    ),
    "meetings": Source(
        "meetings",
        "Yale-LILY/QMSum",
        "83d7768c1f2b4dfeb091385d3dc7e239b8e5bb7e",
        "data/Product/all",
        r".*\.json",
        cleaning.read_meeting,
    ),
    "novels": Source(
        "fiction",
        "dbamman/litbank",
        "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8",
        "original",
        rf"({SHORT_NOVELS})_.*\.txt",
        cleaning.read_novel,
    ),
    "philosophy": Source(
        "arguments",
        "standardebooks/bertrand-russell_the-problems-of-philosophy",
        "6d2f24b18a4263d7ca43022163cfa9e1f366c9ba",
        "src/epub/text",
        r"chapter-.*\.xhtml",
        cleaning.read_page,
    ),
    "psychology": Source(
        "textbooks",
        "philschatz/psychology-book",
        "aa152d641e2ad5d7f1eccb74a1e9a9b7bf915b9f",
        "contents",
        r".*\.md",
        cleaning.read_textbook,
    ),
    "reviews": Source(
        "reviews",
        "UKPLab/f1000rd",
        "77555d5c138bd770ccd9048b94cc3b2b0637b0be",
        "data/itg",
        r"[^/]*/reviews/.*\.json",
        cleaning.read_review,
    ),
    "sociology": Source(
        "textbooks",
        "philschatz/sociology-book",
        "8f29e07cc2aac36da685b3e805dc3da0e15beb41",
        "contents",
        r".*\.md",
        cleaning.read_textbook,
    ),
    "terms": Source(
        "terms",
        "basecamp/policies",
        "d39f6f17bbd90d82b1df9fa7a0df845edd487de0",
        ".",
        r".*/index\.md",
        cleaning.read_template,
    ),
}
