"""A real nginx."""
