"""Treebank files to and from Trees, one module per format."""

from .reading import read

__all__ = ["read"]
