"""What is known of the labels of SciDTB, GUM and RST-DT, in any letter case."""

import re

from .tree import ROOT

# The classes of SciDTB that are not simply the first part of a label.
_SCIDTB_CLASSES = {
    "bg": "background",
    "elab": "elaboration",
    "exp": "explain",
    "cause": "cause-effect",
    "result": "cause-effect",
}
# Each is a class by itself, although it has a hyphen.
_WHOLE_LABELS = {"same-unit", "manner-means", "cause-effect"}

# RST-DT's 18 classes, each with its labels other than the class's name.
_RST_DT_MEMBERS = {
    "Attribution": "attribution-negative",
    "Background": "circumstance",
    "Cause": "result cause-result consequence",
    "Comparison": "preference analogy proportion",
    "Condition": "hypothetical contingency otherwise",
    "Contrast": "concession antithesis",
    "Elaboration": "example definition",
    "Enablement": "purpose",
    "Evaluation": "interpretation conclusion comment",
    "Explanation": "evidence explanation-argumentative reason",
    "Joint": "list disjunction",
    "Manner-Means": "manner means",
    "Same-Unit": "",
    "Summary": "restatement",
    "Temporal": "sequence inverted-sequence",
    "Textual-Organization": "textualorganization",
    "Topic-Change": "topic-shift topic-drift",
    "Topic-Comment": "problem-solution question-answer statement-response "
    "comment-topic rhetorical-question",
}
_RST_DT_CLASSES = {
    label: name
    for name, members in _RST_DT_MEMBERS.items()
    for label in [name.lower(), *members.split()]
}

_MULTINUCLEAR = re.compile(
    r"joint(-.+)?|same[-_]unit|adversative-contrast|restatement-repetition"
    r"|list|disjunction|(inverted-)?sequence|textual-?organization",
    re.IGNORECASE,
)

# The coarse classes of GUM and of SciDTB that applications ask for most.
_FAMILIES = {
    "causal": "cause",
    "cause-effect": "cause",
    "contingency": "condition",
    "condition": "condition",
    "adversative": "contrast",
    "contrast": "contrast",
}
FAMILIES = ("cause", "condition", "contrast")

# A treebank names a causal arc after whichever end is the dependent, in one of these words.
_CAUSAL_WORDS = {"cause", "causal", "result", "effect", "consequence"}


def coarse_relation(label: str) -> str:
    """Give the class of a SciDTB or GUM label, in lower case. ROOT stays as it is.

    For example, "causal-result" gives "causal", and "elab-addition" gives "elaboration".
    """
    if label == ROOT:
        return label
    label = label.lower()
    if label in _WHOLE_LABELS:
        return label
    prefix = label.partition("-")[0]
    return _SCIDTB_CLASSES.get(prefix, prefix)


def relation_family(label: str) -> str | None:
    """Give which of FAMILIES a GUM or SciDTB label belongs to, if any."""
    return _FAMILIES.get(coarse_relation(label))


def rst_dt_class(label: str) -> str | None:
    """Give which of the usual 18 classes a label belongs to, if it is one of RST-DT's."""
    # "-n" and "-s" say which end is the nucleus, and "-e" marks an embedded unit.
    name = re.sub(r"(-[ns])?(-e)?$", "", label.lower())
    if name.startswith(("elaboration-", "temporal-")):
        name = name.partition("-")[0]
    return _RST_DT_CLASSES.get(name)


def is_multinuclear(label: str) -> bool:
    """Tell whether a label is one that always joins nuclei of equal rank."""
    return _MULTINUCLEAR.fullmatch(label) is not None


def is_same_unit(label: str) -> bool:
    """Tell whether a label joins the parts of an EDU that another interrupts."""
    return label.lower().startswith(("same-unit", "same_unit"))


def is_binding(label: str) -> bool:
    """Tell whether an EDU and its head mislead or fall apart when either is left out."""
    return is_same_unit(label) or label.lower().startswith("attribution")


def is_limiting(label: str) -> bool:
    """Tell whether a label is a kind of condition, contrast or concession."""
    if relation_family(label) in ("condition", "contrast"):
        return True
    return rst_dt_class(label) in ("Condition", "Contrast")


def is_kind_of(label: str, name: str) -> bool:
    """Tell whether a name is the label, its class, or one of the parts that hyphens join.

    The name "cause" also matches the labels of results, which are causes seen from the
    other end.
    """
    label, name = label.lower(), name.lower()
    parts = label.split("-")
    if name == "cause":
        return not _CAUSAL_WORDS.isdisjoint(parts)
    return name in (label, coarse_relation(label), *parts)
