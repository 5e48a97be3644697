"""Many documents at a time: files, folders and DocBins."""

from .treebanks import read_trees, write_trees

__all__ = ["read_trees", "write_trees"]
