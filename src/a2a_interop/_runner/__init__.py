"""Selects cases, plays their scenarios, judges them and finds whose fault a failure is."""
