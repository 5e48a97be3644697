"""Trees and tables, for people to read."""
