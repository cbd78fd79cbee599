"""One folder a subject, with its scenarios, checks and proofs."""
