"""Caller, middle and end: what comes through an agent that delegates to another."""
