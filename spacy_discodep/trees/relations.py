"""What is known of the labels of SciDTB, GUM and RST-DT, in any letter case."""

import re

from .tree import ROOT

_SCIDTB_CLASSES = {
    "bg": "background",
    "elab": "elaboration",
    "exp": "explain",
    "cause": "cause-effect",
    "result": "cause-effect",
}
_WHOLE_LABELS = {"same-unit", "manner-means", "cause-effect"}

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
FAMILIES = tuple(dict.fromkeys(_FAMILIES.values()))


def coarse_relation(label: str) -> str:
    """The class of a SciDTB or GUM label, in lower case. ROOT stays as it is."""
    if label == ROOT:
        return label
    label = label.lower()
    if label in _WHOLE_LABELS:
        return label
    prefix = label.partition("-")[0]
    return _SCIDTB_CLASSES.get(prefix, prefix)


def relation_family(label: str) -> str | None:
    """Whether a GUM or SciDTB label is a "cause", a "condition" or a "contrast"."""
    return _FAMILIES.get(coarse_relation(label))


def rst_dt_class(label: str) -> str | None:
    """Which of the usual 18 classes a label belongs to, if it is one of RST-DT's."""
    name = re.sub(r"(-[ns])?(-e)?$", "", label.lower())
    return _RST_DT_CLASSES.get(re.sub(r"^(elaboration|temporal)-.+", r"\1", name))


def is_multinuclear(label: str) -> bool:
    """Whether the label is one that always joins nuclei of equal rank."""
    return _MULTINUCLEAR.fullmatch(label) is not None


def is_binding(label: str) -> bool:
    """Whether an EDU and its head mislead or fall apart when either is left out."""
    return re.match(r"same[-_]unit|attribution", label, re.IGNORECASE) is not None


def is_limiting(label: str) -> bool:
    """Whether the label is a kind of condition, contrast or concession."""
    names = relation_family(label), (rst_dt_class(label) or "").lower()
    return "condition" in names or "contrast" in names


def is_kind_of(label: str, name: str) -> bool:
    """Whether a name is the label, its class, or one of the parts that hyphens join."""
    label = label.lower()
    return name.lower() in (label, coarse_relation(label), *label.split("-"))
