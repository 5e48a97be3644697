"""Who speaks at each place of a transcript's tree, and when."""

from dataclasses import replace

from ..markup.labels import Label, find_evident_turns, find_labels
from ..trees.tree import Tree
from .typography import Range, overlapping


class Turns:
    """The turns of one tree. A tree that was not read as a transcript has none.

    Attributes:
        labels: the names and times in its text.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._turns = [block for block in tree.blocks if block.kind == "turn"]
        self._turn_ranges = [(turn.start, turn.end) for turn in self._turns]
        self.labels: list[Label] = find_labels(tree.text) if self._turns else []
        self._has_several_voices = any(
            label.speaker or ">>" in tree.text[label.start : label.end]
            for label in self.labels
        )
        # What each label applies to: all from its start up to the next one.
        starts = [label.start for label in self.labels] + [len(tree.text)]
        self._scopes = [(starts[i], starts[i + 1]) for i in range(len(self.labels))]

    def speaker_at(self, offset: int) -> str | None:
        """Give the name of whoever says the word at an offset, if the text has it."""
        found = overlapping(self._turn_ranges, offset, offset + 1)
        return (self._turns[found[0]].title or None) if found else None

    def describe(self, offset: int) -> dict[str, str | None]:
        """Give the "speaker" and the "time" of a record that is about an offset.

        The time is the last that the turn has up to there.
        """
        label = self._label_at(offset)
        return {"speaker": self.speaker_at(offset), "time": label and label.time}

    def introduce(self, offset: int) -> str:
        """Give what to put before the words at an offset, so that they pass for nobody else's.

        It is "Ana:", or ">>" for someone who is not named. A monologue needs nothing.
        """
        if speaker := self.speaker_at(offset):
            return f"{speaker}:"
        return ">>" if self._has_several_voices and self._label_at(offset) else ""

    def split(self, start: int, end: int) -> list[Range]:
        """Cut a range wherever a turn starts inside it."""
        touched = overlapping(self._turn_ranges, start, end)
        cuts = [self._turns[i].start for i in touched if self._turns[i].start > start]
        return list(zip([start, *cuts], [*cuts, end], strict=True))

    def without_labels(self) -> Tree:
        """Give the tree at the same offsets, with spaces for any label that opens an EDU.

        Rules that look at an EDU's first words can then not take a name for one of them.
        That holds for plain text too, if it is laid out as turns.
        """
        labels = self.labels or find_evident_turns(self._tree.text)
        if not labels:
            return self._tree
        ranges = [(label.start, label.end) for label in labels]
        characters = list(self._tree.text)
        edus = []
        for start, end in self._tree.edus:
            found = overlapping(ranges, start, start + 1)
            if found and (label_end := labels[found[0]].end) < end:
                characters[start:label_end] = " " * (label_end - start)
                start = label_end
            edus.append((start, end))
        return replace(self._tree, text="".join(characters), edus=edus)

    def _label_at(self, offset: int) -> Label | None:
        found = overlapping(self._scopes, offset, offset + 1)
        return self.labels[found[0]] if found else None


def turn_starts(tree: Tree) -> set[int]:
    """Give the EDUs that open a turn, whether or not the text was read as a transcript."""
    offsets = [block.start for block in tree.blocks if block.kind == "turn"]
    offsets = offsets or [turn.start for turn in find_evident_turns(tree.text)]
    starts = set(offsets)
    return {edu for edu, (start, _) in enumerate(tree.edus) if start in starts}
