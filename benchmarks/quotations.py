"""How often `find_arcs` gives what was said whole, and names the right speaker.

    python benchmarks/quotations.py --news ONESTOP --gum corpus/gum/dev.spacy

ONESTOP is a copy of github.com/nishkalavallabhi/OneStopEnglishCorpus. Its right answers
come from patterns for plain forms of report, which share nothing with the package.
GUM's come from the treebank's attributions and their marked sources.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import spacy
from spacy.language import Language

from spacy_discodep import find_arcs
from spacy_discodep.corpus import read_trees
from spacy_discodep.trees import Tree

NAME = r"(?P<who>[Hh]e|[Ss]he|[A-Z][\w’-]+(?: [A-Z][\w’-]+){0,3})"
# A name, or a short phrase such as "Some experts".
SUBJECT = NAME.replace("[Hh]e|", r"(?:The|An?|Some|Many)(?: [\w’-]+){1,2}|[Hh]e|")
VERB = r"(?:said|says|added|adds|explains|explained|argues|argued|warned|believes)"
THAT_VERB = (
    rf"(?:{VERB}|say|believe|found|(?:claim|suggest|show|insist|agree)(?:s|e?d)?)"
)
SENTENCE_START = r"(?:^|(?<=[.?!] ))"
QUOTATION_BEFORE = r"“(?P<said>[^“”\n]+)[,?!]”"
# The rest of the speaker's sentence, and any quotation that goes on after it.
REST = r"(?:, [^“”.\n]+)?\.(?: “(?P<more>[^“”\n]+[.?!])”(?! [a-z]))?"
FORMS = [
    # “It leaks,” Ann said.
    ("Quotation, then speaker", rf"{QUOTATION_BEFORE} {NAME} {VERB}{REST}"),
    # “It leaks,” said Ann.
    ("Quotation, then speaker", rf"{QUOTATION_BEFORE} {VERB} {NAME}{REST}"),
    # Ann, a vet, said: “It leaks.”
    (
        "Speaker, then quotation",
        rf"{SENTENCE_START}{NAME}(?:, [^“”.\n]+,)? {VERB}[:,] “(?P<said>[^“”\n]+)”",
    ),
    # Some experts say that it leaks.
    (
        '"That" clause',
        rf"{SENTENCE_START}{SUBJECT} {THAT_VERB} (?P<said>that [^“”.;:\n]+)\."
        r"(?= [A-Z“]| *$)",
    ),
]


class Report(NamedTuple):
    """How one report in the news came back."""

    form: str
    is_whole: bool
    has_source: bool


def words(text: str | None) -> str:
    """Give a text without its punctuation."""
    return " ".join(re.findall(r"\w+", text or ""))


def score_article(text: str, records: list[dict]) -> Iterator[Report]:
    """Find an article's plain reports, and look for each among its attributions."""
    # A quotation that goes on has a mark at each paragraph's start, and one at its end.
    while (joined := re.sub(r"(“[^“”\n]*)\n“", r"\1 ", text)) != text:
        text = joined
    for form, pattern in FORMS:
        for match in re.finditer(pattern, text, re.MULTILINE):
            said = words(f"{match['said']} {match.groupdict().get('more') or ''}")
            whole = [arc for arc in records if words(arc["head_full_text"]) == said]
            # A source may go on with an apposition, as in GUM: "Ann Lee, a vet".
            names = [words((arc["source"] or "").split(",")[0]) for arc in whole]
            yield Report(form, bool(whole), words(match["who"]) in names)


def report_news(nlp: Language, paths: list[Path]) -> None:
    by_form = defaultdict(list)
    for doc in nlp.pipe(path.read_text("utf-8-sig") for path in paths):
        records = [arc for arc in find_arcs(doc) if "attribution" in arc["relation"]]
        for report in score_article(doc.text, records):
            by_form["All"].append(report)
            by_form[report.form].append(report)
    print("| Form | Number | Whole | With its source |")
    for form, reports in by_form.items():
        whole = mean(report.is_whole for report in reports)
        named = mean(report.has_source for report in reports)
        print(f"| {form} | {len(reports)} | {whole:.0%} | {named:.0%} |")


def score_tree(gold: Tree, records: list[dict]) -> Iterator[str]:
    """Name the outcomes for each gold attribution whose EDU was found as one."""
    found = {(arc["start"], arc["end"]): arc for arc in records}
    for edu, relation in enumerate(gold.relations):
        arc = found.get(gold.edus[edu])
        if arc is None or "attribution" not in relation:
            continue
        yield "Attributions found"
        if arc["relation"] != relation:
            yield "Denial and assertion confused"
        # GUM marks each mention, with all that describes it. Any part of one will do.
        mentions = [
            f" {words(gold.text[signal.start : signal.end])} "
            for signal in gold.signals
            if signal.kind == "source" and signal.edu == edu
        ]
        source = f" {words(arc['source'])} "
        if not mentions:
            continue
        if arc["source"] is None:
            yield "No source"
        elif source in mentions:
            yield "Source exactly right"
        elif any(source in mention or mention in source for mention in mentions):
            yield "Source longer or shorter"
        else:
            yield "Source wrong"


def report_gum(nlp: Language, path: Path) -> None:
    outcomes = Counter()
    for gold in read_trees([path]):
        records = [
            a for a in find_arcs(nlp(gold.text)) if "attribution" in a["relation"]
        ]
        outcomes.update(score_tree(gold, records))
    print("| Outcome | Number |")
    for outcome, number in outcomes.most_common():
        print(f"| {outcome} | {number} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--news", type=Path, help="The folder of OneStopEnglish.")
    parser.add_argument("--gum", type=Path, help="GUM's dev set, with its signals.")
    parser.add_argument("--model", default="general")
    parser.add_argument(
        "--skip", type=int, default=50, help="Articles used for tuning."
    )
    parser.add_argument("--articles", type=int, default=139)
    args = parser.parse_args()
    if not (args.news or args.gum):
        parser.error("Give --news, --gum or both.")
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": args.model})
    if args.news:
        paths = sorted(args.news.rglob("Adv-Txt/*.txt"))
        report_news(nlp, paths[args.skip : args.skip + args.articles])
    if args.gum:
        report_gum(nlp, args.gum)


if __name__ == "__main__":
    main()
