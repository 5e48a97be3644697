import pytest
import spacy

from spacy_discodep.annotation.convert import tree_to_doc


@pytest.fixture(scope="session")
def annotated(marked):
    """Makes a Doc with a given tree. It takes what `marked` does."""
    nlp = spacy.blank("en")
    return lambda *arguments, **fields: tree_to_doc(marked(*arguments, **fields), nlp)
