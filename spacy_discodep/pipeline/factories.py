"""The three factories. spaCy imports this for every pipeline, so it imports little."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any
from weakref import ref

from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..annotation.attributes import install
from .licences import declare_licence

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
) -> Any:
    settings = locals().copy()
    from .segmenter import EduSegmenter

    return _add(EduSegmenter, **settings)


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
) -> Any:
    settings = locals().copy()
    from .clusters import EduClusterTagger

    return _add(EduClusterTagger, **settings)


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
) -> Any:
    settings = locals().copy()
    from .parser import DiscourseParser

    return _add(DiscourseParser, **settings, scores_likelihood=_WeighsLikelihood(nlp))


def _add(kind: type, nlp: Language, name: str, **settings: Any) -> Any:
    """Make a component, and fit it to the pipeline's tokeniser, components and licence."""
    from ..pretrained.names import MULTILINGUAL
    from .component import DiscourseComponent
    from .tokens import split_unspaced_scripts

    component = kind(nlp.vocab, name, **settings)
    if component.shared and component.shared.pretrained == MULTILINGUAL:
        split_unspaced_scripts(nlp.tokenizer)

    def licences(pipes: list[DiscourseComponent]) -> list[str | None]:
        return [pipe.shared.cfg.get("license") for pipe in pipes if pipe.shared]

    others: list[Any] = [
        pipe for _, pipe in nlp.components if isinstance(pipe, DiscourseComponent)
    ]
    before = licences(others)
    component.origin = id(nlp)
    for other in others:
        if other.vocab is not nlp.vocab:
            other.keep_model()
        other.find_listeners(component)
    # A segmenter may just have given up the default model for the parser's.
    declare_licence(nlp.meta, None, instead_of=before)
    for licence in licences([*others, component]):
        declare_licence(nlp.meta, licence)
    return component


class _WeighsLikelihood:
    """Whether a pipeline's config gives disc_likelihood a weight. It keeps none alive."""

    def __init__(self, nlp: Language) -> None:
        self.pipeline = ref(nlp)

    def __call__(self) -> bool:
        nlp = self.pipeline()
        if nlp is None:  # The parser was sourced, into a config that it can't see.
            return True
        return bool(nlp.config["training"]["score_weights"].get("disc_likelihood"))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (bool, self())
