"""Trees as one page that a reader can walk, fold and prune, and that needs no network."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..extracts.links import links_of
from ..trees import ROOT, Tree
from ..trees.meanings import meaning_of
from .colours import colour_of
from .comparison import Totals, count_differences, foreign_labels
from .layout import DrawnArc, lay_out
from .links import ListedLink, list_links
from .rows import Row, make_rows
from .templating import TEMPLATES
from .terminal import plain

# A document without an id is named by so many of its first characters.
_NAME_LENGTH = 50


class _KeyEntry(NamedTuple):
    """A label's colour, and its meaning if the label is of a treebank that we know."""

    colour: str
    meaning: str | None


@dataclass
class _Document:
    """What the templates show of one document.

    heads: the EDUs that have dependents.
    links_are_implied: whether the links come from the arcs, since the tree stores none.
    predicted_arcs, totals: empty and None, unless a prediction is set beside the tree.
    foreign_labels: those of its labels that the parser doesn't have.
    """

    name: str
    rows: list[Row]
    arcs: list[DrawnArc]
    heads: set[int]
    links: list[ListedLink]
    links_are_implied: bool
    predicted_arcs: list[DrawnArc]
    totals: Totals | None
    foreign_labels: list[str]

    @property
    def lanes(self) -> int:
        """The number of lanes on the side of the text that needs more."""
        return max((arc.lane for arc in self.arcs + self.predicted_arcs), default=0)


def make_page(
    documents: Iterable[tuple[Tree, Tree | None]], lang: str | None = None
) -> str:
    """Make the HTML of a page that shows some trees, one at a time.

    documents: each is a tree, and a prediction on its EDUs to set beside it, or None.
    lang: the language of the texts, if it is known. The page's controls are in English.
    """
    pairs = list(documents)
    compared = [(gold, predicted) for gold, predicted in pairs if predicted]
    foreign = foreign_labels(compared)
    names = _name_documents([tree for tree, _ in pairs])
    return TEMPLATES.get_template("page.html").render(
        documents=[
            _describe(name, tree, predicted, foreign)
            for name, (tree, predicted) in zip(names, pairs, strict=True)
        ],
        key=_make_key(tree for pair in pairs for tree in pair if tree),
        n_compared=len(compared),
        totals=count_differences(compared),
        lang=lang,
    )


def _describe(
    name: str, tree: Tree, predicted: Tree | None, foreign: list[str]
) -> _Document:
    """Gather what the page shows of a tree, given the labels that the parser lacks."""
    with_links = replace(tree, links=links_of(tree))
    return _Document(
        name=name,
        rows=make_rows(with_links, predicted),
        arcs=lay_out(tree),
        heads={head for edu, head in enumerate(tree.heads) if head not in (None, edu)},
        links=list_links(with_links),
        links_are_implied=tree.links is None,
        predicted_arcs=lay_out(predicted) if predicted else [],
        totals=count_differences([(tree, predicted)]) if predicted else None,
        foreign_labels=[plain(label) for label in foreign if label in tree.relations],
    )


def _name_documents(trees: list[Tree]) -> list[str]:
    """Name each tree by its id, or by its path where several have the same id."""
    id_counts = Counter(tree.id for tree in trees)
    names = []
    for tree in trees:
        name = tree.fields.get("path", tree.id) if id_counts[tree.id] > 1 else tree.id
        names.append(plain(str(name or tree.text[:_NAME_LENGTH])) or "Untitled")
    return names


def _make_key(trees: Iterable[Tree]) -> dict[str, _KeyEntry]:
    """Give an entry for each label in use: ROOT, and then the rest by the alphabet."""
    labels = {label for tree in trees for label in tree.relations if label}
    return {
        plain(label): _KeyEntry(colour_of(label), meaning_of(label))
        for label in sorted(labels, key=lambda label: (label != ROOT, label.lower()))
    }
