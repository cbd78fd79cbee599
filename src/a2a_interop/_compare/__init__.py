"""`compare`: the same briefs to several agents. It gives scores, and never a verdict."""
