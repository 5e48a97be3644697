"""Torch modules, which know nothing of spaCy or Thinc."""
