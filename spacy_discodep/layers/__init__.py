"""The Thinc layers: architectures, shims around torch modules, encoders and word pieces."""
