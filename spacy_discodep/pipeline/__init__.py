"""The three components and their factories."""
