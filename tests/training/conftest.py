import pytest
import spacy

from spacy_discodep.annotation.convert import doc_to_tree


@pytest.fixture(scope="session")
def with_parser():
    """Makes a blank pipeline that has a parser with these settings."""

    def with_parser(**config):
        nlp = spacy.blank("en")
        nlp.add_pipe("discourse_parser", config=config)
        return nlp

    return with_parser


@pytest.fixture(scope="session")
def assert_knows():
    """Asserts that a pipeline gives just these trees for their raw texts."""

    def assert_knows(nlp, trees):
        for tree, doc in zip(trees, nlp.pipe(tree.text for tree in trees), strict=True):
            parsed = doc_to_tree(doc)
            for field in ("edus", "heads", "relations", "sentences"):
                assert list(getattr(parsed, field)) == list(getattr(tree, field))

    return assert_knows
