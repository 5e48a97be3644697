import pytest
from spacy.util import get_lang_class

from spacy_discodep.corpus.stop_words import read_stop_words


@pytest.mark.parametrize("lang", ["en", "de", "pt"])
def test_the_stop_words_are_spacys(lang):
    assert read_stop_words(lang) == get_lang_class(lang).Defaults.stop_words
