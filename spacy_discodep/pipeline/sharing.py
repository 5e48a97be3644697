"""Deciding which model the segmenter and the cluster tagger use."""

from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..pretrained.saved import SavedModel
from ..pretrained.shared import SharedModel

if TYPE_CHECKING:
    from .borrower import Borrower
    from .component import DiscourseComponent


class State(Enum):
    """How a component came by its model, which decides what may replace that."""

    # It is a parser, and never takes another model.
    PARSER = auto()
    # It has found no parser yet. It uses `pretrained` weights, the default if none is named.
    FREE = auto()
    # It uses a parser's model, and goes over to any parser that replaces that one.
    FOLLOWS_PARSER = auto()
    # It has read a saved model, and has not yet looked for those weights in its pipeline.
    JUST_LOADED = auto()
    # It was loaded with a model that is no parser's, and never takes another.
    KEEPS_MODEL = auto()


class Choice(NamedTuple):
    """A component's model, and its state.

    saved, folder: in the state JUST_LOADED, what it has read, and from which pipeline.
    """

    model: SharedModel
    state: State
    saved: SavedModel | None = None
    folder: Path | None = None


def choose_model(
    component: "Borrower", pipeline: Sequence["DiscourseComponent"]
) -> Choice:
    """Give the model that a segmenter or a cluster tagger is to use from now on.

    This is called when the pipeline changes, and after the component has been loaded.

    pipeline: our components, in order, in the pipeline that this one was made for. So
        sourcing it into another pipeline doesn't change its model.
    """
    current = component.choice
    assert current is not None
    offers = {
        other: other.choice
        for other in pipeline
        if other.choice is not None and component.can_use(other.choice.model)
    }
    parsers = [offer.model for offer in offers.values() if offer.state is State.PARSER]

    if current.state is State.JUST_LOADED:
        assert current.saved is not None
        for model in [current.model, *(offer.model for offer in offers.values())]:
            if model.digest == current.saved.digest:
                state = State.FOLLOWS_PARSER if model in parsers else State.KEEPS_MODEL
                return Choice(model, state)
        restored = current.saved.restore(current.model, current.folder)
        return Choice(restored, State.KEEPS_MODEL)

    if current.state is State.KEEPS_MODEL:
        return current

    if parsers:
        model = current.model if current.model in parsers else parsers[0]
        return Choice(model, State.FOLLOWS_PARSER)

    if current.state is State.FREE and component in offers:
        # Without a parser, they share the model of the first one that was made here.
        first = next(other for other in offers if other.home() is component.home())
        return Choice(offers[first].model, State.FREE)

    return current
