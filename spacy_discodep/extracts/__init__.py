"""What is taken out of a Tree: statements, summaries and chunks."""
