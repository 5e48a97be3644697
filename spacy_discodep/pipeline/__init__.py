"""The components, their architectures, the Doc attributes and the shipped weights."""
