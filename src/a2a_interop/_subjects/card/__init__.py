"""The agent card: whether it is found, what it says, and where it leads."""
