"""The Tree value, its checks, and conversions between kinds of tree."""

from .relations import coarse_relation
from .spacing import detokenize
from .tree import ROOT, Tree, TreeError

__all__ = ["ROOT", "Tree", "TreeError", "coarse_relation", "detokenize"]
