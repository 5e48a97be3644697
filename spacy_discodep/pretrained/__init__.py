"""Loading and saving: the weights file, and the loaded model that components share."""
