"""What the three components have in common: a shared model, and their batches."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..pretrained.shared import SharedModel

# Vectors are kept for a whole batch, so `batch_size` alone would not bound memory.
_TOKENS_PER_BATCH = 20_000


class DiscourseComponent:
    """Finds the components to share a model with, by spaCy's protocol for listeners.

    Whenever a pipeline changes, spaCy empties `listener_map`, and shows `find_listeners`
    each later component. None of them has a listener layer: they ask the model itself.
    """

    name: str
    vocab: Vocab
    _shared: SharedModel | None
    listeners: tuple = ()
    listening_components: tuple = ()
    listener_map: dict[str, "DiscourseComponent"]
    # The `id` of the pipeline that it was made for. A sourced component has another.
    origin: int | None = None

    @property
    def shared(self) -> Any:
        return self._shared

    @property
    def is_followed(self) -> bool:
        """Whether a later component reads the same model."""
        return any(later.shared is self.shared for later in self.listener_map.values())

    def find_listeners(self, component: Any) -> None:
        if isinstance(component, DiscourseComponent):
            self.listener_map[component.name] = component
            self.meet(component, is_earlier=False)
            component.meet(self, is_earlier=True)

    def meet(self, other: "DiscourseComponent", *, is_earlier: bool) -> None:
        """Take the other's model, if that is called for."""

    def keep_model(self) -> None:
        """Take no other model, since this component was sourced with its own."""

    def add_listener(self, listener: Any, component_name: str) -> None:
        raise ValueError(f"{component_name} can't listen to {self.name}.")

    def remove_listener(self, listener: Any, component_name: str) -> bool:
        return False

    def pipe(
        self: Any, stream: Iterable[Doc], *, batch_size: int = 128
    ) -> Iterator[Doc]:
        for docs in batches(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs


def batches(stream: Iterable[Doc], size: int = 128) -> Iterator[list[Doc]]:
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
