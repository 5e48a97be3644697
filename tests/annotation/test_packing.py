from fractions import Fraction

import catalogue
import pytest
import srsly

from spacy_discodep.annotation.packing import remember_extensions


def test_an_extension_that_is_registered_later_is_used(monkeypatch):
    remember_extensions()
    with pytest.raises(TypeError):
        srsly.msgpack_dumps(Fraction(1, 3))

    def encode(value, chain=None):
        if isinstance(value, Fraction):
            return str(value)
        return value if chain is None else chain(value)

    monkeypatch.setattr(catalogue, "REGISTRY", catalogue.REGISTRY.copy())
    srsly.msgpack_encoders.register("fraction", func=encode)
    assert srsly.msgpack_loads(srsly.msgpack_dumps(Fraction(1, 3))) == "1/3"
