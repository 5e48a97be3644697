"""What the three components have in common: finding each other, and their batches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from weakref import ref

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..pretrained.shared import SharedModel
from .sharing import Choice

# Vectors are kept for a whole batch, so `batch_size` alone would not bound memory.
_TOKENS_PER_BATCH = 20_000


class PipelineReference:
    """A weak reference to a pipeline. Unlike `weakref.ref`, it pickles, as a dead one."""

    def __init__(self, nlp: Language | None = None) -> None:
        self._reference = None if nlp is None else ref(nlp)

    def __call__(self) -> Language | None:
        return None if self._reference is None else self._reference()

    def __reduce__(self) -> tuple[Any, ...]:
        return PipelineReference, ()


class DiscourseComponent:
    """The base of the three components.

    It keeps to spaCy's protocol for components with listeners, only to hear of changes:
    whenever a pipeline changes, spaCy empties `listener_map`, and then calls
    `find_listeners` with each later component. None of them has a listener layer.

    choice: its shared model and its state, or None if it needs no such model.
    home: gives the pipeline that it was made for, while that exists.
    listener_map: the later components of ours, by name.
    """

    name: str
    vocab: Vocab
    choice: Choice | None
    home = PipelineReference()
    listener_map: dict[str, "DiscourseComponent"]
    listeners: tuple = ()
    listening_components: tuple = ()

    @property
    def shared(self) -> SharedModel | None:
        """The model that it uses, which other components may use too."""
        return None if self.choice is None else self.choice.model

    @property
    def has_later_reader(self) -> bool:
        """Whether a later component uses the same model."""
        return any(later.shared is self.shared for later in self.listener_map.values())

    def update_choice(self, pipeline: list["DiscourseComponent"] | None = None) -> None:
        """Choose the model again. A parser has no choice to make."""

    def find_listeners(self, component: object) -> None:
        """Note a later component, and let both choose their model again."""
        if isinstance(component, DiscourseComponent):
            self.listener_map[component.name] = component
            self.update_choice()
            component.update_choice()

    def add_listener(self, listener: object, component_name: str) -> None:
        raise ValueError(f"{component_name} can't listen to {self.name}.")

    def remove_listener(self, listener: object, component_name: str) -> bool:
        return False

    def pipe(
        self: Any, stream: Iterable[Doc], *, batch_size: int = 128
    ) -> Iterator[Doc]:
        """Annotate a stream of Docs, in batches."""
        for docs in batches(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs


def discourse_components(nlp: Language | None) -> list[DiscourseComponent]:
    """List our components in a pipeline, in order, with those that are disabled."""
    components: Sequence[tuple[str, object]] = [] if nlp is None else nlp.components
    return [pipe for _, pipe in components if isinstance(pipe, DiscourseComponent)]


def batches(stream: Iterable[Doc], size: int = 128) -> Iterator[list[Doc]]:
    """Group Docs into batches of at most `size`, and of fewer if the Docs are long."""
    batch: list[Doc] = []
    tokens = 0
    for doc in stream:
        batch.append(doc)
        tokens += len(doc)
        if len(batch) == size or tokens >= _TOKENS_PER_BATCH:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch
