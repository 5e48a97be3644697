"""Arc scores in, trees or marginals out."""

from .baselines import right_branching
from .distribution import TreeDistribution
from .spanning_tree import chu_liu_edmonds

__all__ = ["TreeDistribution", "chu_liu_edmonds", "right_branching"]
