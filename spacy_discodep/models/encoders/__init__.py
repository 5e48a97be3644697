"""Torch modules that give a vector for each word."""
