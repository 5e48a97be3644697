"""Discourse dependency parsing for spaCy."""

__all__ = ["register_extensions"]


def register_extensions() -> None:
    """Install the Doc, Span and Token attributes, as making any pipeline does."""
    # Imported here, so that the lower layers and `discodep --help` load without spaCy.
    from .pipeline.attributes import install

    install()
