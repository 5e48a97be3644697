"""Torch modules that find EDUs, arcs and relations in word vectors."""
