"""Having a parser label raw text, with the probabilities that a student learns from."""

import torch
from spacy.tokens import Doc

from ..annotation import boundaries, storage
from ..decoding import TreeDistribution
from ..decoding.spans import span_marginals
from ..layers.inputs import make_input
from ..layers.teaching import write_targets
from ..models.base import SoftTargets
from ..models.biaffine import BiaffineParser
from ..models.inference import EXACT_EDUS, find_gaps
from ..pipeline.parser import DiscourseParser


@torch.no_grad()
def teach(teacher: DiscourseParser, doc: Doc) -> Doc:
    """Parse a Doc, and keep the teacher's calibrated probabilities in its `user_data`."""
    module = teacher.module
    if not isinstance(module, BiaffineParser) or module.spans is None:
        raise ValueError("A teacher must be a BiaffineParser that has span scores.")
    [predicted] = teacher.predict([doc])
    teacher.set_annotations([doc], [predicted])
    words, edus = predicted.words, storage.read_edus(doc)
    if not 0 < len(edus) <= EXACT_EDUS:
        raise ValueError(
            f"{doc.text[:40]!r} has {len(edus):,} EDUs, and a teacher labels 1 to "
            f"{EXACT_EDUS:,}. Cut the text into passages."
        )
    sentences, options = boundaries.known_sentences(edus), teacher.shared.options
    document = make_input(doc, edus, words, sentences, n_clusters=0, options=options)
    [states], positions = module.edus([document]), document.positions
    [scores] = module.score([states], [positions])
    assert scores.spans is not None and module.boundaries is not None
    gaps = find_gaps(positions[None], module.levels)
    trees = TreeDistribution(scores.arcs[None] / module.temperature, gaps=gaps)
    heads = positions.new_tensor(predicted.tree.heads)
    relations = module.relations(states, positions, heads) / module.relation_temperature
    targets = SoftTargets(
        boundaries=module.boundaries(words.vectors).sigmoid(),
        arcs=trees.marginals[0],
        relations=relations.softmax(1),
        spans=span_marginals(scores.spans),
    )
    write_targets(doc, targets, teacher.labels)
    return doc
