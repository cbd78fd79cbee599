"""What the agent says, and where in the reply it puts that."""
