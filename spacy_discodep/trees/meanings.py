"""The known sets of labels, and what each label says that an EDU does for its head."""

from collections.abc import Set

from .relations import rst_dt_class
from .tree import ROOT

_GUM = {
    "adversative-antithesis": "names what the writer rejects",
    "adversative-concession": "admits something that speaks against the head",
    "adversative-contrast": "differs from the head, with equal weight",
    "attribution-negative": "says who doesn't say or think it",
    "attribution-positive": "says who says or thinks it",
    "causal-cause": "gives the cause",
    "causal-result": "gives the result",
    "context-background": "helps the reader to understand the head",
    "context-circumstance": "gives the time or setting",
    "contingency-condition": "gives a condition",
    "elaboration-additional": "adds detail to the whole head",
    "elaboration-attribute": "describes one phrase of the head",
    "evaluation-comment": "gives an opinion",
    "explanation-evidence": "makes the head more believable",
    "explanation-justify": "gives the writer's grounds for saying it",
    "explanation-motivation": "makes the reader want to act",
    "joint-disjunction": "is an alternative",
    "joint-list": "is a parallel item",
    "joint-other": "stands beside the head, with no closer link",
    "joint-sequence": "comes next in time",
    "mode-manner": "says in what way",
    "mode-means": "says by what method",
    "organization-heading": "is a heading",
    "organization-phatic": "holds the floor, or is a false start",
    "organization-preparation": "announces what follows",
    "purpose-attribute": "gives the purpose of one phrase of the head",
    "purpose-goal": "gives the purpose of the whole head",
    "restatement-partial": "says part of it again",
    "restatement-repetition": "says all of it again",
    "same-unit": "continues an EDU that another interrupted",
    "topic-question": "asks what the head answers",
    "topic-solutionhood": "states the problem that the head solves",
}
_SCIDTB = {
    "attribution": "says who reports or shows it",
    "bg-compare": "describes earlier work that the head departs from",
    "bg-general": "gives general background",
    "bg-goal": "states the task",
    "cause": "gives the cause",
    "comparison": "compares",
    "condition": "gives a condition",
    "contrast": "contrasts",
    "elab-addition": "adds detail",
    "elab-aspect": "details one part of the head",
    "elab-definition": "defines a term",
    "elab-enum_member": "lists members",
    "elab-example": "gives an example",
    "elab-process_step": "gives a step",
    "enablement": "gives the purpose",
    "evaluation": "assesses the head",
    "exp-evidence": "gives evidence",
    "exp-reason": "gives a reason",
    "joint": "is a parallel item",
    "manner-means": "says how",
    "progression": "takes the head further",
    "result": "gives the result",
    "same-unit": "continues an EDU that another interrupted",
    "summary": "sums up",
    "temporal": "gives the time",
}
# Those of RST-DT's classes that are not also labels of SciDTB, in the same sense.
_RST_DT = {
    "background": "gives the setting, or helps the reader to understand the head",
    "cause": "gives a cause or a result",
    "elaboration": "adds detail",
    "explanation": "gives evidence or a reason",
    "textual-organization": "is a part of the layout, such as a title or a byline",
    "topic-change": "moves on to another topic",
    "topic-comment": "is a question, a problem or an answer that goes with the head",
}


def meaning_of(label: str) -> str | None:
    """Explain a label of GUM, SciDTB or RST-DT, in words that go on from "This EDU"."""
    if label == ROOT:
        return "is the main point, on which the others depend"
    name = label.lower()
    if name in _GUM or name in _SCIDTB:
        return _GUM.get(name) or _SCIDTB[name]
    class_name = (rst_dt_class(label) or "").lower()
    return _RST_DT.get(class_name) or _SCIDTB.get(class_name)


def label_set_of(labels: Set[str]) -> Set[str] | None:
    """Give all the labels of GUM or of SciDTB, if these labels are among them."""
    for meanings in (_GUM, _SCIDTB):
        if labels <= meanings.keys():
            return meanings.keys()
    return None
