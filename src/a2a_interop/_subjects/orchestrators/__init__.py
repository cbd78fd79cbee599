"""A user's orchestrator, with one agent after another put behind it."""
