"""The three factories. spaCy imports this for every pipeline, so it imports little."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..annotation.attributes import install

install()


@Language.factory(
    "edu_segmenter",
    assigns=["doc.spans", "doc._.edus"],
    default_config={
        "pretrained": None,
        "source": None,
        "overwrite": False,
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
    scorer: Callable | None,
) -> Any:
    from .segmenter import EduSegmenter

    return EduSegmenter(
        nlp,
        name,
        pretrained=pretrained,
        source=source,
        overwrite=overwrite,
        scorer=scorer,
    )


@Language.factory(
    "edu_cluster_tagger",
    assigns=["doc.spans", "doc._.edu_clusters"],
    default_config={"pretrained": None, "model": None},
)
def make_edu_cluster_tagger(
    nlp: Language, name: str, pretrained: str | None, model: Model | None
) -> Any:
    from .clusters import EduClusterTagger

    return EduClusterTagger(nlp, name, pretrained=pretrained, model=model)


@Language.factory(
    "discourse_parser",
    assigns=[
        "doc.spans",
        "doc._.edus",
        "doc._.disc_heads",
        "doc._.disc_rels",
        "doc._.disc_probs",
    ],
    default_config={
        "pretrained": None,
        "model": None,
        "decoder": "hierarchical",
        "precision": "float32",
        "line_paragraphs": False,
        "keep_heads": False,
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
    scorer: Callable | None,
) -> Any:
    from .parser import DiscourseParser

    return DiscourseParser(
        nlp,
        name,
        pretrained=pretrained,
        model=model,
        decoder=decoder,
        precision=precision,
        line_paragraphs=line_paragraphs,
        keep_heads=keep_heads,
        scorer=scorer,
    )
