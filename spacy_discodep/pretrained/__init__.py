"""The shipped models, their file, and the loaded copy that components share."""
