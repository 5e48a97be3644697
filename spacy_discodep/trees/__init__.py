"""The Tree value, its checks, and conversions between kinds of tree."""

from .relations import coarse_relation
from .spacing import detokenize
from .tree import ROOT, Tree, TreeError, check_heads, number_units

__all__ = [
    "ROOT",
    "Tree",
    "TreeError",
    "check_heads",
    "coarse_relation",
    "detokenize",
    "number_units",
]
