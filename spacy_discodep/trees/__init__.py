"""The Tree value, its checks, and conversions between kinds of tree."""

from .tree import ROOT, Tree, TreeError, check_heads, number_units

__all__ = ["ROOT", "Tree", "TreeError", "check_heads", "number_units"]
