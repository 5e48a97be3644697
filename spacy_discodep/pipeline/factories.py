"""The three factories.

spaCy imports this module for every pipeline, even one without our components. So the
components, which need torch, are imported only when one of them is made.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import ref

from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..annotation.attributes import install
from .licences import declare_licence, withdraw_licences

if TYPE_CHECKING:
    from .clusters import EduClusterTagger
    from .component import DiscourseComponent
    from .parser import DiscourseParser
    from .segmenter import EduSegmenter

install()


@Language.factory(
    "edu_segmenter",
    assigns=["doc.spans", "doc._.edus"],
    default_config={
        "pretrained": None,
        "source": None,
        "overwrite": False,
        "precision": None,
        "markup": None,
        "scorer": {"@scorers": "spacy-discodep.edu_scorer.v1"},
    },
    default_score_weights={"edu_p": None, "edu_r": None, "edu_f": 0.0},
)
def make_edu_segmenter(
    nlp: Language,
    name: str,
    pretrained: str | None,
    source: Callable[[Doc], Iterable[Span]] | None,
    overwrite: bool,
    precision: str | None,
    markup: str | None,
    scorer: Callable | None,
) -> "EduSegmenter":
    """Make the component that cuts a text into EDUs."""
    from .segmenter import EduSegmenter

    segmenter = EduSegmenter(
        nlp.vocab,
        name,
        pretrained=pretrained,
        source=source,
        overwrite=overwrite,
        precision=precision,
        markup=markup,
        scorer=scorer,
    )
    _join_pipeline(nlp, segmenter)
    return segmenter


@Language.factory(
    "edu_cluster_tagger",
    assigns=["doc.spans", "doc._.edu_clusters"],
    default_config={"pretrained": None, "model": None, "precision": None},
)
def make_edu_cluster_tagger(
    nlp: Language,
    name: str,
    pretrained: str | None,
    model: Model | None,
    precision: str | None,
) -> "EduClusterTagger":
    """Make the component that gives each EDU a k-means cluster."""
    from .clusters import EduClusterTagger

    tagger = EduClusterTagger(
        nlp.vocab, name, pretrained=pretrained, model=model, precision=precision
    )
    _join_pipeline(nlp, tagger)
    return tagger


@Language.factory(
    "discourse_parser",
    assigns=[
        "doc.spans",
        "doc._.edus",
        "doc._.disc_heads",
        "doc._.disc_rels",
        "doc._.disc_probs",
        "doc._.disc_rel_probs",
        "doc._.disc_tree",
        "doc._.disc_links",
    ],
    default_config={
        "pretrained": None,
        "model": None,
        "decoder": "hierarchical",
        "precision": "auto",
        "line_paragraphs": False,
        "keep_heads": False,
        "markup": "text",
        "scorer": {"@scorers": "spacy-discodep.discourse_scorer.v1"},
    },
    default_score_weights={
        "edu_f": 0.0,
        "disc_uas": 0.5,
        "disc_las": 0.5,
        "disc_coarse_las": None,
        "disc_likelihood": None,
        "disc_las_per_type": None,
    },
)
def make_discourse_parser(
    nlp: Language,
    name: str,
    pretrained: str | None,
    model: Model | None,
    decoder: str,
    precision: str,
    line_paragraphs: bool,
    keep_heads: bool,
    markup: str,
    scorer: Callable | None,
) -> "DiscourseParser":
    """Make the component that links EDUs into a tree."""
    from .parser import DiscourseParser

    parser = DiscourseParser(
        nlp.vocab,
        name,
        pretrained=pretrained,
        model=model,
        decoder=decoder,
        precision=precision,
        line_paragraphs=line_paragraphs,
        keep_heads=keep_heads,
        markup=markup,
        scorer=scorer,
        scores_likelihood=_WeighsLikelihood(nlp),
    )
    _join_pipeline(nlp, parser)
    return parser


def _join_pipeline(nlp: Language, component: "DiscourseComponent") -> None:
    """Fit a new component to the pipeline's tokeniser, other components and licence."""
    from ..pretrained.names import MULTILINGUAL
    from .component import PipelineReference, discourse_components
    from .tokens import split_unspaced_scripts

    if component.shared and component.shared.pretrained == MULTILINGUAL:
        split_unspaced_scripts(nlp.tokenizer)

    component.home = PipelineReference(nlp)
    others = discourse_components(nlp)
    # A segmenter may be about to give up the default model for the parser's.
    withdraw_licences(nlp.meta, _list_licences(others))
    # spaCy links the components only after this has returned, and skips disabled ones.
    pipeline = [*others, component]
    for other in others:
        other.listener_map[component.name] = component
    for member in pipeline:
        if member.home() is nlp:
            member.update_choice(pipeline)
    for licence in _list_licences(pipeline):
        declare_licence(nlp.meta, licence)


def _list_licences(components: list["DiscourseComponent"]) -> list[str | None]:
    return [component.shared.licence for component in components if component.shared]


class _WeighsLikelihood:
    """Tells whether a pipeline's config gives disc_likelihood a weight.

    It doesn't keep the pipeline alive, and it pickles as its present answer.
    """

    def __init__(self, nlp: Language) -> None:
        self.pipeline = ref(nlp)

    def __call__(self) -> bool:
        nlp = self.pipeline()
        if nlp is None:  # The parser was sourced, into a config that it can't see.
            return True
        return bool(nlp.config["training"]["score_weights"].get("disc_likelihood"))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (bool, self())
