"""Several turns, failures, and calls that overlap."""
