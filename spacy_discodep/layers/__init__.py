"""Thinc glue: architectures, shims, encoders and word pieces."""
