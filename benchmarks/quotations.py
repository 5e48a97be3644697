"""The share of quotations and "that" clauses in news that `find_arcs` gives whole.

    python benchmarks/quotations.py ONESTOP [--model general]

ONESTOP is a copy of github.com/nishkalavallabhi/OneStopEnglishCorpus. The right answers
come from patterns for plain forms of report, which share nothing with the package.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import spacy

from spacy_discodep import find_arcs

NAME = r"(?P<who>[Hh]e|[Ss]he|[A-Z][\w’-]+(?: [A-Z][\w’-]+){0,3})"
VERB = r"(?:said|says|added|adds|explains|explained|argues|argued|warned|believes)"
SUBJECT = NAME.replace("[Hh]e|", r"(?:The|An?|Some|Many)(?: [\w’-]+){1,2}|[Hh]e|")
THAT_VERB = (
    rf"(?:{VERB}|say|believe|found|(?:claim|suggest|show|insist|agree)(?:s|e?d)?)"
)
FIRST = r"(?:^|(?<=[.?!] ))"
BEFORE = r"“(?P<said>[^“”\n]+)[,?!]”"
AFTER = r"(?:, [^“”.\n]+)?\.(?: “(?P<more>[^“”\n]+[.?!])”(?! [a-z]))?"
FORMS = [
    ("Quotation, then speaker", rf"{BEFORE} {NAME} {VERB}{AFTER}"),
    ("Quotation, then speaker", rf"{BEFORE} {VERB} {NAME}{AFTER}"),
    (
        "Speaker, then quotation",
        rf"{FIRST}{NAME}(?:, [^“”.\n]+,)? {VERB}[:,] “(?P<said>[^“”\n]+)”",
    ),
    (
        '"That" clause',
        rf"{FIRST}{SUBJECT} {THAT_VERB} (?P<said>that [^“”.;:\n]+)\.(?= [A-Z“]| *$)",
    ),
]


def words(text: str | None) -> str:
    return " ".join(re.findall(r"\w+", text or ""))


def score(text: str, records: list[dict]) -> Iterator[tuple[str, bool, bool]]:
    """Each report's form, whether a record has just its words, and its speaker too."""
    # A quotation that goes on has a mark at each paragraph's start, and one at its end.
    while (joined := re.sub(r"(“[^“”\n]*)\n“", r"\1 ", text)) != text:
        text = joined
    for form, pattern in FORMS:
        for match in re.finditer(pattern, text, re.M):
            said = words(f"{match['said']} {match.groupdict().get('more') or ''}")
            whole = [own for own in records if words(own["head_full_text"]) == said]
            # A source may go on with an apposition, as in GUM: "Ann Lee, a vet".
            names = [words((own["source"] or "").split(",")[0]) for own in whole]
            yield form, bool(whole), words(match["who"]) in names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="general")
    parser.add_argument("--skip", type=int, default=50, help="Those used for tuning.")
    parser.add_argument("--articles", type=int, default=139)
    args = parser.parse_args()
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": args.model})
    paths = sorted(args.folder.rglob("Adv-Txt/*.txt"))[args.skip :][: args.articles]
    results = defaultdict(list)
    for doc in nlp.pipe(path.read_text("utf-8-sig") for path in paths):
        records = [own for own in find_arcs(doc) if "attribution" in own["relation"]]
        for form, *found in score(doc.text, records):
            results["All"].append(found)
            results[form].append(found)
    print("| Form | Number | Whole | With its source |")
    for form, rows in results.items():
        whole, named = map(mean, zip(*rows, strict=True))
        print(f"| {form} | {len(rows)} | {whole:.0%} | {named:.0%} |")


if __name__ == "__main__":
    main()
