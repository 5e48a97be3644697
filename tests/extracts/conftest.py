import pytest
import spacy

from spacy_discodep.annotation.convert import tree_to_doc


@pytest.fixture(scope="session")
def annotated(marked):
    """Makes a Doc with a given tree. It takes what `marked` does."""
    nlp = spacy.blank("en")
    return lambda *arguments, **fields: tree_to_doc(marked(*arguments, **fields), nlp)


@pytest.fixture(scope="session")
def default_model():
    """Parses a text with the default model, as a user would."""
    pipelines = {}

    def parse(text, markup="text"):
        if markup not in pipelines:
            pipelines[markup] = spacy.blank("en")
            pipelines[markup].add_pipe("discourse_parser", config={"markup": markup})
        return pipelines[markup](text)

    return parse
