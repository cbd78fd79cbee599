"""Streamed messages and subscriptions."""
