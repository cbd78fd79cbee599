"""Gemini Enterprise, which calls an agent and does not host it."""
