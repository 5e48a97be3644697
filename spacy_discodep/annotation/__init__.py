"""A tree on a Doc: attributes, storage, and the normalised copy of the text."""
