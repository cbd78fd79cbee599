"""What a check, a scenario and a result are, and the registry of checks."""
