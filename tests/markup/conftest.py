from itertools import pairwise

import pytest

from spacy_discodep.markup.outline import HIDDEN
from spacy_discodep.trees.blocks import GROUPS, LEAVES


@pytest.fixture(scope="session")
def shape():
    """Checks an outline, and writes it as `group(kind:visible words|...)`."""

    def shape(text, outline):
        assert len(outline.visible) == len(text)
        blocks = [block for block in outline.blocks if block.kind not in GROUPS]
        covered = " ".join(text[block.start : block.end] for block in blocks)
        assert "".join(covered.split()) == "".join(text.split())
        assert all(a[1] <= b[0] for a, b in pairwise(outline.unbreakable))
        written, ends = "", [len(text)]
        for kind, start, end, _ in outline.blocks:
            while ends[-1] <= start:
                written = written.removesuffix("|") + ")|"
                ends.pop()
            assert start < end <= ends[-1]
            words = " ".join(outline.visible[start:end].replace(HIDDEN, "").split())
            if kind in GROUPS:
                written += f"{kind}("
                ends.append(end)
            else:
                assert bool(words) == (kind not in LEAVES)
                written += f"{kind}:{words}|" if words else f"{kind}|"
        return written.removesuffix("|") + ")" * (len(ends) - 1)

    return shape
