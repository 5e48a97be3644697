"""Trees that need no scores."""

from collections.abc import Sequence


def right_branching(sentences: Sequence[int], paragraphs: Sequence[int]) -> list[int]:
    """Chain the EDUs of each sentence, the sentences of each paragraph, and paragraphs.

    This is the baseline RB_RB_RB of Zhang et al. (2021). A unit's first EDU stands for it.

    Args:
        sentences: The number of each EDU's sentence.
        paragraphs: The number of each EDU's paragraph.

    Returns:
        Each EDU's head. EDU 0 is the root, and its own head.
    """
    if len(sentences) != len(paragraphs):
        raise ValueError(
            f"Got {len(sentences)} sentence numbers and {len(paragraphs)} paragraph "
            "numbers. Give one of each per EDU."
        )
    heads = [0] * len(sentences)
    sentence_start = paragraph_start = 0
    for i in range(1, len(heads)):
        if sentences[i] < sentences[i - 1] or paragraphs[i] < paragraphs[i - 1]:
            raise ValueError(
                f"The sentence or paragraph numbers decrease at EDU {i}. "
                "Count both from the start of the document."
            )
        if paragraphs[i] != paragraphs[i - 1]:
            if sentences[i] == sentences[i - 1]:
                raise ValueError(
                    f"EDU {i} starts a paragraph inside a sentence. "
                    "Start a new sentence there too."
                )
            heads[i] = paragraph_start
            sentence_start = paragraph_start = i
        elif sentences[i] != sentences[i - 1]:
            heads[i] = sentence_start
            sentence_start = i
        else:
            heads[i] = i - 1
    return heads
