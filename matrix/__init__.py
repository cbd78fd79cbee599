"""The client x server matrix, in modules by subject."""
