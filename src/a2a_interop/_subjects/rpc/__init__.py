"""Envelopes, errors, the shape of results, and requests that are malformed or unusual."""
